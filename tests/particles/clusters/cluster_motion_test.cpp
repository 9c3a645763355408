#include <random>
#include <sstream>

#include "particles/clusters/bath_noise.hpp"
#include "particles/clusters/cluster_model.hpp"
#include "particles/clusters/cluster_set.hpp"
#include "simulation/case.hpp"
#include "support/cluster_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;
using Method = ClusterSettings::Method;

constexpr double dalton = 1.66053906660e-27;

/// Sites named s0, s1 and so on, each with its mass in u, its charge, and its position in nm.
std::string body(const std::vector<std::array<double, 5>>& sites,
                 const std::vector<std::array<int, 2>>& bonds, const std::string& more_sites = "") {
  std::string text = "length_unit = 'nm'\n[[clusters]]\nangular_velocity = [3e12, -5e12, 4e12]\nsites = [";
  for (int i = 0; const auto& [mass, charge, x, y, z] : sites) {
    text += fmt::format("{{ name = 's{}', mass = '{} u', charge = {}, position = [{}, {}, {}] }}, ", i++,
                        mass, charge, x, y, z);
  }
  text += more_sites + "]\nconstraints = [";
  for (const auto& [a, b] : bonds) text += fmt::format("['s{}', 's{}'], ", a, b);
  return text + "]\n[swim]\ntime_step = '1 fs'\nend_time = '0.3 ps'\n";
}

const std::vector<std::array<double, 5>> water{
    {16, -0.8, 0, 0, 0}, {1, 0.4, 0.076, 0.059, 0}, {1, 0.4, -0.076, 0.059, 0}};
const std::vector<std::array<double, 5>> four{{12, 0.3, 0, 0, 0},
                                              {2, -0.5, 0.1, 0.02, 0.03},
                                              {3, 0.4, -0.04, 0.11, 0.02},
                                              {5, -0.2, -0.03, -0.05, 0.12}};
const std::vector<std::array<double, 5>> methane{{12, -0.4, 0, 0, 0},
                                                 {1, 0.3, 0.06, 0.06, 0.06},
                                                 {1, 0.1, 0.06, -0.06, -0.06},
                                                 {1, 0, -0.06, 0.06, -0.06},
                                                 {1, 0, -0.06, -0.06, 0.06}};
const std::vector<std::array<int, 2>> triangle{{0, 1}, {0, 2}, {1, 2}};
const std::string top = body({four.begin(), four.end() - 1}, triangle);
const std::string in_a_field = "applied_field=[{E=[0, 0, 1e9]}]";

class ClusterMotions : public OnEachBackend {
 protected:
  struct Ending {
    ClusterSettings settings;
    std::vector<SiteRecord> first, last;
    ClusterMeans first_means, last_means;
  };

  static Ending end_of(const std::string& text, const std::vector<std::string>& overrides,
                       std::optional<Method> method = {}) {
    CaseSettings settings = parse_case(text, "case.toml", overrides);
    settings.clusters[0].method = method;
    Log log;
    const AppliedFields fields = load_applied_fields(settings.applied_fields, log);
    const auto device = GetParam() == Backend::cpu ? open_cpu() : open_gpu(0).device;
    const Communicator world = Communicator::world();
    const auto set = make_cluster_set(
        settings.clusters[0], 0, TimeGrid::of_steps(1, settings.swim.end_time),
        {settings.swim, fields, nullptr, settings.solver.precision == Precision::float64, 0, *device, world});
    set->advance(0, true);
    Ending ending{settings.clusters[0], set->records(1), {}, set->means(), {}};
    set->advance(1, true);
    ending.last_means = set->means();
    ending.last = set->records(1);
    return ending;
  }

  fs::path run(const std::string& text, std::vector<std::string> overrides = {}) {
    overrides.push_back(backend_override(GetParam()));
    run_on(1, {folder.write("case.toml", text), folder / "out", overrides});
    return folder / "out";
  }

