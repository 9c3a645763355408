// The public API, through the shared library.
#include <csignal>

#include "core/constants.hpp"
#include "curlew/curlew.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

const Options quiet{nullptr};

class Api : public OnEachBackend {
 protected:
  static Case on_its_backend(Case setup) {
    return setup.set("solver.backend", GetParam() == Backend::cuda ? "cuda" : "cpu");
  }
  static Case cube() {
    return on_its_backend(Case()
                              .set("mesh.box", "{ min = [0, 0, 0], max = [1, 1, 1], cells = [3, 3, 3] }")
                              .set("material", "[{ regions = 1 }]")
                              .set("material[0].pml", false)
                              .set("solver.order", 4));
  }
};
CURLEW_ON_EACH_BACKEND(Api);

double mode(const Vector& at, double time) {
  return std::sin(pi * at[0]) * std::sin(pi * at[1]) * std::cos(std::sqrt(2) * pi * si::c0 * time);
}

TEST_P(Api, SetsStepsAndSamplesTheFields) {
  Simulation simulation(cube(), quiet);
  simulation.set_fields([](const Vector& at) { return Fields{{0, 0, mode(at, 0)}}; });
  simulation.step(3);
  EXPECT_DOUBLE_EQ(simulation.time(), 3 * simulation.time_step());
  for (const double time : {1e-9, 1e-9, 1.001e-9, 4e-9}) {
    simulation.step_to(time);
    const std::vector<Vector> points{{0.4, 0.3, 0.6}, {0.9, 0.5, 0.1}, {1.0 / 3, 2.0 / 3, 0}};
    const std::vector<Fields> fields = simulation.sample(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      EXPECT_NEAR(fields.at(i).E[2], mode(points[i], time), 5e-3);
    }
  }
  EXPECT_NEAR(simulation.energy() / (si::eps0 / 8), 1, 1e-3);

  EXPECT_THAT(input_error_of([&] { simulation.sample_at({2, 0, 0}); }), HasSubstr("outside the mesh"));
  EXPECT_THAT(input_error_of([&] { simulation.step_to(0); }), HasSubstr("must lie within"));
  EXPECT_THAT(input_error_of([&] {
                simulation.set_fields([](const Vector& at) { return Fields{{std::sqrt(0.9 - at[0])}}; });
              }),
              HasSubstr("not finite"));
  simulation.set_fields([](const Vector& /*at*/) { return Fields{{3e38}}; });
  EXPECT_THROW(simulation.step(5), Error);
}

TEST_P(Api, RunsACaseAndReadsItsResults) {
  const ScratchFolder folder;
  const Case setup = on_its_backend(Case::from_file(source_folder() / "examples/box_mode.toml"))
                         .set("solver.end_time", 2e-9);
  const Results results = run(setup, folder / "out", quiet);
  EXPECT_EQ(results.status(), ExitStatus::done);
  EXPECT_THAT(results.warnings(), testing::IsEmpty());
  EXPECT_EQ(results.summary("/ranks"), Communicator::world().size());
  EXPECT_NEAR(results.column("probe", "Ez_V_per_m").back(), mode({0.4, 0.3, 0.6}, 2e-9), 2e-4);
  EXPECT_EQ(results.text_column("probe", "time_s").back(), "2e-09");

  EXPECT_THAT(input_error_of([&] { results.column("probe", "Ez"); }), HasSubstr("Ez_V_per_m"));
  EXPECT_THAT(input_error_of([&] { results.summary("/status"); }), HasSubstr("no number"));
  EXPECT_THAT(input_error_of([&] { results.s_parameter("probe", 1, 1); }), HasSubstr("0 ports"));
  EXPECT_THAT(input_error_of([&] { const Results none(folder / "absent"); }), HasSubstr("summary.json"));
  EXPECT_THAT(input_error_of([&] { run(cube().set("solver.oder", 2), folder / "out", quiet); }),
              HasSubstr("Did you mean"));
}

