#include "app/coupled_benchmark.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "simulation/field_simulation.hpp"

#include "simulation/time_loop.hpp"

namespace curlew {

CoupledRate time_coupled_particles(Precision precision, bool is_two_way, Backend backend,
                                   const Communicator& ranks) {
  const int side = backend == Backend::cuda ? 24 : 4;
  const std::int64_t count = std::int64_t{100} * Box::tetrahedra_per_cell * side * side * side;
  const std::string text =
      fmt::format(R"(
      mesh.box = {{ min = [0, 0, 0], max = [1, 1, 1], cells = [{0}, {0}, {0}] }}
      solver = {{ order = 3, steps = {1}, precision = "{2}", backend = "{3}" }}
      boundary = [{{ type = "periodic", surfaces = ["xmin", "xmax"] }}, {{ type = "periodic", surfaces = ["ymin", "ymax"] }},
                  {{ type = "periodic", surfaces = ["zmin", "zmax"] }}]
      initial.E = ['1e4 * sin(2 * pi * z)', 0, 0]
      particles = [{{ species = "e-", regions = "box", count = {4}, density = 1e15, temperature = "10 keV", coupling = "{5}" }}])",
                  side, backend == Backend::cuda ? 100 : 10, name_of(precision, precision_names),
                  name_of(backend, backend_names), count, is_two_way ? "two_way" : "one_way");
  const CaseSettings settings = parse_case(text, "benchmark", {});
  Log quiet;
  FieldSimulation run(settings, ranks, quiet);
  const LoopResult loop = run_time_loop(run.solver(), run.grid(), quiet, {.participants = {run.pic()}});
  if (loop.error) throw SharedError(*loop.error);
  return {precision, is_two_way, count, static_cast<double>(count * loop.steps) / loop.wall_seconds};
}

}  // namespace curlew
