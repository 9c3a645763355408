#include "core/formula.hpp"

#include <algorithm>
#include <array>

#include "core/formula_bounds.hpp"
#include "core/formula_compiler.hpp"

namespace curlew {

Formula::Formula(std::string text, Origin origin)
    : text_(std::move(text)),
      origin_(std::move(origin)),
      program_(compile_formula(text_, origin_)),
      stack_depth_(stack_depth(program_)) {}

template <class Value>
Value Formula::run(const Vec3<Value>& position, const Value& time) const {
  // Only an unusually deep formula pays for an allocation.
  std::array<Value, formula_stack_size> small;
  std::vector<Value> large(stack_depth_ > formula_stack_size ? stack_depth_ : 0);
  Value* const stack = large.empty() ? small.data() : large.data();
  stack[0] = {};
  run_formulas(program_.data(), static_cast<int>(program_.size()), position, time, stack);
  return stack[0];
}

double Formula::operator()(const Point& position, double time) const { return run(position, time); }

Enclosure Formula::enclose(const Vec3<Interval>& box, const Interval& times) const {
  return run<Enclosure>({{box.x}, {box.y}, {box.z}}, {times});
}

bool Formula::depends_on_position() const {
  return std::ranges::any_of(program_, [](const Instruction& each) {
    return is_variable(each.operation) && each.operation != Operation::t;
  });
}

bool Formula::depends_on_time() const {
  return std::ranges::count(program_, Operation::t, &Instruction::operation) > 0;
}

}  // namespace curlew
