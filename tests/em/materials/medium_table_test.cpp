// Which media a file gives, and where it is judged.
#include <fmt/format.h>

#include "core/constants.hpp"
#include "em/materials/medium_table.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

MediumTable medium_table(const std::string& text) {
  const ScratchFolder folder;
  return {folder.write("medium", text), {"file"}};
}

Band micrometres(double shortest, double longest) {
  return {si::c0 / (1e-6 * longest), si::c0 / (1e-6 * shortest)};
}

/// As n - jk.
std::complex<double> index_at(const std::string& text, double length) {
  return std::sqrt(medium_table(text).samples_over(micrometres(length, length)).back().value);
}

std::string refusal_over(const std::string& text, double shortest, double longest) {
  return input_error_of([&] { medium_table(text).samples_over(micrometres(shortest, longest)); });
}

std::string formula_entry(int number, std::string_view coefficients) {
  return fmt::format("  - type: formula {}\n    wavelength_range: 1 4\n    coefficients: {}\n", number,
                     coefficients);
}

std::string table_entry(std::string_view kind, const std::vector<std::string>& rows) {
  return fmt::format("  - type: tabulated {}\n    data: |\n      {}\n", kind, fmt::join(rows, "\n      "));
}

TEST(MediumTable, ReadsAllNineFormulas) {
  const auto index = [](int number, std::string_view coefficients) {
    return index_at("DATA:\n" + formula_entry(number, coefficients), 2).real();
  };
  EXPECT_NEAR(index(1, "0.1 1.5 0.5 2 6"), std::sqrt(1.1 + 6 / 3.75 - 8.0 / 32), 1e-12);
  EXPECT_NEAR(index(2, "0.1 1.5 0.5 2 36"), std::sqrt(1.1 + 6 / 3.5 - 8.0 / 32), 1e-12);
  EXPECT_NEAR(index(3, "2 -0.01 2 0.4 -2"), std::sqrt(2 - 0.04 + 0.1), 1e-12);
  EXPECT_NEAR(index(4, "2 0.3 1 0.5 2 0.2 3 0.4 1 -0.01 2 0.8 -3"),
              std::sqrt(2 + 0.6 / 3.75 + 1.6 / 3.6 - 0.04 + 0.1), 1e-12);
  EXPECT_NEAR(index(5, "1.5 0.04 -2 0.16 -4"), 1.52, 1e-12);
  EXPECT_NEAR(index(6, "1e-4 0.02 100.25 0.005 50.25"), 1.0004, 1e-12);
  EXPECT_NEAR(index(7, "3 0.2 -0.1 1e-2 -1e-3 1e-4"),
              3 + 0.2 / 3.972 - 0.1 / (3.972 * 3.972) + 0.04 - 0.016 + 0.0064, 1e-12);
  EXPECT_NEAR(index(7, "3 0.2"), 3 + 0.2 / 3.972, 1e-12);
  EXPECT_NEAR(index(8, "0.404 0.0875 0.5 -0.001"), 2, 1e-12);
  EXPECT_NEAR(index(9, "2.5 0.35 0.5 0.2 1.5 0.75"), std::sqrt(2.7), 1e-12);
  EXPECT_NEAR(index_at("DATA:\n" + formula_entry(4, "2 0.75 0 0.5 2 0 0 0 0"), 1).real(), std::sqrt(3),
              1e-12);
}