  static void expect_constraints_to_hold(const Ending& end, double tolerance) {
    Worst speeds;
    for (const SiteRecord& site : end.last) speeds.note(norm(site.velocity));
    const double fastest = speeds.value();
    for (const auto& [a, b] : end.settings.constraints) {
      const Point bond = end.last[a].position - end.last[b].position;
      EXPECT_NEAR(norm(bond) / norm(end.settings.sites[a].position - end.settings.sites[b].position), 1,
                  tolerance);
      EXPECT_NEAR(dot(bond, end.last[a].velocity - end.last[b].velocity) / norm(bond), 0,
                  tolerance * fastest);
    }
  }

  ScratchFolder folder;
};
CURLEW_ON_EACH_BACKEND(ClusterMotions);

TEST_P(ClusterMotions, WaterTurnsIntoTheFieldAsLangevinSays) {
  const std::string half =
      "charge = -0.52, out_of_plane = { of = ['O', 'H1', 'H2'], weights = [0.12801, 0.12801, ";
  for (const std::vector<std::string>& overrides :
       std::vector<std::vector<std::string>>{{},
                                             {"clusters[0].sites[3]={name = 'L1', " + half + "5] } }",
                                              "clusters[0].sites[4]={name = 'L2', " + half + "-5] } }"}}) {
    Columns means = read_csv(run(water_case, overrides) / "water_means.csv");
    const double size = norm(vector_in(means, "dipole_", "_C_m"));
    const double cosine = means["dipole_z_C_m"].back() / size;
    const auto late_mean = [&](const std::string& name) {
      return std::reduce(means[name].end() - 50, means[name].end()) / 50;
    };
    fmt::print("cosine {:.4f} at the end and {:.4f} over the second half, at {:.1f} K\n", cosine,
               late_mean("dipole_z_C_m") / size, late_mean("temperature_K"));
    EXPECT_NEAR(cosine, 0.492, 3 * 0.45 / std::sqrt(2000));
    EXPECT_NEAR(late_mean("temperature_K"), 300, 6);
  }
}

TEST_P(ClusterMotions, ADipoleSwingsWithThePendulumsPeriod) {
  // From a right angle, the period is 4 K(1/2) over the small swing's angular frequency.
  const double period =
      4 * 1.8540746773 / std::sqrt(si::elementary_charge * 1e-10 * 1e9 / (2.0 / 3 * dalton * 1e-20));
  for (const char* stepping : {"time_step='0.1 fs'", "tolerance=1e-6"}) {
    const Ending end = end_of(body({{1, 1, 0.1, 0, 0}, {2, -1, 0, 0, 0}}, {{0, 1}}),
                              {in_a_field, "clusters[0].angular_velocity=[0, 0, 0]",
                               fmt::format("swim={{{}, end_time={}}}", stepping, 2.25 * period)});
    const Point bond = end.last[0].position - end.last[1].position;
    fmt::print("off by {:.1e} rad\n", bond.x / bond.z);
    EXPECT_NEAR(bond.x / 1e-10, 0, 2e-4);
    EXPECT_GT(bond.z, 0);
  }
}

TEST_P(ClusterMotions, AFreeTopKeepsItsEnergyAndAngularMomentum) {
  for (const std::string& text : {top, body(water, triangle)}) {
    for (const bool is_double : {true, false}) {
      const Ending end =
          end_of(text, {"swim.end_time='100 ps'", is_double ? "solver.precision=double" : "seed=0"});
      const auto spin_of = [&](const std::vector<SiteRecord>& sites) {
        Point sum{};
        for (const SiteRecord& site : sites) {
          sum = sum +
                end.settings.sites[site.site].mass * cross(site.position - sites[0].position, site.velocity);
        }
        return sum;
      };
      const double in_energy = end.last_means.kinetic_energy / end.first_means.kinetic_energy - 1;
      const double in_spin = norm(spin_of(end.last) - spin_of(end.first)) / norm(spin_of(end.first));
      fmt::print("energy {:.1e}, angular momentum {:.1e}\n", in_energy, in_spin);
      EXPECT_NEAR(in_energy, 0, is_double ? 2e-5 : 1e-3);
      EXPECT_LT(in_spin, is_double ? 1e-9 : 1e-3);
    }
  }
}

