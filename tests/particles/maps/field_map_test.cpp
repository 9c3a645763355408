#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "core/text.hpp"
#include "particles/maps/map_survey.hpp"
#include "support/environment.hpp"
#include "support/particles.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

class Maps : public testing::Test {
 protected:
  EB<double> at(const Point& point, const std::string& content, const std::string& keys = "") {
    folder.write("map", content);
    const ParticleRig rig("[[applied_field]]\nfile = 'map'\n" + keys, Backend::cpu, folder / "case.toml");
    warnings = rig.log.warnings();
    return sample(rig.fields, {point})[0];
  }

  std::string refusal(const std::string& content, const std::string& keys = "") {
    return input_error_of([&] { at({}, content, keys); });
  }

  ScratchFolder folder;
  std::vector<std::string> warnings;
};

/// The unit cube's corners, in mm, with the field (1 + x, 2 + y, 3 + z).
std::string cube_rows(const std::string& separator, const std::string& ending = "\n") {
  std::string rows;
  for (const int i : {5, 0, 3, 6, 1, 7, 2, 4}) {
    rows += fmt::format("{}", fmt::join(std::array{i & 1, i >> 1 & 1, i >> 2, 1 + (i & 1), 2 + (i >> 1 & 1),
                                                   3 + (i >> 2)},
                                        separator)) +
            ending;
  }
  return rows;
}

TEST_F(Maps, InRAndZHaveOneCubicInterpolantInBothKernels) {
  std::string rows = "r_m,z_m,Br_T,Bphi_T,Bz_T\n";
  for (int i = 0; i < 20 * 30; ++i) {
    const double r = 0.05 * (i % 20), z = 0.05 * std::floor(i / 20.0) - 0.5;
    rows +=
        fmt::format("{},{},{},{},{}\n", r, z, r * std::sin(z), 0.1 * r * z, 2 * std::cos(z) * std::cos(r));
  }
  folder.write("map", rows);
  const ParticleRig rig(in_double + "applied_field = [{ file = 'map', interpolation = 'cubic' }]",
                        Backend::cpu, folder / "case.toml");
  auto fast = std::get<CubicSolenoidField<double>>(rig.on_device.view());
  const DeviceFields others(rig.fields, true, *rig.device, false);
  auto general = std::get<GeneralField<double>>(others.view());
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(-1, 1);
  for (int i = 0; i < 1000; ++i) {
    const Point at{any(random), any(random), any(random)};
    EXPECT_LT(norm(fast(at, 0).B - general(at, 0).B), 1e-13);
  }
}

TEST_F(Maps, OfEveryFormatGiveTheSameField) {
  const std::string units = "coordinate_unit = 'mm'\nfield_unit = 'T'\n";
  const std::string names = "columns = ['x', 'y', 'z', 'Bx', 'By', 'Bz']\n";
  for (const auto& [content, keys] : std::vector<std::pair<std::string, std::string>>{
           {"# counts 9 9 9\n" + cube_rows("\t", "\r\n\r\n"), units + names},
           {"\n 7 7 7\n" + cube_rows("  "), units + names},
           {"2 2 2 2\n 1 X\n 2 Y\n 3 Z\n 4 BX [FLUXU]\n 5 RBY\n 6 BZ\n 0 [MM]\n" + cube_rows(" "),
            "field_unit = 'T'"},
           {"% Model: a\n% Length unit: mm\n% x y z mf.Bx (T) mf.By (T) mf.Bz (T)\n" + cube_rows("   "), ""},
           {"* comment\nparam normB=0.5\ngrid X0=0 nX=2 nY=2 nZ=2 dX=1 dY=1 dZ=1\ndata\n" + cube_rows(","),
            "scale = 2"},
           {"\xef\xbb\xbfx_mm;y_mm;z_mm;Bx_T;By_T;Bz_T\n" + cube_rows(";"), ""}}) {
    EXPECT_LT(norm(at({2e-4, 5e-4, 1e-3}, content, keys).B - Point{1.2, 2.5, 4}), 1e-14) << content;
    EXPECT_THAT(warnings, testing::IsEmpty());
    EXPECT_EQ(norm(at({2e-4, 5e-4, 1.001e-3}, content, keys).B), 0);
  }
}

