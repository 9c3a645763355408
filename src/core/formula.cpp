#include "core/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "core/constants.hpp"
#include "core/formula_bounds.hpp"
#include "core/text.hpp"

namespace curlew {
namespace {

int operand_count(Operation operation) {
  if (operation < Operation::negate) return 0;
  if (operation < Operation::add) return 1;
  return operation < Operation::choose ? 2 : 3;
}

struct InfixOperator {
  std::string_view token;
  Operation operation;
  int precedence;
};

constexpr int power_precedence = 6;

// A token comes before any that is its prefix.
constexpr auto infix_operators = std::to_array<InfixOperator>({{"||", Operation::either, 1},
                                                               {"&&", Operation::both, 2},
                                                               {"<=", Operation::less_equal, 3},
                                                               {">=", Operation::greater_equal, 3},
                                                               {"==", Operation::equal, 3},
                                                               {"!=", Operation::unequal, 3},
                                                               {"<", Operation::less, 3},
                                                               {">", Operation::greater, 3},
                                                               {"+", Operation::add, 4},
                                                               {"-", Operation::subtract, 4},
                                                               {"*", Operation::multiply, 5},
                                                               {"/", Operation::divide, 5},
                                                               {"^", Operation::power, power_precedence}});

/// The variables, constants and functions.
const std::map<std::string_view, Instruction>& formula_names() {
  using enum Operation;
  // clang-format off
  static const std::map<std::string_view, Instruction> names{
      {"x", {x}}, {"y", {y}}, {"z", {z}}, {"t", {t}},
      {"pi", {number, std::numbers::pi}}, {"c0", {number, si::c0}},
      {"eps0", {number, si::eps0}}, {"mu0", {number, si::mu0}},
      {"sin", {sin}}, {"cos", {cos}}, {"tan", {tan}}, {"asin", {asin}}, {"acos", {acos}}, {"atan", {atan}},
      {"sinh", {sinh}}, {"cosh", {cosh}}, {"tanh", {tanh}}, {"asinh", {asinh}}, {"acosh", {acosh}}, {"atanh", {atanh}},
      {"exp", {exp}}, {"log", {log}}, {"ln", {log}}, {"log2", {log2}}, {"log10", {log10}},
      {"sqrt", {sqrt}}, {"abs", {abs}}, {"sign", {sign}}, {"rint", {rint}},
      {"atan2", {atan2}}, {"pow", {power}}, {"min", {min}}, {"max", {max}}, {"sum", {add}}, {"avg", {add}}};
  // clang-format on
  return names;
}

/// Parses by precedence climbing, and emits postfix code.
class Compiler {
 public:
  Compiler(std::string_view text, const Origin& origin, const Constants* constants = nullptr)
      : text_(text), origin_(origin), constants_(constants), rest_(text) {}

  std::vector<Instruction> compile() && {
    expression();
    if (next_is(",")) refuse("a formula gives one value, but a comma splits this one. Use a decimal point.");
    if (!rest_.empty()) refuse_without("an operator");
    return std::move(program_);
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw InputError(
        origin_, fmt::format("{} The fault is at character {}.", problem, text_.size() - rest_.size() + 1));
  }

  [[noreturn]] void refuse_without(std::string_view wanted) const {
    if (rest_.starts_with('=') && !rest_.starts_with("==")) {
      refuse(R"(a formula cannot assign with "=". Compare with "==".)");
    }
    refuse(fmt::format("the formula needs {} {}. {}", wanted,
                       rest_.empty() ? "at its end" : fmt::format("before \"{}\"", excerpt(rest_)),
                       text_.find("**") != std::string_view::npos ? "Write a power as x^2."
                                                                  : "Write it as in \"2 * sin(pi * x)^2\"."));
  }

  [[noreturn]] void refuse_name(std::string_view name) const {
    std::vector<std::string> known;
    if (constants_ != nullptr) {
      for (const auto& entry : *constants_) known.push_back(entry.first);
      refuse(fmt::format("there is no parameter \"{}\".{} The parameters are {}.", excerpt(name),
                         suggestion(name, known), known.empty() ? "none" : listed(known, "and")));
    }
    for (const auto& entry : formula_names()) known.emplace_back(entry.first);
    refuse(
        fmt::format("the formula cannot use \"{}\".{} It may hold x, y, z, t, pi, c0, eps0, mu0, and "
                    "functions as in sin(x).",
                    excerpt(name), suggestion(name, known)));
  }

