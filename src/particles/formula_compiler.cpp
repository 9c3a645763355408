#include "particles/formula_compiler.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>

#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew {
namespace {

/// Recursive descent, with muparser's order of operations.
class Compiler {
 public:
  Compiler(const FormulaText& formula, int depth, std::vector<Instruction>& program)
      : origin_(formula.origin), rest_(formula.text), depth_(depth), program_(program) {
    choice();
    if (!trim(rest_).empty()) refuse(rest_);
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    throw InputError(
        origin_,
        fmt::format("an applied field's formula cannot use \"{}\". Write it in another way.", excerpt(what)));
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void emit(Operation operation, double number = 0) {
    program_.push_back({operation, number});
    depth_ += operation < Operation::negate   ? 1
              : operation < Operation::add    ? 0
              : operation < Operation::choose ? -1
                                              : -2;
    if (depth_ > formula_stack_size) {
      throw InputError(origin_,
                       "the formula is nested too deeply. Split it over two [[applied_field]] tables.");
    }
  }

  void choice() {
    binary(0);
    if (!take("?")) return;
    choice();
    take(":");
    choice();
    emit(Operation::choose);
  }

  void binary(std::size_t level) {
    struct Operator {
      std::string_view token;
      Operation operation;
    };
    static const std::vector<std::vector<Operator>> levels{
        {{"||", Operation::either}},
        {{"&&", Operation::both}},
        {{"<=", Operation::less_equal},
         {">=", Operation::greater_equal},
         {"==", Operation::equal},
         {"!=", Operation::unequal},
         {"<", Operation::less},
         {">", Operation::greater}},
        {{"+", Operation::add}, {"-", Operation::subtract}},
        {{"*", Operation::multiply}, {"/", Operation::divide}}};
    if (level == levels.size()) return signed_power();
    binary(level + 1);
    for (auto next = levels[level].begin(); next != levels[level].end();) {
      if (!take(next->token)) {
        ++next;
        continue;
      }
      binary(level + 1);
      emit(next->operation);
      next = levels[level].begin();
    }
  }

  void signed_power() {
    if (take("+")) return signed_power();
    if (take("-")) {
      signed_power();
      return emit(Operation::negate);
    }
    operand();
    if (!take("^")) return;
    signed_power();
    emit(Operation::power);
  }

  void operand() {
    if (take("(")) {
      choice();
      take(")");
      return;
    }
    const std::string_view name =
        rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789"));
    if (name.empty() || name[0] < 'a') {
      double number = 0;
      const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
      if (fault != std::errc()) refuse(rest_);
      rest_.remove_prefix(end - rest_.data());
      return emit(Operation::number, number);
    }
    rest_.remove_prefix(name.size());
    static const std::map<std::string_view, Instruction> values{{"x", {Operation::x}},
                                                                {"y", {Operation::y}},
                                                                {"z", {Operation::z}},
                                                                {"t", {Operation::t}},
                                                                {"pi", {Operation::number, std::numbers::pi}},
                                                                {"c0", {Operation::number, si::c0}},
                                                                {"eps0", {Operation::number, si::eps0}},
                                                                {"mu0", {Operation::number, si::mu0}}};
    if (values.contains(name)) return emit(values.at(name).operation, values.at(name).number);
    call(name);
  }

  void call(std::string_view name) {
    static const std::map<std::string_view, Operation> functions{
        {"sin", Operation::sin},     {"cos", Operation::cos},     {"tan", Operation::tan},
        {"asin", Operation::asin},   {"acos", Operation::acos},   {"atan", Operation::atan},
        {"sinh", Operation::sinh},   {"cosh", Operation::cosh},   {"tanh", Operation::tanh},
        {"asinh", Operation::asinh}, {"acosh", Operation::acosh}, {"atanh", Operation::atanh},
        {"exp", Operation::exp},     {"log", Operation::log},     {"log2", Operation::log2},
        {"log10", Operation::log10}, {"sqrt", Operation::sqrt},   {"abs", Operation::abs},
        {"sign", Operation::sign},   {"rint", Operation::rint},   {"atan2", Operation::atan2},
        {"min", Operation::min},     {"max", Operation::max},     {"ln", Operation::log},
        {"pow", Operation::power},   {"sum", Operation::add}};
    if (!functions.contains(name) || !take("(")) refuse(name);
    const Operation operation = functions.at(name);
    choice();
    while (take(",")) {
      choice();
      emit(operation);
    }
    if (operation < Operation::add) emit(operation);
    take(")");
  }

  const Origin& origin_;
  std::string_view rest_;
  int depth_;
  std::vector<Instruction>& program_;
};

}  // namespace

void compile_formula(const FormulaText& formula, int depth, std::vector<Instruction>& program) {
  Compiler(formula, depth, program);
}

}  // namespace curlew
