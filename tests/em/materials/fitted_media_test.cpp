// Media from tables, and loss tangents.
#include <fmt/format.h>
#include <rapidcheck.h>

#include "core/constants.hpp"
#include "em/materials/medium_table.hpp"
#include "signal/band_filter.hpp"
#include "simulation/case.hpp"
#include "support/open_cases.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

const Band visible{si::c0 / 900e-9, si::c0 / 450e-9};

Complex metal(double hertz) {
  const Complex s(0, hertz);
  return 5.0 + 4e30 / (s * (s + 2e13)) + 1.2 * 4e29 / (s * s + 1.5e14 * s + 4e29);
}

/// `row` gets a wavelength in µm, and the index n - j k.
std::string rows_of(const std::function<std::string(double, Complex)>& row) {
  std::string text;
  for (int i = 0; i <= 30; ++i) {
    text += row(0.4 + 0.02 * i, std::sqrt(metal(si::c0 / (4e-7 + 2e-8 * i)))) + "\n";
  }
  return text;
}

std::vector<PermittivitySample> samples_of(const std::string& text, const Band& band = visible) {
  const ScratchFolder folder;
  return MediumTable(folder.write("medium", text), {"file"}).samples_over(band);
}

std::string index_rows(std::string_view separator, std::string_view indent = "") {
  return rows_of([&](double length, Complex index) {
    return fmt::format("{0}{2}{1}{3}{1}{4}", indent, separator, length, index.real(), -index.imag());
  });
}

TEST(MediumTable, EachFormGivesTheSameMedium) {
  const auto permittivities = [](double sign) {
    return rows_of([&](double length, Complex index) {
      return fmt::format("{},{},{}", 299.792458 / length, (index * index).real(),
                         sign * (index * index).imag());
    });
  };
  for (const std::string& text :
       {"wavelength_um,n,k\n" + index_rows(","), "Gold\r\nWavelength_um\tN\tK\r\n" + index_rows("\t"),
        "frequency_THz,eps_real,eps_imag\n" + permittivities(1),
        "frequency_THz,eps_real,eps_imag\n" + permittivities(-1),
        "wl,n\n" + rows_of([](double length, Complex index) {
          return fmt::format("{},{}", length, index.real());
        }) + "\nwl,k\n" +
            rows_of([](double length, Complex index) { return fmt::format("{},{}", length, -index.imag()); }),
        "# a comment\nDATA:\n  - type: tabulated nk\n    data: |\n" + index_rows(" ", "        ")}) {
    for (const PermittivitySample& sample : samples_of(text)) {
      EXPECT_LT(std::abs(sample.value / metal(sample.hertz) - 1.0), sample.weight < 1 ? 0.15 : 1e-12) << text;
    }
  }
}

TEST(MediumTable, SellmeiersFormulaGivesTheIndexOfSilica) {
  const double yellow = si::c0 / 587.6e-9;
  const auto samples = samples_of(R"(DATA:
  - type: formula 1
    wavelength_range: 0.21 6.7
    coefficients: 0 0.6961663 0.0684043 0.4079426 0.1162414 0.8974794 9.896161
)");
  EXPECT_NEAR(std::sqrt(fit_poles(samples, visible)(yellow)).real(), 1.4585, 2e-3);
}

TEST(MediumTable, WhatCannotServeIsRefused) {
  const auto refusal = [](const std::string& text, const Band& band = visible) {
    return input_error_of([&] { samples_of(text, band); });
  };
  EXPECT_THAT(refusal("wavelength_um,n,k\n" + index_rows(","), {1e14, 5e14}), HasSubstr("the table covers"));
  EXPECT_THAT(refusal("wavelength,n,k\n" + index_rows(",")), HasSubstr("has no unit"));
  EXPECT_THAT(refusal("wavelength_um,a,b\n" + index_rows(",")), HasSubstr("its header must name"));
  EXPECT_THAT(refusal("wavelength_um,n,k\n0.4,1,1\n1,1,-1\n"), HasSubstr("gain"));
  EXPECT_THAT(refusal("wavelength_um,n,k\n0.4,1,1\n"), HasSubstr("two frequencies"));
  EXPECT_THAT(refusal("DATA:\n  - type: formula 10\n"), HasSubstr("formulas 1 to 9"));
  EXPECT_THAT(refusal("DATA:\n  - [\n"), HasSubstr("not in the form"));
}