  bool next_is(std::string_view token) {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
    return rest_.starts_with(token);
  }

  bool take(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse_without(fmt::format("\"{}\"", token));
  }

  /// Appends an operation, or its result if the operands are constant.
  void emit(Operation operation) {
    const int count = operand_count(operation);
    const std::span<Instruction> last = std::span(program_).last(count);
    if (std::ranges::count(last, Operation::number, &Instruction::operation) == count) {
      last[0].number = count == 1   ? apply(operation, last[0].number)
                       : count == 2 ? apply(operation, last[0].number, last[1].number)
                                    : choose(last[0].number, last[1].number, last[2].number);
      return program_.resize(program_.size() + 1 - count);
    }
    // Interval arithmetic knows that x^2 is never negative, but not that x*x is.
    if (operation == Operation::multiply && is_variable(last[0].operation) &&
        last[0].operation == last[1].operation) {
      last[1] = {Operation::number, 2};
      operation = Operation::power;
    }
    program_.push_back({operation});
  }

  /// Takes in the operators of at least this precedence. That of `a ? b : c` is 0.
  void expression(int precedence = 0) {
    constexpr int deepest = 4000;  // well within a thread's call stack
    if (++depth_ > deepest) refuse("the formula is nested too deeply.");
    operand();
    for (;;) {
      const auto* const infix = std::ranges::find_if(
          infix_operators, [&](const InfixOperator& each) { return next_is(each.token); });
      if (infix == infix_operators.end() || infix->precedence < precedence) break;
      take(infix->token);
      expression(std::min(infix->precedence + 1, power_precedence));  // only ^ groups from the right
      emit(infix->operation);
    }
    if (precedence == 0 && take("?")) {
      expression();
      expect(":");
      expression();
      emit(Operation::choose);
    }
    --depth_;
  }

  void operand() {
    // A sign binds less tightly than ^, so -2^2 is -4.
    if (take("+")) return expression(power_precedence);
    if (take("-")) {
      expression(power_precedence);
      return emit(Operation::negate);
    }
    if (take("(")) {
      expression();
      return expect(")");
    }
    if (rest_.find_first_of("0123456789.") == 0) return number();
    const std::string_view name = rest_.substr(0, rest_.find_first_of(" \t\r\n()+-*/^<>=!&|?:,"));
    if (name.empty()) refuse_without("a value");
    if (constants_ != nullptr && constants_->contains(name)) {
      take(name);
      return program_.push_back({Operation::number, constants_->find(name)->second});
    }
    if (!formula_names().contains(name)) refuse_name(name);
    const Instruction meaning = formula_names().at(name);
    if (constants_ != nullptr && is_variable(meaning.operation)) refuse_name(name);
    take(name);
    operand_count(meaning.operation) == 0 ? program_.push_back(meaning) : call(name, meaning.operation);
  }

  void number() {
    double value = 0;
    const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const std::string_view digits = rest_.substr(0, end - rest_.data());
    const bool underflows =
        fault == std::errc::result_out_of_range && digits.find('-') != std::string_view::npos;
    if (fault != std::errc() && !underflows) refuse_without("a finite number");
    take(digits);
    program_.push_back({Operation::number, value});
  }

  void call(std::string_view name, Operation operation) {
    const bool takes_any_count =
        operation == Operation::add || operation == Operation::min || operation == Operation::max;
    expect("(");
    expression();
    int count = 1;
    for (; takes_any_count && take(","); ++count) {
      expression();
      emit(operation);
    }
    if (!takes_any_count) {
      if (operand_count(operation) == 2) {
        expect(",");
        expression();
      }
      emit(operation);
    }
    expect(")");
    if (name == "avg") {
      program_.push_back({Operation::number, static_cast<double>(count)});
      emit(Operation::divide);
    }
  }

  std::string_view text_;
  const Origin& origin_;
  const Constants* constants_;
  std::string_view rest_;
  int depth_ = 0;
  std::vector<Instruction> program_;
};

}  // namespace

std::vector<Instruction> compile_formula(std::string_view text, const Origin& origin) {
  return Compiler(text, origin).compile();
}

double evaluate_formula(std::string_view text, const Constants& constants, const Origin& origin) {
  return Compiler(text, origin, &constants).compile().front().number;  // constants fold as they compile
}

int stack_depth(std::span<const Instruction> program) {
  int depth = 0;
  int deepest = 0;
  for (const Instruction& each : program) {
    depth += 1 - operand_count(each.operation);
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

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