TEST_P(ClusterMotions, ConstraintsHoldAndTheMethodsAgree) {
  std::vector<std::array<double, 5>> long_chain;
  std::vector<std::array<int, 2>> links;
  for (int i = 0; i < 12; ++i) {
    long_chain.push_back({3.0 + i % 3, i % 2 - 0.5, 0.1 * i, 0.06 * (i % 2), 0.01 * (i % 3)});
    if (i > 0) links.push_back({i - 1, i});
  }
  std::vector<std::array<int, 2>> all_pairs;
  for (int i = 0; i < 25; ++i) {
    if (i / 5 < i % 5) all_pairs.push_back({i / 5, i % 5});
  }
  // Each with its degrees of freedom.
  for (const auto& [text, freedom] :
       std::vector<std::pair<std::string, int>>{{body(water, triangle), 6},
                                                {top, 6},
                                                {body(four, {{0, 1}, {0, 2}, {0, 3}}), 9},
                                                {body(methane, {{0, 1}, {0, 2}, {0, 3}, {0, 4}}), 11},
                                                {body(methane, all_pairs), 6},
                                                {body(long_chain, links), 25},
                                                {body(four, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}), 8},
                                                {body(four, {{0, 1}, {0, 2}, {1, 2}, {1, 3}, {2, 3}}), 7}}) {
    SCOPED_TRACE(text);
    const Ending chosen = end_of(text, {in_a_field, "solver.precision=double"});
    EXPECT_EQ(ClusterModel<double>(chosen.settings).degrees_of_freedom, freedom);
    expect_constraints_to_hold(chosen, 1e-11);
    expect_constraints_to_hold(
        end_of(text, {in_a_field, "clusters[0].bath={temperature='300 K', damping_time='0.1 ps'}"}), 1e-6);
    for (const Method method : {Method::shake, Method::ccma}) {
      const Ending other = end_of(text, {in_a_field, "solver.precision=double"}, method);
      for (std::size_t i = 0; i < other.last.size(); ++i) {
        EXPECT_LT(norm(other.last[i].position - chosen.last[i].position), 1e-16);
      }
    }
  }
}

TEST_P(ClusterMotions, AMagneticFieldTurnsAnIonAndDoesNoWork) {
  const double omega = si::elementary_charge * 1e4 / dalton;
  const Ending ion = end_of(body({{1, 1, 0, 0, 0}}, {}),
                            {"applied_field=[{B=[0, 0, 1e4]}]", "clusters[0].velocity=[1000, 0, 0]",
                             "solver.precision=double", fmt::format("swim.end_time={}", two_pi / 2 / omega)});
  EXPECT_LT(norm(ion.last[0].position - Point{0, -2000 / omega, 0}), 1e-6 * 2000 / omega);

  const Ending end = end_of(
      body(water, triangle,
           "{ name = 'v', charge = 1, out_of_plane = { of = ['s0', 's1', 's2'], weights = [0.1, 0.2, 4] } }"),
      {"applied_field=[{B=[2e4, 0, 5e4]}]", "swim.end_time='10 ps'", "solver.precision=double"});
  EXPECT_NEAR(end.last_means.kinetic_energy / end.first_means.kinetic_energy, 1, 1e-4);
}