TEST_F(Maps, AreMirroredTurnedAndMoved) {
  const std::string csv = "x_m,y_m,z_m,Ex_V_per_m,Ey_V_per_m,Ez_V_per_m\n" + cube_rows(",");
  EXPECT_LT(
      norm(at({-1, -1, 0.5}, csv, "mirror = {x = 'parallel', y = 'perpendicular'}").E - Point{2, 3, -3.5}),
      1e-14);
  EXPECT_LT(
      norm(at({4.5, 0.2, 0.1}, csv, "rotation = {axis = [0, 0, 2], angle = '90 deg'}\noffset = [5, 0, 0]").E -
           Point{-2.5, 1.2, 3.1}),
      1e-14);
  const std::string g4 = "grid nX=2 nY=2 nZ=2 dX=1 dY=1 dZ=1\nextendX flip=By,Bz\ndata\n" + cube_rows(" ");
  EXPECT_LT(norm(at({-1e-3, 0, 0}, g4).B - Point{2, -2, -3}), 1e-14);
}

TEST_F(Maps, ThatAreFlatTurnAboutZOrStayTheSame) {
  const std::string rows = "x_m,z_m,Bx_T,Bz_T\n1,0,2,5\n1,1,2,5\n2,0,4,6\n2,1,4,6\n";
  EXPECT_LT(norm(at({0.3, -0.4, 0.5}, rows, "symmetry = 'cylindrical'").B - Point{0.6, -0.8, 5}), 1e-14);
  EXPECT_LT(norm(at({1.5, -40, 0.5}, rows, "symmetry = 'planar'").B - Point{3, 0, 5.5}), 1e-14);
  EXPECT_THAT(refusal(rows), HasSubstr("does not say how it fills space"));

  const std::string sf7 =
      "Poisson Superfish\nZ and R increments: 1 1\nZ R Ez Er H\n(cm) (cm) (MV/m) (MV/m) (A/m)\n0 0 1 9 0\n1 "
      "0 1 9 0\n0 1 1 0 4\n1 1 1 0 4\n7 7\n";
  EXPECT_THAT(refusal(sf7), HasSubstr("RF mode"));
  const EB<double> mode = at({0.005, 0, 0}, sf7, "frequency = 1e9\nphase = '30 deg'");
  EXPECT_LT(norm(mode.E - Point{0, 0, 1e6 * std::sqrt(0.75)}), 1e-8);
  EXPECT_LT(norm(mode.B - Point{0, -si::mu0, 0}), 1e-20);
}

TEST_F(Maps, AreExactForCubicsOnUnevenNodes) {
  const auto field = [](const Point& p) {
    return Point{p.x * p.x * p.x - p.y * p.z, p.x * p.y * p.y * p.z * p.z * p.z, 1};
  };
  std::string rows = "x_m,y_m,z_m,Bx_T,By_T,Bz_T\n";
  for (int i = 0; i < 125; ++i) {
    const Point p = convert<double>(Vec3<int>{i % 5 * (i % 5), i / 5 % 5, -(i / 25)});
    rows += fmt::format("{},{},{},{},{},1\n", p.x, p.y, p.z, field(p).x, field(p).y);
  }
  for (const Point& p : {Point{0.1, 0.2, -3.9}, Point{5, 2.5, -1.5}, Point{16, 4, 0}}) {
    EXPECT_LT(norm(at(p, rows, "interpolation = 'cubic'").B - field(p)), 1e-10);
  }
}

TEST_F(Maps, NeverDropAFactorOrAComponentSilently) {
  const std::string grid = "  grid\tnX=2 nY=2 nZ=2 dX=1 dY=1 dZ=1\ndata\n" + cube_rows(" ");
  EXPECT_EQ(at({}, "param normB = 2.5D0  # was normB=7\n" + grid).B.x, 2.5);
  EXPECT_THAT(refusal("param normB=2.5x\n" + grid), HasSubstr("map:1: normB needs a number"));
  EXPECT_THAT(refusal("x_m,y_m,z_m,Bx_T,By_T,Bq_T\n" + cube_rows(",")), HasSubstr("no column for Bz"));
  EXPECT_THAT(refusal("x_m,y_m,z_m,Hx [A/m],Hy [A/m],Hz [A/m]\n" + cube_rows(","),
                      "columns = ['x', 'y', 'z', 'Bx', 'By', 'Bz']\nfield_unit = 'T'"),
              HasSubstr("another kind of unit"));
  EXPECT_THAT(refusal("x_m,y_m,z_m,Br_T,Bphi_T,Bz_T\n" + cube_rows(",")),
              HasSubstr("only a cylindrical map"));
  EXPECT_THAT(refusal("x_m,y_m,z_m,Bx_T,By_T,Bz_T\n0,0,0,N/A,0,0\n"), HasSubstr("map:2: \"N/A\""));
  EXPECT_THAT(refusal("Poisson Superfish\nR and Z increments: 1 1\nR Z Er Ez\n(cm) (cm) (V/cm) (V/cm)\n0 0 1 "
                      "1\n1 0 1 1\n"),
              HasSubstr("ends after 2 of its 4 rows"));
}

