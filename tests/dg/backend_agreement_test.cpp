// Every backend, pipeline and precision against the CPU in double. Noise leaves no wrong entry unseen.
#include <fmt/format.h>
#include <hwy/targets.h>

#include "core/text.hpp"
#include "dg/operator/capabilities.hpp"
#include "mesh/topology/bend.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"

namespace curlew::test {
namespace {

struct Outcome {
  double time_step, energy;
  std::vector<double> values;
};

Outcome three_steps(const Problem& problem, const Scheme& scheme, Backend backend) {
  Rig rig(problem, scheme, backend);
  rig.start_from_noise();
  rig.take_steps(3);
  return {rig.time_step(), rig.energy(), rig.all_values()};
}

void expect_agreement(const Problem& problem, int order, Backend backend) {
  const Outcome reference =
      three_steps(problem, {order, Precision::float64, PipelineKind::fused}, Backend::cpu);
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    // The two integrators of five stages differ only by round-off.
    for (const auto& [pipeline, integrator] : {std::pair{PipelineKind::fused, IntegratorKind::lsrk54},
                                               {PipelineKind::fused, IntegratorKind::linear54},
                                               {PipelineKind::split, IntegratorKind::lsrk54}}) {
      const Scheme scheme{order, precision, pipeline, integrator};
      const std::string label =
          fmt::format("order {} {} {} {}", order, name_of(precision, precision_names),
                      name_of(pipeline, pipeline_names), name_of(integrator, integrator_names));
      if (const auto obstacle =
              backend == Backend::cuda ? pipeline_obstacle(scheme, *open_gpu(0).device) : std::nullopt) {
        fmt::print("{}: left out, as {}\n", label, *obstacle);
        continue;
      }
      const Outcome outcome = three_steps(problem, scheme, backend);
      const double tolerance = precision == Precision::float32 ? 5e-6 : 1e-11;
      const double difference = relative_difference(outcome.values, reference.values);
      fmt::print("{}: {:.1e}\n", label, difference);
      EXPECT_LT(difference, tolerance) << label;
      EXPECT_NEAR(outcome.energy / reference.energy, 1, tolerance) << label;
      EXPECT_EQ(outcome.time_step, reference.time_step) << label;
    }
  }
}

using Agreement = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Agreement);
using LongAgreement = OnGpu;

TEST_P(Agreement, HoldsAtEveryOrder) {
  for (int order = lowest_order; order <= highest_order; ++order) {
    expect_agreement(mixed_problem({3, 3, 1}), order, GetParam());  // the last tile is not full
  }
}

/// Curved where z is above 1/2, and anisotropic in one corner or nowhere.
Problem general_problem(std::array<int, 3> cells, bool is_anisotropic) {
  Problem problem = mixed_problem(cells);
  problem.mesh = [straight = problem.mesh] {
    return bent(straight(), 3, [](const Point& at) {
      return at + std::pow(std::max(0.0, at.z - 0.5), 2) * Point{0.3, 0.2 * at.x, 0.1};
    });
  };
  if (is_anisotropic) {
    problem.materials.back().material.permeability =
        RelativeConstant(Tensor{{7, 1, 0}, {1, 4, 2}, {0, 2, 5}});
  }
  return problem;
}

TEST_P(Agreement, HoldsAtEveryOrderOnGeneralElements) {
  for (int order = lowest_order; order <= highest_order; ++order) {
    expect_agreement(general_problem({3, 3, 2}, order % 2 == 0), order, GetParam());
  }
}

/// A PML with sides, edges and a corner, around two dispersive media and a plain one. Tiles mix them all.
Problem problem_with_terms(int cells, bool is_curved) {
  const auto region = [](const Point& at) {
    return std::max({at.x, at.y, at.z}) > 2.0 / 3 ? (at.z < 1.0 / 3 ? 1 : 2)
           : at.z < 1.0 / 3                       ? 3
           : at.x < 1.0 / 3                       ? 4
                                                  : 5;
  };
  const auto mesh = [=] {
    return bent(TestBox{.cells = {cells, cells, cells}, .region = region}(), 2, [&](const Point& at) {
      const double bulge =
          std::sin(1.5 * two_pi * at.x) * std::sin(1.5 * two_pi * at.y) * std::sin(1.5 * two_pi * at.z);
      return is_curved && at.y > 1.0 / 3 ? at + bulge * Point{0.01, 0.006, -0.004} : at;
    });
  };
  return problem_on(mesh, R"(material = [
    { regions = 1, pml = true, conductivity = 0.01, poles = [{ type = "debye", strength = 2, relaxation_time = 1e-9 }] },
    { regions = 2, pml = true },
    { regions = 3, conductivity = 0.01, poles = [{ type = "debye", strength = 2, relaxation_time = 1e-9 }] },
    { regions = 4, permittivity = [2, 3, 4], poles = [{ type = "lorentz", strength = 1, frequency = 4e8 }, { type = "drude", plasma_frequency = 3e8 }] },
    { regions = 5 }])");
}

