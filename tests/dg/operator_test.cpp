// The operator on states that it does not own.
#include <fmt/format.h>

#include "checkpoint/state.hpp"
#include "dg/time/system.hpp"
#include "em/ports/port_setup.hpp"
#include "simulation/case.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using Values = std::vector<double>;
using Vector = FieldState<double>;

constexpr std::array schemes{Scheme{2, Precision::float64, PipelineKind::fused, IntegratorKind::lsrk54},
                             Scheme{2, Precision::float64, PipelineKind::fused, IntegratorKind::linear54},
                             Scheme{2, Precision::float64, PipelineKind::split, IntegratorKind::linear54}};

/// A graded line with poles and a driven current. `far_end` has the keys of its last material.
Problem line_with(const std::string& wall, const std::string& far_end, const std::string& stepping) {
  const TestBox box{.cells = {5, 1, 1}, .bounds = {{0, 0, 0}, {1, 0.5, 0.5}}, .region = [](const Point& at) {
                      return at.x > 0.8 ? 3 : at.x > 0.2 ? 2 : 1;
                    }};
  return problem_on(graded(box, 2), fmt::format(R"(
    solver.stepping = "{}"
    material = [{{ regions = 1 }}, {{ regions = 3, {} }},
                {{ regions = 2, poles = [{{ type = "lorentz", strength = 2, frequency = 4e8, damping = 1e8 }}] }}]
    boundary = [{{ surfaces = "ymin", {} }}]
    source = [{{ type = "current", density = [0, '1 + z', 'y'], waveform = 'cos(1e9 * t)' }}])",
                                                stepping, far_end, wall));
}

Problem line_with_all_terms(const std::string& stepping) {
  return line_with("type = 'impedance', conductivity = 100", "pml = true", stepping);
}

/// Reaches a rig's operator, and moves whole states between the host and the device.
struct Bench {
  Bench(const Problem& problem, const Scheme& scheme, Backend backend) : rig(problem, scheme, backend) {}

  std::vector<std::span<double>> arrays_of(const Vector& q) const {
    std::vector<std::span<double>> arrays;
    arrays.emplace_back(q.fields(0).values, op.layout().tile_start(op.tile_count()));
    for (int level = 0; level < op.level_count(); ++level) {
      for (const Buffer<double>& array : q.auxiliary(level).arrays) {
        arrays.emplace_back(array.data(), array.size());
      }
    }
    return arrays;
  }

  Values read(const Vector& q) const {
    Values values;
    for (const std::span<double> array : arrays_of(q)) {
      values.resize(values.size() + array.size());
      stream.copy(values.data() + values.size() - array.size(), array.data(), array.size_bytes());
      stream.synchronize();
    }
    return values;
  }

  Vector state_with(const Values& values) const {
    Vector q(op);
    for (const double* next = values.data(); const std::span<double> array : arrays_of(q)) {
      stream.copy(array.data(), std::exchange(next, next + array.size()), array.size_bytes());
    }
    stream.synchronize();
    return q;
  }

  /// Noise that has run for some steps, which fill the auxiliary variables too.
  Values noise_after(int steps) {
    rig.start_from_noise();
    rig.take_steps(steps);
    return read(rig.solver().system<double>().state);
  }

  Values rates(const Values& values, Terms terms, double time = 0) const {
    Vector result(op);
    op.apply(state_with(values), result, terms, time);
    return read(result);
  }

  double product(const Values& a, const Values& b) const {
    const Vector left = state_with(a), right = state_with(b);
    const Buffer<double> joules(op.space().device, 1);
    op.inner_product(left, right, 0, joules.data());
    return joules.to_host().front();
  }

  Rig rig;
  Operator<double>& op = rig.solver().system<double>().op;
  Stream& stream = op.space().device.stream();
};