TEST(PoleFit, FollowsAMetalAndStaysPassive) {
  const PoleFit fit = fit_poles(samples_of("wavelength_um,n,k\n" + index_rows(",")), visible);
  EXPECT_LT(fit.largest_error, 0.01);
  EXPECT_GE(fit.permittivity, 1);
  for (int i = 0; i < 200; ++i) EXPECT_LE(fit(1e12 * std::pow(1.05, i)).imag(), 0);

  Material material;
  for (const FittedPole& pole : fit.poles) material.poles.push_back(pole.pole());
  EXPECT_LT(std::abs(fit.permittivity + material.susceptibility(5e14) - fit(5e14)), 1e-9);
}

PoleFit fit_of(const std::function<Complex(double)>& medium, const Band& band, int rows) {
  std::vector<PermittivitySample> samples(rows);
  for (int i = 0; i < rows; ++i) {
    const double hertz = std::lerp(band.low, band.high, i / (rows - 1.0));
    samples[i] = {hertz, medium(hertz)};
  }
  return fit_poles(samples, band);
}

TEST(PoleFit, KeepsASmallLoss) {
  const PoleFit fit = fit_of([](double /*hertz*/) { return Complex(2.1, -8.4e-4); }, {5e8, 9e8}, 9);
  EXPECT_NEAR(fit(7e8).imag() / -8.4e-4, 1, 0.02);
  EXPECT_LT(fit.loss_error, 0.02);
  EXPECT_THAT(fit_of([](double /*hertz*/) { return Complex(1.77, -1e-6); }, visible, 9).poles,
              testing::IsEmpty());
}

TEST(PoleFit, FollowsANarrowLine) {
  const auto carbide = [](double hertz) {
    return 6.7 + 3.3 * 5.65e26 / Complex(5.65e26 - hertz * hertz, 1.43e11 * hertz);
  };
  EXPECT_LT(fit_of(carbide, {2.3e13, 3e13}, 300).largest_error, 0.02);
  const auto dye = [](double hertz) {
    return 2.2 + 0.004 * 2.6e29 / Complex(2.6e29 - hertz * hertz, 6e12 * hertz);
  };
  EXPECT_LT(fit_of(dye, visible, 450).loss_error, 0.05);
}

TEST(MediumTable, KeepsTheRowsOfKBetweenThoseOfN) {
  const auto samples = samples_of("wl,n\n0.4,1.5\n1,1.5\nwl,k\n0.4,-1e-5\n0.5,0\n0.6,0.3\n0.7,0\n1,0\n");
  EXPECT_NEAR(samples.at(1).value.imag(), -2 * 1.5 * 0.3, 1e-12);
}

TEST(PoleFit, HoldsAnyLossTangentOverItsBand) {
  EXPECT_TRUE(rc::check([] {
    const double permittivity = *rc::gen::inRange(10, 1000) / 10.0;
    const double tangent = std::pow(10, -*rc::gen::inRange(10, 50) / 10.0);
    const Band band{1e9, 1e8 * *rc::gen::inRange(11, 200)};
    const PoleFit fit = fit_loss_tangent(permittivity, tangent, band);
    RC_ASSERT(std::abs(fit(band.centre()).real() / permittivity - 1) < 1e-12);
    for (const double hertz : {band.low, band.centre(), band.high}) {
      RC_ASSERT(std::abs(-fit(hertz).imag() / fit(hertz).real() / tangent - 1) < 0.02);
    }
  }));
}

TEST(PoleFit, NeedsABand) {
  const auto refusal = [](const std::string& keys) {
    return input_error_of([&] {
      parse_case("mesh.file = 'a'\nsolver.steps = 1\n[[material]]\nregions = 1\n" + keys, "case.toml", {});
    });
  };
  EXPECT_THAT(refusal("loss_tangent = 0.02"), HasSubstr("holds over a band"));
  EXPECT_THAT(refusal("loss_tangent = 2"), HasSubstr("not a percentage"));
}

}  // namespace
}  // namespace curlew::test