TEST_P(Agreement, HoldsAtEveryOrderWithPmlAndPoles) {
  // The CPU has one path for all orders.
  const int last = GetParam() == Backend::cuda ? highest_order : 4;
  for (int order = lowest_order; order <= last; ++order) {
    expect_agreement(problem_with_terms(3, order % 2 == 1), order, GetParam());
  }
}

// Products in half precision must scale each element's fields into their short range.
TEST_P(Agreement, HoldsForTinyAndHugeFieldsWithSteepFlanks) {
  for (const double height : {1e-20, 1e20}) {
    const auto values = [&](Precision precision, Backend backend) {
      Rig rig(mixed_problem({3, 3, 1}), {7, precision, PipelineKind::fused}, backend);
      rig.start_from([&](const Point& at, double /*time*/) {
        return EH<double>{{0, 0, at.x < 0.7 ? height * std::exp(-40 * dot(at, at)) : 0}, {}};
      });
      rig.take_steps(3);
      return rig.all_values();
    };
    EXPECT_LT(
        relative_difference(values(Precision::float32, GetParam()), values(Precision::float64, Backend::cpu)),
        5e-6)
        << height;
  }
}

TEST(InstructionSets, AllAgree) {
  const Problem problem = general_problem({3, 3, 2}, true);
  for (const int order : {1, 2, 4}) {
    const Outcome reference =
        three_steps(problem, {order, Precision::float64, PipelineKind::fused}, Backend::cpu);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(cpu_instruction_set(), hwy::TargetName(target));
      for (const auto& [precision, tolerance] :
           {std::pair{Precision::float32, 5e-6}, {Precision::float64, 1e-11}}) {
        const Outcome outcome = three_steps(problem, {order, precision, PipelineKind::fused}, Backend::cpu);
        EXPECT_LT(relative_difference(outcome.values, reference.values), tolerance)
            << hwy::TargetName(target) << " at order " << order;
      }
      hwy::SetSupportedTargetsForTest(0);
    }
  }
}

// One thread's fields are 10 MB, so the fused kernel stores them past the caches.
TEST(LargeFields, AgreeInBothPipelinesOnTheCpu) {
  const auto values = [](PipelineKind pipeline) {
    return three_steps(mixed_problem({10, 10, 10}), {4, Precision::float64, pipeline}, Backend::cpu).values;
  };
  EXPECT_LT(relative_difference(values(PipelineKind::fused), values(PipelineKind::split)), 1e-11);
}

TEST_F(LongAgreement, HoldsWhenEachWarpTakesManyGeneralTiles) {
  for (int order = lowest_order; order <= highest_order; ++order) {
    const int cells = order <= 2 ? 22 : order <= 5 ? 16 : 10;
    expect_agreement(general_problem({cells, cells, cells}, order % 2 == 1), order, Backend::cuda);
  }
}

TEST_F(LongAgreement, HoldsWhenEachWarpTakesManyTiles) {
  for (int order = lowest_order; order <= highest_order; ++order) {
    const int cells = order <= 2 ? 21 : order <= 5 ? 15 : 11;
    expect_agreement(mixed_problem({cells, cells, cells}), order, Backend::cuda);
  }
}

TEST_F(LongAgreement, HoldsWhenEachWarpTakesManyTilesWithTerms) {
  for (const auto& [order, cells] : {std::pair{2, 27}, {3, 12}, {3, 24}, {4, 15}}) {
    expect_agreement(problem_with_terms(cells, cells % 2 == 0), order, Backend::cuda);
  }
}

// An A100 gives a block 163 kB, and an RTX 4090 or an L40 gives it 99.
TEST_F(LongAgreement, HoldsInTheFusedKernelWithLessSharedMemory) {
  for (const char* kilobytes : {"163", "99"}) {
    const ScopedVariable cap("CURLEW_SHARED_KB", kilobytes);
    for (int order = lowest_order; order <= highest_order; ++order) {
      for (const Precision precision : {Precision::float32, Precision::float64}) {
        EXPECT_EQ(pipeline_obstacle({order, precision, PipelineKind::fused}, *open_gpu(0).device),
                  std::nullopt);
      }
      if (order < 4) continue;
      expect_agreement(general_problem({8, 8, 8}, order % 2 == 0), order, Backend::cuda);
      expect_agreement(problem_with_terms(3, true), order, Backend::cuda);
    }
  }
}

TEST_P(Agreement, MemoryIsThreeCopiesOfTheFieldsAndLittleMore) {
  for (const PipelineKind pipeline : {PipelineKind::fused, PipelineKind::split}) {
    const Scheme scheme{1, Precision::float64, pipeline};
    if (GetParam() == Backend::cuda && pipeline_obstacle(scheme, *open_gpu(0).device)) continue;
    Rig rig(mixed_problem({10, 10, 10}), scheme, GetParam());
    const double per_element = static_cast<double>(rig.solver().space().device.peak_bytes()) / 6000;
    EXPECT_LE(per_element, 3 * field_bytes_per_element(scheme) + 150);
    EXPECT_NEAR(per_element / device_bytes_per_element(scheme), 1, 0.01);
  }
}

}  // namespace
}  // namespace curlew::test