TEST_P(ClusterMotions, AnIonFollowsAWeakFieldAndOneThatVaries) {
  const std::string ion = body({{18, 1, 0, 0, 0}}, {});
  const double per_mass = si::elementary_charge / (18 * dalton);
  const Ending weak = end_of(
      ion, {"applied_field=[{E=[1e3, 0, 0]}]", "clusters[0].velocity=[500, 0, 0]", "swim.end_time='20 ps'"});
  EXPECT_NEAR((weak.last[0].velocity.x - 500) / (per_mass * 1e3 * 20e-12), 1, 1e-5);

  // It is 0 at the start, and at each row of results.
  Columns end = read_csv(run(ion, {"applied_field=[{E=[0, 0, '1e3 * sin(2e6 * pi * t)']}]",
                                   "swim={tolerance='100 nm', end_time='100 us'}"}) /
                         "clusters.csv");
  EXPECT_NEAR(end["z_m"].at(0) / (per_mass * 1e3 / (two_pi * 1e6) * 1e-4), 1, 0.01);
}

TEST_P(ClusterMotions, MatchOpenMm) {
  const fs::path reference = source_folder() / "tests/particles/clusters/openmm";
  const fs::path out = run(content_of(reference / "case.toml"));
  std::string text = content_of(reference / "expected.csv");
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream rows(text.substr(text.find('\n')));
  std::map<std::string, std::size_t> sites;
  std::string name;
  Worst worst;
  for (Point expected{}; rows >> name >> expected.x >> expected.y >> expected.z;) {
    Columns own = read_csv(out / (name + ".csv"));
    const double miss = norm(1e9 * vector_in(own, "", "_m", sites[name]++) - expected) / 0.1;
    EXPECT_LT(miss, 1e-6) << name;
    worst.note(miss);
  }
  worst.shown_as("largest miss, in bonds");
  EXPECT_EQ(sites.size(), 9U);
}

TEST_P(ClusterMotions, FeelTheSolversFieldAsAnAppliedOne) {
  const std::string pair = body({{1, 1, 0.1, 0, 0}, {2, -0.5, 0, 0, 0}}, {{0, 1}});
  Columns applied =
      read_csv(run(pair, {"applied_field=[{E=[0, 0, 1e9], B=[1e4, 0, 0]}]", "solver.precision=double"}) /
               "clusters.csv");
  Columns live = read_csv(
      run(pair,
          {"mesh.box={min=[-1e4, -1e4, -1e4], max=[1e4, 1e4, 1e4], cells=[2, 2, 2]}",
           "swim={time_step='1 fs'}", "solver={order=1, precision='double', end_time='0.3 ps'}",
           "boundary=[{type='pmc', surfaces=['xmin', 'xmax']}, {type='periodic', surfaces=['ymin', 'ymax']}]",
           "initial={E=[0, 0, 1e9], H=['1e4 / mu0', 0, 0]}"}) /
      "clusters.csv");
  EXPECT_LT(norm(vector_in(live, "", "_m") - vector_in(applied, "", "_m")),
            1e-4 * norm(vector_in(applied, "", "_m")));
}

TEST_P(ClusterMotions, BadInputAndFailuresAreExplained) {
  const auto with_site = [](const std::string& keys) {
    return body(water, triangle, "{ name = 's3', " + keys + " }");
  };
  const std::string middle = "average = { of = ['s0', 's1'], weights = [0.5, 0.5] }";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {body({{1, 0, 0, 0, 0}, {1, 0, 1, 0, 0}, {1, 0, 2, 0, 0}}, triangle), "three sites in a line"},
           {body(water, {{0, 3}}, "{ name = 's3', " + middle + " }"), "is virtual"},
           {with_site("mass = '0 u', position = [1, 0, 0]"), "without mass"},
           {with_site("average = { of = ['s0', 's1'], weights = [0.5, 0.6] }"), "sum to 1.1"},
           {with_site("local_frame = { of = ['s0', 's1', 's2'], origin = [1, 0, 0], x = [-1, 1, 0], y = [1, "
                      "-1, 0], position = [0, 0, 1] }"),
            "span no plane"},
           {body(water, {}, "{ name = '=1', " + middle + " }"), "starts with a letter"}}) {
    const std::string own = text;
    EXPECT_THAT(input_error_of([&] { run(own); }), HasSubstr(message));
  }
  for (const std::string& text : {top, body(water, triangle)}) {
    EXPECT_THAT([&] { run(text, {"swim={time_step='1 ps', end_time='5 ps'}"}); },
                testing::ThrowsMessage<Error>(HasSubstr(R"(cluster 0 of "clusters" failed)")));
  }
}

