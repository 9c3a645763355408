// The modes of cross-sections, against exact answers and closed forms. Nothing is stepped.
#include <random>

#include "support/assembled.hpp"
#include "support/cross_sections.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;

const Port& first_port(Assembled& model) { return model.run().model().excitations->ports.at(0); }

/// Newton's method, from a guess.
Complex root_of(const std::function<Complex(Complex)>& function, Complex guess) {
  for (int i = 0; i < 50; ++i) {
    guess -= function(guess) * 2e-6 * guess / (function(guess * (1 + 1e-6)) - function(guess * (1 - 1e-6)));
  }
  return guess;
}

TEST(GuidedModes, OfAPartlyFilledGuideAreExactInRandomMedia) {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  std::uniform_real_distribution<double> uniform;
  Worst error, echo;
  for (int trial = 0; trial < 6; ++trial) {
    const double filled = 4 + 12 * uniform(random), permittivity = 1.5 + 2 * uniform(random);
    const double conductivity = trial % 3 * 0.1 * uniform(random),
                 other = trial % 2 == 0 ? permittivity : 1.2;
    // E lies along y, so the other axes do not count.
    Assembled model(drawn_line({{{0, filled / 2, filled, (filled + 22.86) / 2, 22.86}, {0, 6}, {0, 5}}},
                               nothing, [](const Point& at) { return at.x < 2 ? 2 : 1; }),
                    between_ports(7, 12, 1,
                                  fmt::format("material = [{{ regions = 1 }}, {{ regions = 2, permittivity = "
                                              "[{0}, {1}, {0}], conductivity = {2} }}]",
                                              other, permittivity, conductivity)));
    const PortLine& line = first_port(model).lines().front();
    for (const double hertz : even_planes(7e9, 12e9, 17)) {
      const Complex medium(permittivity, -conductivity / (two_pi * hertz * si::eps0)),
          found = line.table().propagation(hertz);
      const auto resonance = [&](Complex gamma) {
        const Complex in = std::sqrt(medium * std::pow(wave_number(hertz), 2) + gamma * gamma),
                      out = std::sqrt(std::pow(wave_number(hertz), 2) + gamma * gamma);
        return in / std::tan(in * filled / 1e3) + out / std::tan(out * (22.86 - filled) / 1e3);
      };
      error.note(std::abs(found / root_of(resonance, found) - 1.0));
      EXPECT_GT(found.imag(), std::sqrt(std::pow(wave_number(hertz), 2) - std::pow(pi / 22.86e-3, 2)))
          << "it is the lowest mode";
      const auto starts_here = [&](const PortLine& each) { return each.is_near_cutoff(hertz); };
      if (std::ranges::none_of(first_port(model).lines(), starts_here)) echo.note(line.echo(hertz));
    }
  }
  EXPECT_LT(error.shown_as("error of γ"), 1e-4);
  EXPECT_LT(echo.shown_as("echo"), 1e-2);
}

/// Hammerstad and Jensen's static permittivity and impedance, for a strip `u` times as wide as it is high.
std::pair<double, double> static_microstrip(double u, double permittivity) {
  const double a = 1 + std::log((std::pow(u, 4) + std::pow(u / 52, 2)) / (std::pow(u, 4) + 0.432)) / 49 +
                   std::log(1 + std::pow(u / 18.1, 3)) / 18.7;
  const double b = 0.564 * std::pow((permittivity - 0.9) / (permittivity + 3), 0.053);
  const double effective = (permittivity + 1) / 2 + (permittivity - 1) / 2 * std::pow(1 + 10 / u, -a * b);
  const double f = 6 + (two_pi - 6) * std::exp(-std::pow(30.666 / u, 0.7528));
  return {effective, si::z0 / two_pi * std::log(f / u + std::sqrt(1 + 4 / (u * u))) / std::sqrt(effective)};
}

/// Kirschning and Jansen's, at a frequency times the height in GHz mm.
double dispersive_microstrip(double u, double permittivity, double fh) {
  const double p1 =
      0.27488 + (0.6315 + 0.525 / std::pow(1 + 0.0157 * fh, 20)) * u - 0.065683 * std::exp(-8.7513 * u);
  const double p2 = 0.33622 * (1 - std::exp(-0.03442 * permittivity));
  const double p3 = 0.0363 * std::exp(-4.6 * u) * (1 - std::exp(-std::pow(fh / 38.7, 4.97)));
  const double p4 = 1 + 2.751 * (1 - std::exp(-std::pow(permittivity / 15.916, 8)));
  return permittivity - (permittivity - static_microstrip(u, permittivity).first) /
                            (1 + p1 * p2 * std::pow((0.1844 + p3 * p4) * fh, 1.5763));
}

/// Half of a microstrip in a large box, beside a magnetic mirror. The strip is surface 10.
Mesh half_microstrip(double width, double height) {
  const double edge = width / 2;
  return drawn_line(
      {{{0, edge, edge + height, edge + 4 * height, edge + 14 * height},
        {0, height, 2 * height, 5 * height, 16 * height},
        {0, height}}},
      [](const Point& at) { return at.y == 1 && at.x < 1 ? 10 : 0; },
      [](const Point& at) { return at.y < 1 ? 2 : 1; });
}

