// Each example, copied and run as a user would, against its known answer. Those that want a GPU are in
// simulation/jobs_test.cpp.
#include <numeric>

#include "core/text.hpp"
#include "io/tables/touchstone.hpp"
#include "results/summary_file.hpp"
#include "signal/band_filter.hpp"
#include "support/jobs.hpp"
#include "support/mie.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"
#include "tally/scoring/tally.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

class ExampleRun {
 public:
  /// Its report must have so many figures.
  ExampleRun(const std::string& name, int figures) {
    EXPECT_EQ(run_program(1, {"example", name}, folder_).status, 0);
    run(name, figures);
  }

  void run(const std::string& name, int figures) {
    const ProgramResult result = run_program(
        1, {"run", name + ".toml", "--set", has_gpu() ? "solver.backend=cuda" : "solver.backend=cpu"},
        folder_);
    EXPECT_EQ(result.status, 0) << result.messages;
    out_ = folder_ / (name + ".out");
    EXPECT_EQ(read_summary(out_)["warnings"].dump(), "[]");
    EXPECT_EQ(occurrences(content_of(out_ / "report.html"), "<figure>"), figures);
  }

  const fs::path& out() const { return out_; }
  Columns table(const std::string& name) const { return read_csv(out_ / (name + ".csv")); }
  double summary(const std::string& pointer) const {
    return read_summary(out_).at(Json::json_pointer(pointer));
  }

 private:
  ScratchFolder folder_;
  fs::path out_;
};

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The largest of `error_in` each row of a table, which must have some.
double largest_error(const Columns& table,
                     const std::function<double(const std::map<std::string, double>&)>& error_in) {
  Worst error;
  EXPECT_GT(table.begin()->second.size(), 10);
  for (std::size_t i = 0; i < table.begin()->second.size(); ++i) {
    std::map<std::string, double> row;
    for (const auto& [name, values] : table) row[name] = values[i];
    error.note(error_in(row));
  }
  return error.shown_as("error");
}

TEST(Examples, AreListedAndNeverReplaceAUsersFile) {
  const ScratchFolder folder;
  const std::string list = run_program(1, {"example"}, folder).output;
  EXPECT_THAT(list, testing::StartsWith("box_mode "));
  std::istringstream lines(list);
  for (std::string line; std::getline(lines, line);) {
    EXPECT_EQ(run_program(1, {"example", std::string(split_words(line)[0])}, folder).status, 0);
  }
  for (const fs::path& file : fs::directory_iterator(source_folder() / "examples")) {
    if (!fs::is_regular_file(file)) continue;
    EXPECT_EQ(content_of(folder / file.filename()), content_of(file));
  }

  EXPECT_EQ(run_program(2, {"example", "cavity"}, folder).status, 0);
  fs::remove(folder / "cavity.toml");
  folder.write("cavity_solenoid.csv", "mine");
  EXPECT_EQ(run_program(1, {"example", "cavity"}, folder).status, 2);
  EXPECT_EQ(content_of(folder / "cavity_solenoid.csv"), "mine");
  EXPECT_FALSE(fs::exists(folder / "cavity.toml"));
  EXPECT_THAT(run_program(1, {"example", "plazma"}, folder).messages, HasSubstr(R"(Did you mean "plasma")"));
}

TEST(Examples, BoxMode) {
  EXPECT_LT(largest_error(ExampleRun("box_mode", 4).table("probe"),
                          [](const auto& row) {
                            return row.at("Ez_V_per_m") -
                                   std::sin(0.4 * pi) * std::sin(0.3 * pi) *
                                       std::cos(std::sqrt(2) * pi * si::c0 * row.at("time_s"));
                          }),
            2e-4);
}

using MeshedExamples = WithModels<testing::Test>;