TEST(VirtualSites, SpreadForcesAsTheEnergysGradientAndKeepForceAndTorque) {
  const std::string text = body(four, {}, R"(
      { name = 'a', average = { of = ['s0', 's1'], weights = [1.2, -0.2] } },
      { name = 'b', average = { of = ['s0', 's1', 's3'], weights = [0.2, 0.3, 0.5] } },
      { name = 'c', out_of_plane = { of = ['s1', 's2', 's3'], weights = [0.3, -0.4, 7] } },
      { name = 'd', local_frame = { of = ['s0', 's1', 's2', 's3'], origin = [0.1, 0.2, 0.3, 0.4], x = [-1, 0.5, 0.2, 0.3], y = [0.2, -1, 1, -0.2], position = [0.03, -0.02, 0.05] } })");
  const ClusterModel<double> model(parse_case(text, "case.toml", {}).clusters[0]);
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  const auto any = [&] { return Point{normal(random), normal(random), normal(random)}; };
  for (int trial = 0; trial < 80; ++trial) {
    const VirtualSite<double>& site = model.virtual_sites.at(trial % 4);
    std::vector<Site<double>> sites(8);
    for (Site<double>& own : sites) own = {.offset = any(), .move = any()};
    const Point force = any();
    const auto moved_by = [&](double time) {
      std::vector<Site<double>> moved = sites;
      for (Site<double>& own : moved) own.offset = own.offset + time * own.move;
      return site.place(model.parents.data(), moved.data());
    };
    double power = 0;
    Point total{};
    Point torque{};
    site.spread(force, model.parents.data(), sites.data(), [&](int parent, const Point& share) {
      power += dot(share, sites[parent].move);
      total = total + share;
      torque = torque + cross(sites[parent].offset, share);
    });
    EXPECT_NEAR(power, dot(force, moved_by(1e-6) - moved_by(-1e-6)) / 2e-6, 1e-7);
    EXPECT_LT(norm(total - force), 1e-12);
    EXPECT_LT(norm(torque - cross(moved_by(0), force)), 1e-12);
  }
}

TEST(BathNoise, HasTheMomentsAndTailsOfANormalAndNoCorrelation) {
  constexpr int count = 1'000'000;
  std::map<std::string, double> means;
  for (int i = 0; i < count; ++i) {
    const auto at = [&](int key, int site, int step) {
      return convert<double>(bath_noise<float>(key, i / 1000 + site, i % 1000 + step));
    };
    const Point own = at(7, 0, 0);
    const double x = own[i % 3];
    const std::array<std::pair<const char*, double>, 8> terms{
        {{"mean", x},
         {"variance", (x * x - 1) / std::sqrt(2)},
         {"skew", x * x * x / std::sqrt(15)},
         {"kurtosis", (x * x * x * x - 3) / std::sqrt(96)},
         {"tail", ((std::abs(x) > 3.5 ? 1 : 0) - 4.653e-4) / std::sqrt(4.653e-4)},
         {"axes", x * own[(i + 1) % 3]},
         {"neighbours", x * at(7, i % 2, 1 - i % 2)[i % 3]},
         {"keys", x * at(8, 0, 0)[i % 3]}}};
    for (const auto& [name, term] : terms) means[name] += term;
  }
  for (const auto& [name, sum] : means) EXPECT_NEAR(sum / std::sqrt(count), 0, 3.5) << name;
}

}  // namespace
}  // namespace curlew::test
