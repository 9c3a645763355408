// Ports that take turns: which are driven, what the other monitors see, and an array's combined pattern.
#include "core/constants.hpp"
#include "support/guides.hpp"
#include "support/port_array.hpp"
#include "support/rig.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

using Turns = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Turns);

std::vector<Complex> complex_column(Columns table, const std::string& name, const std::string& unit = "") {
  std::vector<Complex> values;
  const std::vector<double>& imaginary = table.at(name + "_imag" + unit);
  const std::vector<double>& reals = table.at(name + "_real" + unit);
  values.reserve(reals.size());
  for (std::size_t row = 0; const double real : reals) {
    values.emplace_back(real, imaginary.at(row++));
  }
  return values;
}

double difference(const std::vector<Complex>& a, const std::vector<Complex>& b) {
  const auto parts = [](const std::vector<Complex>& values) {
    std::vector<double> all;
    for (const Complex value : values) all.insert(all.end(), {value.real(), value.imag()});
    return all;
  };
  return a.size() == b.size() && !a.empty() ? relative_difference(parts(a), parts(b)) : INFINITY;
}

TEST_P(Turns, OfSomePortsGiveTheirColumnsOfS) {
  const Outcome all(plugged_guide(), plug_case, GetParam(), {"material[2].permittivity=1.2"});
  const Outcome one(plugged_guide(), plug_case, GetParam(),
                    {"material[2].permittivity=1.2", "monitor[0].drive=[2]"});
  const Network whole = all.network("plug.s2p");
  Columns table = one.table("plug");
  EXPECT_LT(difference(complex_column(table, "S12"), whole.s12), 2e-3);
  EXPECT_LT(difference(complex_column(table, "S22"), whole.s22), 4e-3);
  EXPECT_FALSE(table.contains("S11_real") || table.contains("Z1_input_real_ohm") ||
               fs::exists(one.file("plug.s2p")));
  EXPECT_LT(one.summary("/results/plug/passivity"), 2e-3);

  const Outcome reversed(plugged_guide(), plug_case, GetParam(),
                         {"material[2].permittivity=1.2", "monitor[0].drive=[2, 1]"});
  EXPECT_LT(difference(reversed.network("plug.s2p").s11, whole.s11), 1e-5);
  EXPECT_LT(difference(reversed.network("plug.s2p").s21, whole.s21), 1e-5);
}

TEST_P(Turns, GiveEachElementsPatternAndTheirSum) {
  const Outcome run(port_array(), port_array_case, GetParam(), {"solver.batch=2"});
  const std::vector<Complex> weights{1, std::polar(2.0, two_pi / 4), std::polar(0.5, -two_pi / 9)};
  std::vector<Complex> sum(run.table("beam")["theta_deg"].size());
  for (auto weight = weights.begin(); const char* name : {"element", "element_port2", "element_port3"}) {
    const std::vector<Complex> own = complex_column(run.table(name), "Ephi", "_V");
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += *weight * own.at(i);
    EXPECT_THAT(content_of(run.file("report.html")), HasSubstr(name));
    ++weight;
  }
  EXPECT_LT(difference(complex_column(run.table("beam"), "Ephi", "_V"), sum), 1e-9);
}

TEST_P(Turns, CombineToTheGainOfPortsThatAreDrivenTogether) {
  // Each run takes out its own mean of the scheme's damping, which is not linear in the drive. A medium
  // outside the monitor's surface keeps both from doing so.
  const std::string stray = "material[2]={regions = 4, permittivity = 2}";
  const Outcome combined(
      port_array(), port_array_case, GetParam(),
      {stray, "monitor[0].drive=[3, 2]", "monitor[2].amplitudes=[1, 2]", "monitor[2].phases=[0, 0]"});
  const Outcome together(
      port_array(), port_array_case, GetParam(),
      {stray,
       "source=[{type = 'port', port = 3, band = [1e7, 4e7]}, {type = 'port', port = 2, power = 4, band = "
       "[1e7, 4e7]}]",
       "monitor=[{type = 'far_field', name = 'beam', surface = 14, frequencies = [2e7], step = '15 deg'}]"});
  Columns beam = combined.table("beam");
  for (const char* column : {"gain", "realised_gain"}) {
    EXPECT_LT(relative_difference(together.table("beam").at(column), beam.at(column)), 2e-3) << column;
  }

  // The directivity averages to 1 over the sphere. The directions along the ground count half.
  constexpr double step = two_pi / 24;
  double mean = 0;
  for (std::size_t i = 0; i < beam["directivity"].size(); ++i) {
    const double share = beam["phi_deg"][i] == 0 || beam["phi_deg"][i] == 180 ? 0.5 : 1;
    mean += share * beam["directivity"][i] * std::sin(beam["theta_deg"][i] * two_pi / 360) * step * step /
            (2 * two_pi);
  }
  EXPECT_NEAR(mean, 1, 0.01);
}

TEST(TurnKeys, WhatCannotWorkIsRefused) {
  const auto refusal = [](const std::string& change) {
    return refusal_of(port_array(), port_array_case, {change});
  };
  EXPECT_THAT(refusal("monitor[0].drive=[]"), HasSubstr("the list is empty"));
  EXPECT_THAT(refusal("monitor[0].drive=[1, 4]"), HasSubstr("drive"));
  EXPECT_THAT(refusal("monitor[0].drive=[2, 2, 1]"), HasSubstr("listed twice"));
  EXPECT_THAT(refusal("monitor[0].drive=[1, 2]"), HasSubstr("one for each driven port"));
  EXPECT_THAT(refusal("monitor[2].amplitudes=[0, 0, 0]"), HasSubstr("nothing radiates"));
  EXPECT_THAT(refusal("monitor[2].phases=[0, 90, 180]"), HasSubstr("radians"));
  EXPECT_THAT(refusal("monitor[2].name=element_port3"), HasSubstr("would collide"));
  EXPECT_THAT(refusal("solver.batch=0"), HasSubstr("batch"));
}

}  // namespace
}  // namespace curlew::test
