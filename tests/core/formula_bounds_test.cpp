#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "core/formula.hpp"
#include "core/formula_bounds.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {
namespace {

Enclosure over_times(const std::string& text, double from, double to) {
  return Formula(text, {}).enclose({}, {from, to});
}

TEST(FormulaBounds, FindsSwitchesOnlyWhereTheyMatter) {
  const std::string gate = "t > 1 && t < 1.001 ? 3 : 0";
  EXPECT_EQ(over_times(gate, 0, 5).regularity, Regularity::jump);
  EXPECT_EQ(over_times(gate, 0, 5).unresolved, 3);
  EXPECT_EQ(over_times(gate, 0, 1).regularity, Regularity::smooth);
  EXPECT_EQ(over_times(gate, 1.0001, 1.0009).range.low, 3);
  EXPECT_EQ(over_times("t > 9 ? sign(t - 1) : t", 0, 5).regularity, Regularity::smooth);
  EXPECT_EQ(over_times("(t > 9) * rint(t)", 0, 5).regularity, Regularity::smooth);
  EXPECT_EQ(over_times("max(0, 1 - abs(t - 2))", 0, 5).regularity, Regularity::kink);
  EXPECT_EQ(over_times("max(0, 1 - abs(t - 2))", 4, 5).regularity, Regularity::smooth);
  EXPECT_EQ(over_times("sqrt(t*t)", -1, 1).regularity, Regularity::smooth);
  EXPECT_EQ(over_times("sqrt(t)", -1, 1).regularity, Regularity::undefined);
  EXPECT_EQ(over_times("sqrt(t) > 1 ? 1 : 2", -2, -1).range.low, 2);
}

TEST(FormulaBounds, TellsWhatSamplesCouldMiss) {
  const std::string bump = "100*t + 0.5 * exp(-((t - 1) / 1e-3)^2)";
  EXPECT_EQ(over_times(bump, 0, 5).unresolved, 0.5);
  EXPECT_GT(over_times(bump, 0.999, 1.001).unresolved, 0.3);  // one step must not span the whole peak
  EXPECT_EQ(over_times(bump, 0.9995, 1.0005).unresolved, 0);
  EXPECT_EQ(over_times(bump, 2, 5).unresolved, 0);
  EXPECT_EQ(over_times("1 / (1 + exp(1e4 * t))", 1, 5).unresolved, 0);
}

std::string random_formula(std::mt19937& random, int depth) {
  static constexpr std::array leaves{"x", "y", "z", "t", "2", "0.3", "(-1.5)", "0"};
  static constexpr std::array functions{"sin",  "cos",   "tan",   "asin",  "acos", "atan", "sinh",
                                        "cosh", "tanh",  "asinh", "acosh", "exp",  "log",  "sqrt",
                                        "abs",  "atanh", "sign",  "rint",  "-"};
  static constexpr std::array operators{"+", "-", "*", "/", "^", "<", ">=", "==", "!=", "&&", "||"};
  static constexpr std::array pairs{"min", "max", "atan2", "avg"};
  const auto pick = [&](const auto& list) { return list[random() % list.size()]; };
  if (depth == 0) return pick(leaves);
  const std::string a = random_formula(random, depth - 1);
  const std::string b = random_formula(random, static_cast<int>(random() % depth));
  switch (random() % 6) {
    case 0:
    case 1: return fmt::format("({}({}))", pick(functions), a);
    case 2: return fmt::format("{}({}, {})", pick(pairs), a, b);
    case 3: return fmt::format("({} > 0.1 ? {} : {})", b, a, pick(leaves));
    default: return fmt::format("({} {} {})", a, pick(operators), b);
  }
}

/// The value, unless some part of the formula is not finite there.
std::optional<double> finite_value(const Formula& formula, const Point& at, double time) {
  std::array<double, formula_stack_size> stack{};
  for (int length = 1; length <= std::ssize(formula.program()); ++length) {
    run_formulas(formula.program().data(), length, at, time, stack.data());
    if (!std::ranges::all_of(stack, [](double value) { return std::isfinite(value); })) return {};
  }
  return stack[0];
}

TEST(FormulaBounds, HoldEveryValueOfRandomFormulas) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  for (int trial = 0; trial < 3000; ++trial) {
    Formula formula(random_formula(random, 3), {});
    const auto span = [&] {
      const double low = 6 * uniform(random) - 3;
      return Interval{low, low + 4 * std::pow(uniform(random), 3)};
    };
    const Vec3<Interval> box{span(), span(), span()};
    const Interval times = span();
    const Interval range = formula.enclose(box, times).range;
    const auto within = [&](const Interval& each) { return each.low + uniform(random) * each.width(); };
    for (int sample = 0; sample < 20; ++sample) {
      const Point at{within(box.x), within(box.y), within(box.z)};
      const std::optional<double> value = finite_value(formula, at, within(times));
      if (!value) continue;
      const double rounding = 1e-12 * (1 + std::abs(*value));
      ASSERT_TRUE(range.low <= *value + rounding && *value - rounding <= range.high)
          << formula.text() << " = " << *value << " is not within " << range.low << " to " << range.high;
    }
  }
}

}  // namespace
}  // namespace curlew::test