TEST(MediumTable, JoinsNAndKFromAnyEntries) {
  const std::string k = table_entry("k", {"1.5 0.1", "2 0.2", "5 0"});
  for (const std::string& entries :
       {formula_entry(5, "1.5") + k, k + formula_entry(3, "2.25"), table_entry("n", {"1 1.5", "4 1.5"}) + k,
        formula_entry(5, "1.5") + table_entry("nk", {"1.5 1.5 0.1", "2 1.5 0.2", "4 1.5 0"})}) {
    EXPECT_LT(std::abs(index_at("DATA:\n" + entries, 2) - std::complex(1.5, -0.2)), 1e-12) << entries;
    EXPECT_EQ(medium_table("DATA:\n" + entries).range(), micrometres(1.5, 4));
  }
  EXPECT_LT(std::abs(index_at("wavelength_um,n,k\n1,1.5,0\n2,,0.2\n3,1.5,\n4,1.5,0\n", 2) -
                     std::complex(1.5, -0.2)),
            1e-12);
  EXPECT_THAT(refusal_over("wavelength_um,n,k\n1,2,\n4,2,\n", 2, 3), HasSubstr("has no values"));
  EXPECT_THAT(refusal_over("DATA:\n" + k, 2, 3), HasSubstr("the loss alone"));
  EXPECT_THAT(refusal_over("DATA:\n" + k + table_entry("n", {"6 1", "7 1"}), 2, 3),
              HasSubstr("no band has both"));
  EXPECT_THAT(refusal_over("DATA:\n" + table_entry("n2", {"1 1e-20"}), 2, 3), HasSubstr("nonlinear"));
}

TEST(MediumTable, IsJudgedOnlyWithinTheBand) {
  const std::string sound = "wavelength_um,n,k\n1,2,0.1\n2,2,0.1\n3,2,0.1\n";
  for (const auto& [rows, cause] : {std::pair{"4,2,-5\n", "gain"},
                                    {"4,-2,0.1\n", "negative n"},
                                    {"4,1e9,0\n", "over 1e12"},
                                    {"4,2,0.1\n4,2,0.2\n", "different values"}}) {
    const std::string text = sound + rows + "5,2,0.1\n";
    const MediumTable table = medium_table(text);
    const Band widest = table.range_around(micrometres(1.5, 2.5));
    EXPECT_DOUBLE_EQ(widest.low, micrometres(1, 3).low);
    EXPECT_EQ(widest.high, table.range().high);
    for (const PermittivitySample& sample : table.samples_over(widest)) {
      EXPECT_LT(std::abs(sample.value - std::complex(3.99, -0.4)), 1e-12) << rows;
    }
    EXPECT_THAT(refusal_over(text, 2, 3.5), HasSubstr(cause));
  }
  const std::string with_a_pole = "DATA:\n" + formula_entry(1, "0 1 3");
  EXPECT_NEAR(index_at(with_a_pole, 4).real(), std::sqrt(1 + 16.0 / 7), 1e-9);
  EXPECT_THAT(refusal_over(with_a_pole, 2, 4), HasSubstr("no real n"));
}

TEST(MediumTable, GainIsNeverTakenForLoss) {
  const std::string line = "1,2,1e-4\n2,2,1e-4\n3,2,-0.05\n4,2,1e-4\n",
                    weak = "1,2,5\n2,2,1e-3\n3,2,-1e-3\n4,2,1e-3\n";
  for (const std::string& text :
       {"wavelength_um,n,k\n" + line, "wavelength_um,eps_real,eps_imag\n" + line,
        "wavelength_um,n,k\n" + weak,
        std::string("wavelength_um,eps_real,eps_imag\n1,2,-5\n2,2,-1e-3\n3,2,1e-3\n4,2,-1e-3\n"),
        "DATA:\n" + table_entry("nk", {"1 2 0", "2 2 0", "3 2 -0.01", "4 2 0"})}) {
    EXPECT_THAT(refusal_over(text, 2, 4), HasSubstr("gain within the band")) << text;
    EXPECT_LE(index_at(text, 1.5).imag(), 0);
  }
  const auto ignored = medium_table("wavelength_um,n,k\n" + weak)
                           .samples_over(micrometres(2.5, 3.5), MediumTable::Gain::ignored);
  EXPECT_EQ(ignored.front().value, std::complex(4.0));
}

}  // namespace
}  // namespace curlew::test