TEST_F(MeshedExamples, Cavity) {
  ExampleRun example("cavity", 5);
  expect_pillbox_mode(example.table("modes"));

  example.run("cavity_beam", 4);
  const double volts = std::sqrt(215.95 * two_pi * 1.303892e9 * 0.25);
  EXPECT_NEAR(example.summary("/results/beam/surfaces/0/current_A"), -0.01, 1e-12);
  EXPECT_NEAR((example.summary("/results/beam/surfaces/0/power_W") / 0.01 - 5e6) / volts, 1, 0.01);
  EXPECT_THAT(content_of(example.out() / "beam_walls.vtp"), HasSubstr("power_W_per_m2"));
}

TEST_F(MeshedExamples, Scattering) {
  EXPECT_LT(largest_error(ExampleRun("scattering", 6).table("cross_sections"),
                          [](const auto& row) {
                            const MieSphere exact(two_pi * row.at("frequency_Hz") / si::c0, 2.25);
                            return row.at("scattering_m2") / pi / exact.scattering() - 1;
                          }),
            0.02);
}

TEST_F(MeshedExamples, Waveguide) {
  const ExampleRun example("waveguide", 12);
  const std::vector<NetworkPoint> points = read_touchstone(example.out() / "window.s2p", 2);
  ASSERT_EQ(points.size(), 113);
  Worst error;
  for (const NetworkPoint& point : points) {
    const auto wave_number = [&](double permittivity) {
      return std::sqrt(permittivity * std::pow(two_pi * point.hertz / si::c0, 2) - std::pow(pi / 15.8e-3, 2));
    };
    const auto [s11, s21] = slab_in_a_line(wave_number(1) / wave_number(3.8), wave_number(3.8) * 5e-3);
    error.note(std::abs(point.scattering[0] - s11));
    error.note(std::abs(point.scattering[2] - s21));
  }
  EXPECT_LT(error.shown_as("S"), 0.005);
}

/// The first pass of an example that wants a GPU.
Outcome first_pass_of(const std::string& example) {
  return {as_in_the_case,
          content_of(source_folder() / "examples" / example),
          has_gpu() ? Backend::cuda : Backend::cpu,
          {"solver.accuracy=0.2"}};
}

TEST_F(MeshedExamples, FilterOnACoarseMesh) {
  const std::vector<NetworkPoint> points =
      read_touchstone(first_pass_of("filter.toml").file("filter.s2p"), 2);
  const auto passing = [](const NetworkPoint& point) { return std::abs(point.scattering[2]); };
  const NetworkPoint notch = std::ranges::min(points, {}, passing);
  EXPECT_LT(passing(notch), 0.05);
  EXPECT_NEAR(notch.hertz / 9.6e9, 1, 0.05);
}

TEST_F(MeshedExamples, SelectiveSurfaceOnACoarseMesh) {
  Columns table = first_pass_of("selective_surface.toml").table("surface");
  std::vector<double> passing(table["frequency_Hz"].size());
  for (std::size_t i = 0; i < passing.size(); ++i) {
    passing[i] = std::hypot(table["S31_real"].at(i), table["S31_imag"].at(i));
  }
  const auto notch = std::ranges::min_element(passing);
  EXPECT_LT(*notch, 0.05);
  EXPECT_NEAR(table["frequency_Hz"].at(notch - passing.begin()) / 19.1e9, 1, 0.05);
}

TEST_F(MeshedExamples, Antenna) {
  const ExampleRun example("antenna", 9);
  EXPECT_NEAR(example.summary("/results/pattern/directivity_dBi/0"), 2.15, 0.1);
  EXPECT_NEAR(example.summary("/results/pattern/radiation_efficiency/0"), 1, 0.02);
}