Values combined(Values a, double factor, const Values& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

using TheOperator = OnEachBackend;
CURLEW_ON_EACH_BACKEND(TheOperator);

TEST_P(TheOperator, IsLinearWithoutItsSources) {
  for (const Scheme& scheme : schemes) {
    Bench bench(line_with_all_terms("global"), scheme, GetParam());
    const Values a = bench.noise_after(3), b = bench.noise_after(8);
    const auto rates = [&](const Values& q) { return bench.rates(q, Terms::homogeneous); };
    EXPECT_LT(relative_difference(rates(combined(a, -3, b)), combined(rates(a), -3, rates(b))), 1e-13);
    const Values forcing = bench.rates(Values(a.size()), Terms::all);
    EXPECT_LT(relative_difference(bench.rates(a, Terms::all), combined(rates(a), 1, forcing)), 1e-13);
  }
}

TEST_P(TheOperator, GivesTheRatesThatAShortStepFollows) {
  for (const char* const stepping : {"global", "local"}) {
    for (const Scheme& scheme : schemes) {
      Bench bench(line_with_all_terms(stepping), scheme, GetParam());
      const Values start = bench.noise_after(3);
      const double seconds = 1e-6 * bench.rig.time_step();
      Vector q = bench.state_with(start);
      Stepper stepper(bench.op, q);
      stepper.step(0, seconds);
      const Values change = combined(Values(start.size()), seconds / bench.op.space().scales.seconds(),
                                     bench.rates(start, Terms::all));
      EXPECT_LT(relative_difference(combined(bench.read(q), -1, start), change), 1e-4);
    }
  }
}

TEST_P(TheOperator, SwitchesOffEachKindOfSource) {
  const TestBox box{.cells = {4, 1, 1}, .sheet_at_x = 0.5};
  for (const std::string source : {"source = [{type = 'current', density = [0, 1, 0], frequency = 1e8}]",
                                   "source = [{type = 'plane_wave', surface = 7, direction = [1, 0, 0], "
                                   "polarization = [0, 1, 0], frequency = 1e8}]",
                                   "port = [{type = 'lumped', surface = 7, resistance = 50}]\n"
                                   "source = [{type = 'port', port = 1, frequency = 1e8}]"}) {
    Bench bench(problem_on(box, "boundary = [{surfaces = ['zmin', 'zmax'], type = 'pmc'}]"), schemes[0],
                GetParam());
    const EmSettings em = parse_case("mesh.file = 'unused'\nsolver.steps = 0\n" + source, "test.toml", {}).em;
    Log log;
    std::vector<PortModel> models;
    Excitations excitations(
        make_ports(bench.rig.solver(), em, std::nullopt, State::format_version, models, log));
    excitations.add_sources(bench.rig.solver(), em.sources, log);
    const Values zero = bench.read(Vector(bench.op));
    EXPECT_GT(largest_of(bench.rates(zero, Terms::all, 3.1e-8)), 0) << source;
    EXPECT_EQ(largest_of(bench.rates(zero, Terms::homogeneous, 3.1e-8)), 0) << source;
  }
}

TEST_P(TheOperator, DissipatesInTheEnergyInnerProduct) {
  Bench bench(line_with("type = 'absorbing'", "conductivity = 0.01", "local"), schemes[1], GetParam());
  const Values a = bench.noise_after(2), b = bench.noise_after(40);
  const double energy = bench.rig.energy();
  EXPECT_NEAR(bench.product(b, b) / energy, 1, 1e-13);
  const Values sum = combined(a, 1, b);
  EXPECT_NEAR((bench.product(a, a) + 2 * bench.product(a, b) + energy) / bench.product(sum, sum), 1, 1e-13);
  for (const Values& q : {a, b, sum}) EXPECT_LT(bench.product(q, bench.rates(q, Terms::homogeneous)), 0);
}

TEST_P(TheOperator, StepsTwoStatesInTurnAsItStepsEachAlone) {
  constexpr int steps = 6;
  for (const char* const stepping : {"global", "local"}) {
    for (const Scheme& scheme : schemes) {
      Bench bench(line_with_all_terms(stepping), scheme, GetParam());
      const double dt = bench.rig.time_step();
      const Values a = bench.noise_after(1), b = bench.noise_after(4);
      const auto alone = [&](const Values& start, Terms terms) {
        Vector q = bench.state_with(start);
        Stepper stepper(bench.op, q, terms);
        for (int step = 0; step < steps; ++step) stepper.step(step * dt, dt);
        return bench.read(q);
      };
      Vector first = bench.state_with(a), second = bench.state_with(b);
      Stepper driven(bench.op, first), undriven(bench.op, second, Terms::homogeneous);
      for (int step = 0; step < steps; ++step) {
        driven.step(step * dt, dt);
        undriven.step(step * dt, dt);
      }
      EXPECT_EQ(relative_difference(bench.read(first), alone(a, Terms::all)), 0);
      EXPECT_EQ(relative_difference(bench.read(second), alone(b, Terms::homogeneous)), 0);
    }
  }
}

}  // namespace
}  // namespace curlew::test
