#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/formula_program.hpp"
#include "core/vec3.hpp"

namespace curlew {

struct Enclosure;
struct Interval;

/// A user's expression in x, y, z and t, all in SI.
class Formula {
 public:
  /// Throws an InputError if the text is not one valid expression.
  Formula(std::string text, Origin origin);

  double operator()(const Point& position, double time) const;

  /// Bounds the value within a box and a span of time, by interval arithmetic. See core/formula_bounds.hpp.
  Enclosure enclose(const Vec3<Interval>& box, const Interval& times) const;
  const std::vector<Instruction>& program() const { return program_; }

  bool depends_on_position() const;
  bool depends_on_time() const;

  bool operator==(const Formula& other) const { return text_ == other.text_; }
  const std::string& text() const { return text_; }
  const Origin& origin() const { return origin_; }

 private:
  template <class Value>
  Value run(const Vec3<Value>& position, const Value& time) const;

  std::string text_;
  Origin origin_;
  std::vector<Instruction> program_;
  int stack_depth_;
};

/// The program leaves one value on the stack. Throws an InputError if the text is not one valid expression.
std::vector<Instruction> compile_formula(std::string_view text, const Origin& origin);

using Constants = std::map<std::string, double, std::less<>>;
/// The value of a formula in these constants, which take the place of x, y, z and t.
double evaluate_formula(std::string_view text, const Constants& constants, const Origin& origin);

/// The most values that a program holds on the stack at once.
int stack_depth(std::span<const Instruction> program);

}  // namespace curlew