TEST(GuidedModes, OfAMicrostripFollowTheClosedForms) {
  Worst of_permittivity, of_impedance;
  for (const auto& [permittivity, u, height] :
       {std::array{9.8, 0.95, 0.635}, {2.2, 3.0, 0.5}, {4.4, 0.4, 0.8}}) {
    Assembled model(half_microstrip(u * height, height), between_ports(0.5, 20, 1,
                                                                       fmt::format(R"(
      material = [{{ regions = 1 }}, {{ regions = 2, permittivity = {} }}]
      boundary = [{{ surfaces = 10, type = "pec" }}, {{ surfaces = "xmin", type = "pmc", symmetry = true }}])",
                                                                                   permittivity)));
    const PortLine& line = first_port(model).lines().front();
    for (const double hertz : even_planes(0.5e9, 20e9, 11)) {
      const double found = std::pow(line.table().propagation(hertz).imag() / wave_number(hertz), 2);
      of_permittivity.note(found / dispersive_microstrip(u, permittivity, hertz / 1e9 * height) - 1);
    }
    of_impedance.note(line.line_impedance(0.5e9).real() / static_microstrip(u, permittivity).second - 1);
  }
  EXPECT_LT(of_permittivity.shown_as("error of the effective permittivity"), 0.01);
  EXPECT_LT(of_impedance.shown_as("error of the impedance"), 0.01);
}

/// A strip on a board, at a distance from xmin. Its skin is surface 10, and without a thickness it is a
/// sheet.
Mesh strip_beside_a_wall(double gap, double width, double t) {
  const double far = gap + width;
  std::vector<double> xs{0, gap, gap + width / 2, far, far + width / 2, 3}, ys{-0.5, -0.2, 0, 0.2, 0.5, 2};
  if (t > 0) {
    xs.insert(xs.end(), {gap - 2 * t, gap + 2 * t, far - 2 * t, far + 2 * t});
    ys.insert(ys.end(), {-2 * t, t, 3 * t});
    std::ranges::sort(xs);
    std::ranges::sort(ys);
  }
  const auto cell = [](const std::vector<double>& planes, double at) {
    return static_cast<double>(std::ranges::find(planes, at) - planes.begin());
  };
  const double left = cell(xs, gap), right = cell(xs, far), bottom = cell(ys, 0), top = cell(ys, t);
  const auto skin = [&](const Point& at) {
    const bool is_metal = at.x >= left && at.x <= right && at.y >= bottom && at.y <= top;
    return is_metal && !(is_within(at.x, left, right) && is_within(at.y, bottom, top)) ? 10 : 0;
  };
  return drawn_line({{xs, ys, {0, 0.3}}}, skin, [&](const Point& at) { return at.y < bottom ? 2 : 1; });
}

TEST(GuidedModes, OfASheetWithAThicknessAreThoseOfSolidMetal) {
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  std::uniform_real_distribution<double> uniform;
  Worst of_permittivity, of_impedance, if_flat;
  for (int trial = 0; trial < 8; ++trial) {
    // One of two coupled strips, in their odd or their even mode.
    const double gap = 0.1 + 0.1 * uniform(random), width = 0.3 + 0.5 * uniform(random),
                 thickness = 0.01 + 0.025 * uniform(random), board = trial < 2 ? 1 : 2 + 8 * uniform(random);
    const auto line_with = [&](double drawn, const std::string& more) {
      Assembled model(strip_beside_a_wall(gap, width, drawn),
                      between_ports(4, 6, 1,
                                    fmt::format(R"(
        material = [{{ regions = 1 }}, {{ regions = 2, permittivity = {} }}]
        boundary = [{{ surfaces = "xmin", type = "{}" }}, {{ surfaces = 10, type = "impedance", conductivity = 1e11{} }}])",
                                                board, trial % 2 == 0 ? "pec" : "pmc", more)));
      const PortLine& line = first_port(model).lines().front();
      return std::pair(std::pow(line.table().propagation(5e9).imag(), 2), line.line_impedance(5e9).real());
    };
    const auto solid = line_with(thickness, ""),
               sheet = line_with(0, fmt::format(", thickness = {}", thickness));
    of_permittivity.note(sheet.first / solid.first - 1);
    of_impedance.note(sheet.second / solid.second - 1);
    if (trial == 0) if_flat.note(line_with(0, "").second / solid.second - 1);
  }
  EXPECT_LT(of_permittivity.shown_as("error of the effective permittivity"), 0.01);
  EXPECT_LT(of_impedance.shown_as("error of the impedance"), 0.01);
  EXPECT_GT(if_flat.shown_as("error of a flat sheet's impedance"), 0.04);
}

