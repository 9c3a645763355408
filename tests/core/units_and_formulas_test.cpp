// Numbers, units and formulas as users type them.
#include <fmt/format.h>
#include <rapidcheck.h>

#include <numbers>

#include "core/formula.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

TEST(Units, ConvertWithoutRoundOff) {
  EXPECT_EQ(parse_quantity("10 ns", quantity::time, {}), 1e-8);
  EXPECT_EQ(parse_quantity(" +2.5e3ps ", quantity::time, {}), 2.5e-9);
  EXPECT_EQ(parse_quantity("3 in", quantity::length, {}), 0.0762);
  EXPECT_EQ(parse_quantity("-4 µm", quantity::length, {}), -4e-6);
  EXPECT_EQ(parse_quantity("2 kV/cm", quantity::electric_field, {}), 2e5);
  EXPECT_EQ(parse_unit("mil", quantity::length, {}), 2.54e-5);
}

TEST(Units, RefuseWhatIsAmbiguousOrOfAnotherKind) {
  for (const char* text :
       {"10", "ns", "10 m", "10 PV", "1,5 ns", "nan s", "1e999 s", "1e300 Ts", "", "10 ns ns"}) {
    EXPECT_THAT(input_error_of([&] { parse_quantity(text, quantity::time, Origin{"here"}); }),
                HasSubstr("here: "))
        << text;
  }
}

TEST(Text, NumbersReadBackExactly) {
  EXPECT_TRUE(rc::check([](double value, std::int64_t whole) {
    RC_ASSERT(to_real(fmt::format("{}", value)).value() == value);
    RC_ASSERT(to_integer(fmt::format("{:+}", whole)).value() == whole);
  }));
  EXPECT_FALSE(to_real("1.5x"));
  EXPECT_FALSE(to_real("inf"));
  EXPECT_FALSE(to_integer("1.0"));
}

TEST(Text, SuggestsOnlyWhatIsNear) {
  const std::vector<std::string> keys{"order", "precision", "end_time", "E"};
  EXPECT_THAT(suggestion("oder", keys), HasSubstr("\"order\""));
  EXPECT_THAT(suggestion("EndTime", keys), HasSubstr("\"end_time\""));
  EXPECT_THAT(suggestion("e", keys), HasSubstr("\"E\""));
  EXPECT_EQ(suggestion("colour", keys), "");
}

TEST(Text, FormatsForMessages) {
  EXPECT_EQ(format_quantity(2.5e-9, "s"), "2.5 ns");
  EXPECT_EQ(format_quantity(999.999e-12, "s"), "1 ns");
  EXPECT_EQ(format_quantity(0, "s"), "0 s");
  EXPECT_EQ(printable("a\x1b[2Jé"), "a\\x1b[2Jé");
}

double value_of(const std::string& text) { return Formula(text, Origin{"here"})({2, 3, 5}, 7); }

TEST(Formula, FollowsTheRulesOfMathematics) {
  EXPECT_EQ(value_of("x + 10*y + 100*z + 1000*t"), 7532);
  EXPECT_EQ(value_of("-x^2"), -4);
  EXPECT_EQ(value_of("x^y^2"), 512);
  EXPECT_EQ(value_of("x <= 2 && y != 4 ? 1 : 0"), 1);
  EXPECT_EQ(value_of("x == 2"), 1);
  EXPECT_EQ(value_of("-2^2 + 2^3^2 + 2^-1*4 + 8/4/2 - 1 - 1"), 509);
  EXPECT_EQ(value_of("x > 5 ? 1 : y > 5 ? 2 : 0.5 && 1 || 0 && 0"), 1);
  EXPECT_EQ(value_of("sum(x, y, 1) + avg(x, 4) + min(z) + max(1, t, 2) + pow(x, y) + ln(1) + .5E1"), 34);
  EXPECT_EQ(value_of("pi"), std::numbers::pi);
  EXPECT_DOUBLE_EQ(value_of("log(exp(y))"), 3);
  EXPECT_DOUBLE_EQ(value_of("eps0 * mu0 * c0^2"), 1);
}

TEST(Formula, MayBeDeeperThanAKernelsStack) {
  std::string text;
  for (int piece = 0; piece < 100; ++piece) text += "t < " + std::to_string(-piece) + " ? 1 + x : ";
  EXPECT_EQ(value_of(text + "0"), 0);
}

TEST(Formula, SaysWhatIsWrong) {
  const auto refusal = [](const std::string& text) { return input_error_of([&] { value_of(text); }); };
  EXPECT_THAT(refusal("sqr(x)"), HasSubstr(R"(cannot use "sqr". Did you mean "sqrt"?)"));
  EXPECT_THAT(refusal("2 * w"), HasSubstr("cannot use \"w\""));
  EXPECT_THAT(refusal("x**2"), HasSubstr("x^2"));
  EXPECT_THAT(refusal("1,5"), HasSubstr("decimal point"));
  EXPECT_THAT(refusal("x = 1"), HasSubstr("cannot assign"));
  EXPECT_THAT(refusal("2 * (x + ) "), HasSubstr("at character 10."));
  EXPECT_THAT(refusal(std::string(100'000, '(')), HasSubstr("nested too deeply"));
  for (const char* text :
       {"", "sin(x", "2 x", "x +", "\"a\"", "x ? 1", "sin(x, y)", "pow(x)", "min()", "1e999"}) {
    EXPECT_THAT(refusal(text), HasSubstr("here: ")) << text;
  }
}

}  // namespace
}  // namespace curlew::test
