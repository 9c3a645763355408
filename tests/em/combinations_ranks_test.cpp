// Every medium with every wall, source and shape: on each backend and pipeline, and on 1 and 5 ranks.
#include <fmt/format.h>

#include "dg/operator/capabilities.hpp"
#include "mesh/topology/bend.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

// The first of each list is the plain choice.
constexpr std::array media{
    "permittivity = 2",
    "permittivity = 2, conductivity = 0.02",
    "permittivity = 2, poles = [{type = 'drude', plasma_frequency = 5e8, damping = 1e8}]",
    "permittivity = 2, poles = [{type = 'lorentz', strength = 2, frequency = 4e8, damping = 1e8}]",
    "permittivity = 2, poles = [{type = 'debye', strength = 2, relaxation_time = 1e-9}]",
    "permittivity = [[3, 1, 0], [1, 2, 0.5], [0, 0.5, 2]], permeability = [1, 2, 1.5]",
    "permittivity = [[3, 1, 0], [1, 2, 0.5], [0, 0.5, 2]], permeability = [1, 2, 1.5], conductivity = 0.01, "
    "poles = ["
    "{type = 'lorentz', strength = 1, frequency = 4e8}, {type = 'drude', plasma_frequency = 3e8}]"};
constexpr std::array walls{
    "",
    "{surfaces = ['xmin', 'ymax'], type = 'pmc'}",
    "{surfaces = ['xmin', 'ymax'], type = 'absorbing'}",
    "{surfaces = ['xmin', 'ymax'], type = 'impedance', conductivity = 30}",
    "{surfaces = ['xmin', 'xmax'], type = 'periodic'}, {surfaces = ['ymin', 'ymax'], type = 'periodic'}",
    "{surfaces = 7, type = 'pec'}",
    "{surfaces = 7, type = 'pmc'}",
    "{surfaces = 7, type = 'impedance', conductivity = 30}, {surfaces = ['zmin', 'zmax'], type = "
    "'periodic'}"};
// The middle of the box is a vertex, and bending leaves it there.
constexpr std::array sources{
    "",
    "{type = 'dipole', position = [0.5, 0.5, 0.5], direction = [1, 2, 3], amplitude = 1e-4, band = [0, 9e9]}",
    "{type = 'current', regions = 1, density = ['y/20', 0.1, 'x*z/20'], frequency = 1e9, ramp = 1e-10}",
    "{type = 'dipole', position = [0.5, 0.5, 0.5], direction = [0, 1, 0], amplitude = 1e-4, waveform = "
    "'cos(1e10*t)'}"};

struct Combination {
  std::size_t medium, wall, source;
  bool is_curved;

  std::string text() const {
    return fmt::format("material = [{{regions = 1, {}}}, {{regions = 2}}]\nboundary = [{}]\nsource = [{}]\n",
                       media[medium], walls[wall], sources[source]);
  }
};

/// Curved above z = 1/2 if at all, with a sheet, surface 7, at x = 1/4.
Mesh box_for(bool is_curved) {
  const TestBox box{.cells = {4, 2, 2},
                    .region = [](const Point& at) { return at.x + at.z < 1.2 ? 1 : 2; },
                    .sheet_at_x = 0.25};
  return bent(box(), 2, [&](const Point& at) {
    const double height = is_curved ? std::max(0.0, at.z - 0.5) * (1 - at.z) : 0;
    return at + height * Point{0.4, 0.3 * std::cos(two_pi * at.x), 0.3};
  });
}

/// Only the root's are whole.
std::vector<double> outcome_of(const Combination& combination, int count, const Scheme& scheme,
                               Backend backend) {
  const Communicator world = Communicator::world();
  const Communicator group = world.split(world.rank() < count ? 0 : 1);
  if (world.rank() >= count) return {};
  Rig rig(problem_on([&] { return box_for(combination.is_curved); }, combination.text()), scheme, backend,
          group);
  rig.start_from_noise();
  rig.run_to(6e-10);
  return rig.all_values();
}

constexpr Scheme reference_scheme{2, Precision::float64, PipelineKind::fused};

/// Each choice must leave its mark, or agreement would prove nothing.
void expect_every_choice_to_count(const Combination& all, const std::vector<double>& reference) {
  const auto [medium, wall, source, is_curved] = all;
  for (const Combination& without :
       {Combination{medium == 6 ? 5U : 0U, wall, source, is_curved},
        Combination{medium, wall == 7 ? 5U : 0U, source, is_curved}, Combination{medium, wall, 0, is_curved},
        Combination{medium, wall, source, false}}) {
    if (without.text() == all.text() && without.is_curved == is_curved) continue;
    const std::vector<double> other = outcome_of(without, 1, reference_scheme, Backend::cpu);
    if (Communicator::world().is_root()) {
      EXPECT_GT(relative_difference(other, reference), 1e-3) << "against " << without.text();
    }
  }
}

using Combinations = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Combinations);

TEST_P(Combinations, AllAgree) {
  std::array<Worst, 2> worst{};
  for (std::size_t medium = 0; medium < media.size(); ++medium) {
    for (std::size_t wall = 0; wall < walls.size(); ++wall) {
      // Sources and shapes take turns, so that each meets every medium, every wall and each other.
      const Combination combination{medium, wall, 1 + (medium + wall) % 3, (medium + wall) % 2 == 1};
      SCOPED_TRACE(combination.text() + (combination.is_curved ? "curved" : "straight"));
      const std::vector<double> reference = outcome_of(combination, 1, reference_scheme, Backend::cpu);
      if (GetParam() == Backend::cpu) expect_every_choice_to_count(combination, reference);
      for (const PipelineKind pipeline : {PipelineKind::fused, PipelineKind::split}) {
        for (const auto& [count, precision] :
             {std::pair{1, Precision::float32}, {1, Precision::float64}, {5, Precision::float64}}) {
          const Scheme scheme{reference_scheme.order, precision, pipeline};
          if (GetParam() == Backend::cuda && pipeline_obstacle(scheme, *open_gpu(0).device)) continue;
          const std::vector<double> values = outcome_of(combination, count, scheme, GetParam());
          if (!Communicator::world().is_root()) continue;
          const double difference = relative_difference(values, reference);
          EXPECT_LT(difference, precision == Precision::float32 ? 5e-6 : 1e-11) << count << " ranks";
          worst[static_cast<int>(precision)].note(difference);
        }
      }
    }
  }
  worst[0].shown_as("largest difference in single");
  worst[1].shown_as("largest difference in double");
}

}  // namespace
}  // namespace curlew::test
