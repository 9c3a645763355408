// Radiated power, patterns and input impedance, against those of dipoles.
#include <fmt/format.h>

#include "core/constants.hpp"
#include "signal/band_filter.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::IsEmpty;

/// Of 1 A m, at a height in metres, for k from `least` to `most`.
std::string dipole(const std::string& direction, double height, double least, double most) {
  return fmt::format(R"(
    material = [{{ regions = ["sphere", "air"] }}, {{ regions = "absorber", pml = true }}]
    source = [{{ type = "dipole", position = [0.03, 0.02, {}], direction = {}, band = [{}, {}] }}]
    monitor = [{{ type = "power", surface = "huygens", frequencies = 21 }},
               {{ type = "far_field", surface = "huygens", frequencies = 3 }}])",
                     height, direction, least * si::c0 / two_pi, most * si::c0 / two_pi);
}

/// `share` is that of the power in free space, at a wave number.
double power_error(const Outcome& run, const std::function<double(double)>& share) {
  Columns power = run.table("power");
  EXPECT_EQ(power["power_W"].size(), 21);
  Worst error;
  for (std::size_t i = 0; i < power["power_W"].size(); ++i) {
    const double k = two_pi * power["frequency_Hz"][i] / si::c0;
    error.note(power["power_W"][i] / (share(k) * si::z0 * k * k / (12 * pi)) - 1);
  }
  return error.shown_as("power");
}

// Over a ground plane, with x twice the height times k.
double upright_share(double x) { return 1 + 3 * (std::sin(x) / x - std::cos(x)) / (x * x); }
double lying_share(double x) {
  return 1 - 1.5 * (std::sin(x) / x + (std::cos(x) - std::sin(x) / x) / (x * x));
}

using Antenna = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(Antenna);

TEST_P(Antenna, ADipoleOverGroundRadiatesWithItsImage) {
  const Outcome run("coarse_half", dipole("[0, 0, 1]", 0.4, 0.7, 1.5), GetParam());
  EXPECT_LT(power_error(run, [](double k) { return upright_share(0.8 * k); }), 0.005);
  EXPECT_NEAR(run.summary("/results/far_field/directivity/0"), 6 / upright_share(0.8 * 0.7), 0.05);
  EXPECT_EQ(run.summary("/results/far_field/peak_theta_deg/0"), 90);
}

TEST_P(Antenna, ASineGivesWhatAPulseGives) {
  const Outcome run(
      "coarse_half", dipole("[1, 0, 0]", 0.4, 0.7, 1.5), GetParam(),
      {R"(source=[{type = "dipole", position = [0, 0, 0.4], direction = [1, 0, 0], frequency = "70 MHz", ramp = "20 ns"}])",
       R"(monitor=[{type = "power", surface = "huygens"}])", "solver.end_time=130e-9"});
  const double k = two_pi * 70e6 / si::c0;
  EXPECT_NEAR(run.table("power")["power_W"].at(0) / (lying_share(0.8 * k) * si::z0 * k * k / (12 * pi)), 1,
              0.02);
}

constexpr const char* wire = R"(
  length_unit = "mm"
  material = [{ regions = "air" }, { regions = "absorber", pml = true }]
  port = [{ type = "lumped", surface = "feed", resistance = 72 }]
  monitor = [{ type = "s_parameters", name = "wire", band = ["0.6 GHz", "1.4 GHz"], frequencies = 801 },
             { type = "far_field", surface = "huygens", frequencies = ["0.986 GHz"] }])";

/// The row in which the reactance first rises through zero.
std::size_t resonance_in(Columns& impedances) {
  const std::vector<double>& reactance = impedances["Z1_input_imag_ohm"];
  return std::find_if(reactance.begin(), reactance.end(), [](double ohms) { return ohms > 0; }) -
         reactance.begin();
}

TEST_P(Antenna, AWideWireRadiatesWhatItsPortSupplies) {
  const Outcome run("coarse_wire", wire, GetParam(), {"solver.order=2"});
  EXPECT_NEAR(run.summary("/results/far_field/directivity_dBi/0"), 2.15, 0.3);
  EXPECT_NEAR(run.summary("/results/far_field/radiation_efficiency/0"), 1, 0.03);
  const Complex reflection = run.network("wire.s1p").s11.at(386);  // at the pattern's frequency
  EXPECT_NEAR(run.summary("/results/far_field/realised_gain/0") / run.summary("/results/far_field/gain/0"),
              1 - std::norm(reflection), 1e-3);
}

using LongAntenna = WithModels<OnGpu>;

TEST_F(LongAntenna, ADipoleInFreeSpace) {
  const Outcome run("sphere", dipole("[1, 2, 2]", 0.1, 0.5, 3), Backend::cuda, {"solver.order=4"});
  EXPECT_THAT(run.warnings(), testing::Each(testing::HasSubstr(R"(interior surface "skin")")));
  EXPECT_LT(power_error(run, [](double /*k*/) { return 1; }), 0.005);
  Worst error;
  for (int i = 0; i < 3; ++i) {
    error.note(run.summary(fmt::format("/results/far_field/directivity/{}", i)) / 1.5 - 1);
  }
  EXPECT_LT(error.shown_as("directivity"), 0.005);
}

TEST_F(LongAntenna, DipolesOverGround) {
  for (const double height : {0.25, 0.55}) {
    const Outcome upright("half_sphere", dipole("[0, 0, 1]", height, 1, 3), Backend::cuda,
                          {"solver.order=4"});
    EXPECT_LT(power_error(upright, [&](double k) { return upright_share(2 * height * k); }), 0.005);
    const Outcome lying("half_sphere", dipole("[1, 1, 0]", height, 1, 3), Backend::cuda, {"solver.order=4"});
    EXPECT_LT(power_error(lying, [&](double k) { return lying_share(2 * height * k); }), 0.005);
  }
}

TEST_F(LongAntenna, AHalfWaveWire) {
  const Outcome run("wire", wire, Backend::cuda, {"solver.order=2"});
  EXPECT_THAT(run.warnings(), IsEmpty());
  Columns impedances = run.table("wire");
  const std::size_t row = resonance_in(impedances);
  const double ohms = impedances["Z1_input_real_ohm"].at(row);
  const double gain = 10 * std::log10(run.summary("/results/far_field/gain/0"));
  fmt::print("{:.1f} ohm at {:.4g} Hz; {:.3f} dBi\n", ohms, impedances["frequency_Hz"][row], gain);
  EXPECT_NEAR(ohms, 72, 5);
  EXPECT_NEAR(gain, 2.15, 0.1);
  EXPECT_NEAR(run.summary("/results/far_field/directivity_dBi/0"), 2.15, 0.1);
}

}  // namespace
}  // namespace curlew::test