TEST(Examples, Swimming) {
  // The paraxial ray, in the frame that turns with it: r'' = -(e B / 2 p)² r.
  const auto turning = [](double z) { return 0.07 * si::c0 / 1e7 * std::pow(1 + z * z / 0.01, -1.5); };
  Complex radius = 1, slope(0, -turning(-0.49));
  constexpr double step = 1e-5;
  for (int i = 0; i < 149'000; ++i) {
    const double z = -0.49 + (i + 0.5) * step;
    slope -= (z < 0.5 ? step : 0) * std::pow(turning(z), 2) * radius;
    radius += step * slope;
  }
  Columns beam = ExampleRun("swimming", 3).table("beam");
  std::vector<double> ratios;
  for (std::size_t i = 0; i < beam["x_m"].size(); ++i) {
    ratios.push_back(std::hypot(beam["px_eV"][i], beam["py_eV"][i]) / 5e6 /
                     std::hypot(beam["x_m"][i], beam["y_m"][i]));
  }
  EXPECT_NEAR(mean_of(ratios) / std::abs(slope / radius), 1, 0.02);
}

TEST(Examples, Absorber) {
  // NIST's projected range is 157.6 mm, and the foil and the air are worth 0.9 mm of water.
  EXPECT_NEAR(mean_of(ExampleRun("absorber", 3).table("protons")["z_m"]), 0.1567, 5e-4);
}

TEST(Examples, Fitting) {
  const ExampleRun example("fitting", 3);
  EXPECT_LT(largest_error(example.table("tracks"),
                          [](const auto& row) {
                            return (std::hypot(row.at("px_eV"), row.at("py_eV")) - 5e8) /
                                   row.at("sigma_p_eV");
                          }),
            4);
  std::vector<double> squares = example.table("tracks_residuals")["pull"];
  for (double& pull : squares) pull *= pull;
  EXPECT_NEAR(std::sqrt(mean_of(squares)), 1, 0.07);
}

TEST(Examples, Tally) {
  EXPECT_LT(largest_error(ExampleRun("tally", 4).table("flux"),
                          [](const auto& row) {
                            const double r = std::hypot(row.at("x_m"), row.at("y_m"), row.at("z_m"));
                            return r < 0.04 ? 0
                                            : (1 - 1 / (4 * pi * r * r * row.at("flux_per_m2"))) /
                                                  row.at("relative_error");
                          }),
            6);
}

TEST(Examples, ParticlesInACavity) {
  const double omega = pi * std::sqrt(2) * si::c0 / 0.2;
  const double volts = 2 * 8.55e6 * si::c0 / omega * std::sin(omega * 0.03 / si::c0);
  EXPECT_LT(largest_error(ExampleRun("particles_in_cavity", 5).table("beam_hits"),
                          [&](const auto& row) {
                            return (row.at("kinetic_energy_eV") - 20e6) / volts +
                                   std::cos(omega * (row.at("time_s") - 0.03 / si::c0));
                          }),
            0.005);
}

TEST(Examples, Plasma) {
  constexpr double electron_mass = 9.1093837e-31;
  const double omega = si::elementary_charge * std::sqrt(1e16 / (si::eps0 * electron_mass));
  const double peak = 1e16 * si::elementary_charge * 2e4 / (si::eps0 * omega);
  EXPECT_LT(largest_error(ExampleRun("plasma", 7).table("energy"),
                          [&](const auto& row) {
                            return row.at("field_J") / (si::eps0 * peak * peak * 1e-3 / 2) -
                                   std::pow(std::sin(omega * row.at("time_s")), 2);
                          }),
            0.03);
}

TEST(Examples, Molecules) {
  const double dipole = 1.04 * si::elementary_charge * (1 - 2 * 0.128) * 0.0586e-9;
  const double ratio = dipole * 2e9 / (1.380649e-23 * 300);
  const std::vector<double> all = ExampleRun("molecules", 2).table("water_means")["dipole_z_C_m"];
  EXPECT_NEAR(mean_of({all.begin() + std::ssize(all) / 2, all.end()}) / dipole,
              1 / std::tanh(ratio) - 1 / ratio, 0.02);
}

}  // namespace
}  // namespace curlew::test