TEST_P(Api, SwimsEachRanksOwnParticles) {
  Case setup = on_its_backend(Case::from_text("applied_field = [{ B = [0, 0, 2] }]"));
  const double momentum = 1e8 * (1 + Communicator::world().rank()), radius = momentum / (2 * si::c0);
  const std::vector<Particle> starts{{1, 938e6, {}, {momentum, 0, 0}}};
  EXPECT_THAT(input_error_of([&] { swim(setup, starts, quiet); }), HasSubstr("nothing ends these tracks"));

  const Particle end = swim(setup.set("swim.max_path", 0.5), starts, quiet).at(0);
  EXPECT_EQ(end.status, "path_limit");
  EXPECT_NEAR(end.position[0], radius * std::sin(0.5 / radius), 1e-5);
  EXPECT_NEAR(end.position[1], radius * (std::cos(0.5 / radius) - 1), 1e-5);
  EXPECT_NEAR(end.time * si::c0, 0.5 * std::hypot(1, 938e6 / momentum), 1e-4);
  EXPECT_THAT(input_error_of([&] { swim(setup, {{1, 0}}, quiet); }), HasSubstr("needs a mass"));
}

TEST_P(Api, TakesACommunicator) {
  const Communicator half = Communicator::world().split(Communicator::world().rank() % 2);
  const double sign = Communicator::world().rank() % 2 == 0 ? 1 : -1;
  Simulation simulation(cube(), {.log = nullptr, .communicator = MPI_Comm_c2f(half.native())});
  simulation.set_fields_at_once([&](const std::vector<Vector>& positions) {
    std::vector<Fields> fields(positions.size());
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i].E[2] = sign * mode(positions[i], 0);
    return fields;
  });
  simulation.step_to(1e-9);
  const std::vector<Fields> fields =
      simulation.sample({{0.4, 0.3, 0.6}, {2, 0, 0}}, Simulation::Outside::nan);
  EXPECT_NEAR(fields.at(0).E[2], sign * mode({0.4, 0.3, 0.6}, 1e-9), 5e-3);
  EXPECT_TRUE(std::isnan(fields.at(1).E[2]));
}

TEST_P(Api, LeavesSignalsToTheProgramUnlessAsked) {
  for (const bool handles : {false, true}) {
    const ScratchFolder folder;
    const Case setup = cube().set("solver.steps", 4);
    // The progress is the one call that a program gets during its steps.
    std::optional<bool> was_taken;
    const auto look = [&](const Progress&) {
      struct sigaction present {};
      sigaction(SIGTERM, nullptr, &present);
      was_taken = present.sa_handler != SIG_IGN;
    };
    const auto earlier = std::signal(SIGTERM, SIG_IGN);
    Simulation::recording(setup, folder / "out",
                          {.log = nullptr, .progress = look, .handles_signals = handles})
        .step(2);
    EXPECT_EQ(std::signal(SIGTERM, earlier), SIG_IGN);
    if (Communicator::world().is_root()) {
      EXPECT_EQ(was_taken, handles);
    }
  }
}

TEST_P(Api, RecordsWhatARunDoesWhenSteppedByHand) {
  const ScratchFolder folder;
  const Case setup = on_its_backend(Case::from_file(source_folder() / "examples/particles_in_cavity.toml"))
                         .set("solver.end_time", 3e-10)
                         .set("solver.order", 2);
  const Results whole = run(setup, folder / "whole", quiet);
  Simulation simulation = Simulation::recording(setup, folder / "by hand", quiet);
  simulation.step(2);
  simulation.step_to(1.5e-10);
  EXPECT_NEAR(simulation.time(), 1.5e-10, simulation.time_step() / 2);
  const std::vector<LiveParticle> beam = simulation.particles();
  ASSERT_GT(beam.size(), 50);
  EXPECT_NEAR(beam.front().position[2] / (si::c0 * simulation.time()), 1, 0.02);
  EXPECT_THAT(input_error_of([&] { simulation.step_to(1e-9); }), HasSubstr("later end_time"));
  EXPECT_FALSE(simulation.has_ended());

  const Results stepped = simulation.finish();
  EXPECT_EQ(stepped.status(), ExitStatus::done);
  EXPECT_EQ(stepped.column("beam", "pz_eV"), whole.column("beam", "pz_eV"));
  EXPECT_EQ(stepped.column("census", "time_s"), whole.column("census", "time_s"));
  EXPECT_THAT(input_error_of([&] { simulation.step(); }), HasSubstr("has ended"));
}

}  // namespace
}  // namespace curlew::test