TEST(GuidedModes, OfAFoldedSheetAreThoseOfSolidMetal) {
  // A quarter of a square coaxial line, whose inner conductor is a tube.
  const auto ohms_with = [](double side, const std::string& more) {
    const std::vector<double> planes{0, 0.5, side, 1.25, 1.5};
    const auto tube = [](const Point& at) { return std::max(at.x, at.y) == 2 ? 10 : 0; };
    Assembled model(drawn_line({{planes, planes, {0, 0.3}}}, tube, [](const Point& /*at*/) { return 1; }),
                    between_ports(4, 6, 1,
                                  fmt::format(R"(
      boundary = [{{ surfaces = ["xmin", "ymin"], type = "pmc" }}, {{ surfaces = 10, type = "impedance", conductivity = 1e11{} }}])",
                                              more)));
    return first_port(model).lines().front().line_impedance(5e9).real();
  };
  const double solid = ohms_with(1.03, "");
  EXPECT_NEAR(ohms_with(1, ", thickness = 0.06") / solid, 1, 2e-3);
  EXPECT_GT(ohms_with(1, "") / solid, 1.05);
}

TEST(GuidedModes, OfACopperGuideHaveItsAttenuation) {
  constexpr double a = 22.86e-3, b = 10.16e-3, conductivity = 5.8e7;
  Assembled model(
      guide(1e3 * a, 1e3 * b, {5}, {3, 2, 1}),
      between_ports(
          8, 12, 1,
          R"(boundary = [{ surfaces = ["xmin", "xmax", "ymin", "ymax"], type = "impedance", conductivity = 5.8e7 }])"));
  Worst error;
  for (const double hertz : even_planes(8e9, 12e9, 7)) {
    const double resistance = std::sqrt(pi * hertz * si::mu0 / conductivity),
                 ratio = std::pow(pi / a / wave_number(hertz), 2);
    const double exact = resistance / (b * si::z0 * std::sqrt(1 - ratio)) * (1 + 2 * b / a * ratio);
    error.note(first_port(model).lines().front().table().propagation(hertz).real() / exact - 1);
  }
  EXPECT_LT(error.shown_as("error of the attenuation"), 1e-3);
}

TEST(GuidedModes, BesideAResistiveFilmAreExact) {
  // A film stands across the middle of the guide, along E.
  constexpr double a = 20e-3, ohms = 2000;
  Assembled model(
      drawn_line(
          {even_planes(0, 20, 4), {0, 6}, {0, 5}}, [](const Point& at) { return at.x == 2 ? 10 : 0; },
          one_region),
      between_ports(9, 13, 1,
                    R"(boundary = [{ surfaces = 10, type = "resistive", resistance_per_square = 2000 }])"));
  Worst error;
  for (const double hertz : even_planes(9e9, 13e9, 5)) {
    const double k = wave_number(hertz);
    const Complex across = root_of(
        [&](Complex own) { return 2.0 * own / std::tan(own * a / 2.0) + Complex(0, k * si::z0 / ohms); },
        pi / a);
    error.note(std::abs(first_port(model).lines().front().table().propagation(hertz) /
                            std::sqrt(across * across - k * k) -
                        1.0));
  }
  EXPECT_LT(error.shown_as("error of γ"), 1e-4);
}

TEST(GuidedModes, HaveALossTangentByAxis) {
  // Between plates, E lies along y.
  Assembled model(guide(3, 1, {2}, {1, 1, 1}), between_ports(2, 8, 1, R"(
    material = [{ regions = 1, permittivity = [3, 4, 5], loss_tangent = [0.02, 0.004, 0] }]
    boundary = [{ surfaces = ["xmin", "xmax"], type = "pmc" }])"));
  const Complex index =
      first_port(model).lines().front().table().propagation(5e9) / Complex(0, wave_number(5e9));
  EXPECT_NEAR((index * index).real(), 4, 1e-4);
  EXPECT_NEAR(-std::tan(2 * std::arg(index)), 0.004, 1e-4);
}

TEST(GuidedModes, ComeInAStableOrder) {
  Assembled model(guide(20, 20, {5}, {4, 4, 1}), between_ports(8, 16, 6));
  const Port& port = first_port(model);
  const std::array<std::pair<const char*, double>, 6> expected{
      {{"TE", 1}, {"TE", 1}, {"TE", 2}, {"TM", 2}, {"TE", 4}, {"TE", 4}}};
  for (auto line = port.lines().begin(); const auto& [name, square] : expected) {
    EXPECT_EQ(line->table().name, name);
    EXPECT_NEAR(line->cutoff() / (si::c0 / 0.04 * std::sqrt(square)), 1, 1e-5);
    ++line;
  }
  EXPECT_NEAR(port.model().next_cutoff / (si::c0 / 0.04 * std::sqrt(5)), 1, 1e-4);
  for (const int mode : {0, 1}) {
    Point sum{};
    for (const Point& e : port.model().fields[mode][0]) sum = sum + e;
    EXPECT_GT(sum[1 - mode], 0.999 * norm(sum)) << "the first has E along y, and the second along x";
  }
}

}  // namespace
}  // namespace curlew::test
