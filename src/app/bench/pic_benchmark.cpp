#include "app/bench/pic_benchmark.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "simulation/loop/time_loop.hpp"
#include "simulation/model/field_simulation.hpp"

namespace curlew::app {

CoupledRate time_coupled_particles(dg::Precision precision, bool is_two_way, device::Backend backend,
                                   const parallel::Communicator& ranks) {
  const int side = backend == device::Backend::cuda ? 24 : 4;
  const std::int64_t count = std::int64_t{100} * mesh::Box::tetrahedra_per_cell * side * side * side;
  const std::string text =
      fmt::format(R"(
      mesh.box = {{ min = [0, 0, 0], max = [1, 1, 1], cells = [{0}, {0}, {0}] }}
      solver = {{ order = 3, steps = {1}, precision = "{2}", backend = "{3}" }}
      boundary = [{{ type = "periodic", surfaces = ["xmin", "xmax"] }}, {{ type = "periodic", surfaces = ["ymin", "ymax"] }},
                  {{ type = "periodic", surfaces = ["zmin", "zmax"] }}]
      initial.E = ['1e4 * sin(2 * pi * z)', 0, 0]
      particles = [{{ species = "e-", regions = "box", count = {4}, density = 1e15, temperature = "10 keV", coupling = "{5}" }}])",
                  side, backend == device::Backend::cuda ? 100 : 10, name_of(precision, dg::precision_names),
                  name_of(backend, device::backend_names), count, is_two_way ? "two_way" : "one_way");
  const simulation::CaseSettings settings = simulation::parse_case(text, "benchmark", {});
  Log quiet;
  simulation::FieldSimulation run(settings, ranks, quiet);
  const simulation::LoopResult loop =
      simulation::run_time_loop(run.solver(), run.grid(), quiet, {.participants = {run.pic()}});
  if (loop.error) throw parallel::SharedError(*loop.error);
  return {precision, is_two_way, count, static_cast<double>(count * loop.steps) / loop.wall_seconds};
}

}  // namespace curlew::app