TEST_F(Maps, SayWhatIsWrong) {
  const std::string header = "x_m,y_m,z_m,Bx_T,By_T,Bz_T\n";
  EXPECT_THAT(refusal(header + cube_rows(",") + "0,0,0,9,9,9\n"),
              HasSubstr("map:10: line 3 gives another field"));
  EXPECT_THAT(refusal(header + cube_rows(",") + "0,0,0,9,9\n"), HasSubstr("map:10: the row has 5 values"));
  EXPECT_THAT(refusal(header + cube_rows(",") + "0,0,2,9,x,9\n"),
              HasSubstr("map:10: \"x\" is no finite number"));
  EXPECT_THAT(refusal(cube_rows(" ")), HasSubstr("which of its 6 columns"));
  EXPECT_THAT(refusal("x,y,z,Bx,By,Bz\n" + cube_rows(","), "field_unit = 'T'"), HasSubstr("coordinate_unit"));
  EXPECT_THAT(refusal(header + cube_rows(","), "field_unit = 'G'"), HasSubstr("Leave that key out"));
  EXPECT_EQ(at({1, 1, 1}, header + cube_rows(",") + "0,0,2,NaN,0,0\n1,1,2,1,1,1\n").B.z, 4);
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("3 nodes are missing")));
}

TEST(PublicMaps, GiveTheirCheckValuesAlsoWhenShuffled) {
  if (!public_data()) GTEST_SKIP() << "CURLEW_TEST_DATA is not set";
  struct Check {
    std::string file;
    std::vector<double> at, values;
    std::int64_t missing;
  };
  for (const Check& check : std::vector<Check>{
           {"solenoid_1500", {20, 0, 150}, {-0.14529, 2.0671e-6, -2.2778}, 0},
           {"PurgMag3D.TABLE", {-0.01, -0.05, 0.02}, {0.098615, -0.012838, 0.024399}, 0},
           {"ElectricFieldFC-600V.TABLE", {12.6, 0.9, -0.9}, {6888.18, -45892.5, -9114.46}, 2},
           {"VerticalLinearGradientField2D.tab", {40, 30}, {0, 3000}, 0},
           {"comsolField.txt", {1.0 / 3, 1, 2.0 / 3}, {-8.97337e-5, -2.67508e-4, -1.77447e-4}, 1584},
           {"feldqsk.dat", {-50, 30, 100}, {-0.0170149, 0.0280646, -0.00110404}, 0},
           {"IonSource_OUTSF7.TXT", {0.15, 1.5}, {-741.8047, -3456.103}, 0},
           {"SWIFEL_OUTSF7.TXT", {50, 3}, {32.1546, 3.779676, 4678.957}, 0},
           {"mfield.4col.dat", {50, 100}, {0.1421, 2.8709}, 0}}) {
    const std::string content = content_of(*public_data() / "maps" / check.file);
    std::vector<std::string> lines;
    std::istringstream stream(content);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    const std::vector<std::int64_t> rows = parse_map(content, check.file).value().lines;
    std::shuffle(lines.begin() + rows.front() - 1, lines.begin() + rows.back(), std::mt19937(1));
    for (const std::string& text : {content, fmt::format("{}", fmt::join(lines, "\n"))}) {
      Log log;
      const MapSurvey map = survey(parse_map(text, check.file).value(), {check.at}, log);
      EXPECT_EQ(map.missing_nodes, check.missing) << check.file;
      for (std::size_t i = 0; i < check.values.size(); ++i) {
        EXPECT_NEAR(map.samples[0].values.at(i), check.values[i], 5e-6 * std::abs(check.values[i]))
            << check.file;
      }
    }
  }
}

}  // namespace
}  // namespace curlew::test
