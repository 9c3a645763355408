#include "simulation/run_settings.hpp"

#include <fmt/format.h>

#include "element/node_counts.hpp"
#include "mesh/read/gmsh_sources.hpp"
#include "mesh/shapes/lengths.hpp"
#include "mesh/topology/mesh.hpp"

namespace curlew::simulation {
namespace {

mesh::Box read_box(const config::Table& table) {
  mesh::Box box{{table["min"].point(), table["max"].point()}, {}};
  const std::vector<config::Value> cells = table["cells"].three("whole numbers");
  double tetrahedra = mesh::Box::tetrahedra_per_cell;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(box.bounds.min[axis] < box.bounds.max[axis])) {
      table["max"].fail("max must lie above min on every axis.");
    }
    box.cells[axis] = static_cast<int>(cells[axis].integer(1, mesh::GlobalFace::most_elements));
    tetrahedra *= box.cells[axis];
  }
  if (tetrahedra > mesh::GlobalFace::most_elements) {
    table["cells"].fail(fmt::format("that makes {:.3g} tetrahedra, and a mesh may have {}. Use fewer cells.",
                                    tetrahedra, mesh::GlobalFace::most_elements));
  }
  return box;
}

parallel::TransportChoice read_halo(const config::Value& value) {
  parallel::TransportChoice choice{.origin = value.origin()};
  const std::vector<config::Value> items = value.list();
  if (items.empty()) value.fail("the list is empty. Name a transport, or leave it out.");
  for (const config::Value& item : items) {
    if (item.choice() == std::ssize(parallel::transport_names)) return {.origin = value.origin()};
    choice.allowed.push_back(static_cast<parallel::TransportKind>(item.choice()));
  }
  return choice;
}

}  // namespace

std::vector<config::Section> run_sections() {
  return {
      {"",
       "Top level",
       "",
       {{"length_unit", "unit", "The unit of bare lengths, and of the mesh's coordinates.", "\"m\""},
        {"seed", "integer", "The seed of all random numbers.", "0"},
        {"mesh", "table", "The mesh. Without one or a model, particles see the applied fields alone."},
        {.name = "model",
         .kind = "table",
         .help = "Shapes and CAD files, for curlew to mesh.",
         .excludes = {"mesh"}},
        {"solver", "table", "The numerical method, and the length of the run.", "{}"},
        {"material", "tables", "The materials of the mesh's regions."},
        {"boundary", "tables", "The boundary conditions on the mesh's surfaces."},
        {"port", "tables", "Waveguide and lumped ports, numbered from 1."},
        {"initial", "table", "The fields at the start."},
        {"source", "tables", "The excitations that drive the fields."},
        {"monitor", "tables", "The results to record."},
        {"applied_field", "tables", "External fields that act on particles. They add up."},
        {"particles", "tables", "Sets of charged particles to swim."},
        {"clusters", "tables", "Bodies of several charges, such as molecules."},
        {"swim", "table", "How particles move, and where their tracks end."},
        {"fit", "table", "Tracks to fit to hits on wires and planes."},
        {"tally", "tables", "Maps of particle flux."},
        {"checkpoint", "table", "When to save the run, so that it can be resumed."}}},
      {"mesh",
       "[mesh]",
       "Give `file` or `box`.",
       {config::free_on_resume(
            {.name = "file",
             .kind = "path",
             .help = "A `.msh`, `.neu` or `.vtu` mesh, or a `.geo` model for Gmsh to mesh.",
             .excludes = {"box"}}),
        {.name = "box", .kind = "table", .help = "A box aligned with the axes.", .excludes = {"file"}},
        {"parameters", "table",
         "Numbers by name for a `.geo` model, which gives their defaults by `DefineConstant`."},
        config::free_on_resume(
            {"partition", "path", "A partition file that `curlew partition` has saved."})}},
      {"mesh.box",
       "[mesh] box",
       "Each cell becomes six tetrahedra. The region is `box`, and the surfaces are `xmin`, `xmax`, `ymin`, "
       "`ymax`, `zmin` and `zmax`.",
       {{"min", "3 lengths", "The lowest corner."},
        {"max", "3 lengths", "The highest corner."},
        {"cells", "3 integers", "The number of cells along x, y and z."}}},
      {"solver",
       "[solver]",
       "Given neither `end_time` nor `steps`, a pulsed run ends when its results have converged. Without a "
       "mesh, only `precision` and `backend` apply.",
       {{"order", "integer",
         "The polynomial order, from 1 to 8. If curlew refines the mesh, it chooses the order unless this is "
         "given.",
         "3"},
        {"accuracy", "number",
         "The error down to which the run refines its mesh, or raises the order of a fixed one. It is 0.02 "
         "for a `[model]`. By default, a `[mesh]` is solved once."},
        config::free_on_resume(
            {"memory_limit_GB", "number",
             "The memory on each rank's device at which the refinement ends. By default, all that is free."}),
        {"precision", "",
         "The floating-point precision of the fields, swims, fits and tallies. Times are always double. By "
         "default, it is double if a result's frequency lies far below the top of the pulse's band, or if a "
         "spectrum covers a sharp line of a medium.",
         "\"single\"", dg::precision_names},
        config::free_on_resume({"backend",
                                "",
                                "Where to compute. `auto` takes the GPU if every rank has one.",
                                "\"auto\"",
                                {"cpu", "cuda", "auto"}}),
        config::free_on_resume(
            {"pipeline", "",
             "How a stage is divided into kernels. Both give the same answer. By default, it is "
             "`split`, with a warning, on a GPU that cannot run `fused`.",
             "\"fused\"", dg::pipeline_names}),
        {"stepping",
         "",
         "With local time stepping (LTS), large elements take fewer steps. `auto` uses it if it is faster.",
         "\"auto\"",
         {"global", "local", "auto"}},
        {"integrator",
         "",
         "The time integrator, of order 4 with 5 or 14 stages. `auto` takes the fastest that keeps the "
         "accuracy.",
         "\"auto\"",
         {"lsrk54", "linear54", "linear144", "auto"}},
        {"batch", "integer",
         "How many ports or incident waves take their turns at once. By default, as many as fill a GPU, and "
         "one on a CPU. The results are the same."},
        config::free_on_resume(
            {"groups", "integer, or `auto`",
             "Into how many equal groups the ranks split, each with the whole mesh and a share of the turns.",
             "\"auto\""}),
        config::free_on_resume({"halo",
                                "",
                                "How ranks exchange the fields on their shared faces. With `auto` or a list, "
                                "each pair of ranks takes the "
                                "first that works, in the order peer, nccl, mpi, host.",
                                "\"auto\"",
                                {"peer", "nccl", "mpi", "host", "auto"}}),
        config::free_on_resume({"balance_every", "integer",
                                "The steps after which the mesh is partitioned anew if the particles have "
                                "unbalanced it, or 0 for never. By "
                                "default, that happens when it pays."}),
        {"edge_correction", "true or false",
         "Whether to correct ε and μ in the elements along sharp metal edges, where waves are otherwise too "
         "slow.",
         "true"},
        config::free_on_resume({.name = "end_time",
                                .kind = "time",
                                .help = "The simulated time at which the run ends, exactly.",
                                .excludes = {"steps"}}),
        config::free_on_resume({.name = "steps",
                                .kind = "integer",
                                .help = "The number of time steps.",
                                .excludes = {"end_time"}})}},
      {"checkpoint",
       "[checkpoint]",
       "With this table, a run also saves a checkpoint at its end.",
       {config::free_on_resume({"every_steps", "integer", "The number of time steps between checkpoints."}),
        config::free_on_resume({"every_wall_time", "time", "The wall-clock time between checkpoints."}),
        config::free_on_resume(
            {"wall_time_limit", "time",
             "The wall-clock time from the program's start at which it saves a checkpoint and stops."}),
        config::free_on_resume(
            {"stall_limit", "time",
             "Ranks that make no progress for this long end with an error. By default, 5 min, or "
             "100 times their longest wait so far."})}},
  };
}

mesh::MeshSettings read_mesh(const config::Table& table) {
  const std::optional<config::Value> box = table.find("box");
  if (box || !mesh::is_gmsh_model(table["file"].path())) {
    table.refuse_any({"parameters"}, "only a .geo model takes parameters.");
  }
  if (box) return {read_box(config::Table(*box, {"mesh.box"})), box->origin()};
  const config::Value file = table["file"];
  return {mesh::MeshFile{file.path(), table.length_unit(), nullptr, mesh::model::read_parameters(table)},
          file.origin()};
}

SolverSettings read_solver(const config::Table& table) {
  SolverSettings solver{
      .order = static_cast<int>(table["order"].integer(element::lowest_order, element::highest_order)),
      .precision = static_cast<dg::Precision>(table["precision"].choice()),
      .corrects_edges = table["edge_correction"].flag(),
      .is_order_given = table.find("order").has_value(),
      .is_precision_given = table.find("precision").has_value()};
  if (const config::Value backend = table["backend"]; backend.choice() < std::ssize(device::backend_names)) {
    solver.backend = {static_cast<device::Backend>(backend.choice()), backend.origin()};
  }
  if (const auto pipeline = table.find("pipeline")) {
    solver.pipeline = {static_cast<dg::PipelineKind>(pipeline->choice()), pipeline->origin()};
  }
  if (const config::Value stepping = table["stepping"]; stepping.choice() < std::ssize(dg::stepping_names)) {
    solver.stepping = {static_cast<dg::Stepping>(stepping.choice()), stepping.origin()};
  }
  if (const config::Value integrator = table["integrator"];
      integrator.choice() < std::ssize(dg::integrator_names)) {
    solver.integrator = {static_cast<dg::IntegratorKind>(integrator.choice()), integrator.origin()};
  }
  if (const auto batch = table.find("batch")) {
    solver.batch = static_cast<int>(batch->integer(1, SolverSettings::largest_batch));
  }
  if (const auto groups = table.find("groups"); groups && !(groups->is_text() && groups->text() == "auto")) {
    solver.groups = {static_cast<int>(groups->integer(1, SolverSettings::largest_batch)), groups->origin()};
  }
  if (const auto every = table.find("balance_every")) {
    solver.balance_every = static_cast<int>(every->integer(0, RunLength::most_steps));
  }
  if (const auto accuracy = table.find("accuracy")) {
    solver.accuracy = accuracy->number();
    if (solver.accuracy < 1e-6 || solver.accuracy > 0.5) {
      accuracy->fail("it is a share, such as 0.02, from 1e-6 to 0.5.");
    }
  }
  if (const auto limit = table.find("memory_limit_GB")) {
    if (limit->number() <= 0) limit->fail("expected a number above 0.");
    solver.memory_limit = 1e9 * limit->number();
  }
  solver.halo = read_halo(table["halo"]);
  return solver;
}

RunLength read_length(const config::Table& table, const std::optional<std::string>& need_for_an_end) {
  if (const auto steps = table.find("steps")) {
    return {.steps = steps->integer(0, RunLength::most_steps), .origin = steps->origin()};
  }
  if (const auto end_time = table.find("end_time")) {
    return {.end_time = end_time->positive(quantity::time), .origin = end_time->origin()};
  }
  if (need_for_an_end) {
    throw InputError(
        table.origin(),
        fmt::format(
            R"("end_time" (time) or "steps" is missing, and the run cannot end by itself, since {}. Add it.)",
            *need_for_an_end));
  }
  return {.origin = table.origin()};
}

CheckpointSettings read_checkpoint(const config::Table& table) {
  const auto seconds = [&](const char* key) { return table.find_positive(key, quantity::time); };
  const auto steps = table.find("every_steps");
  return {true, steps ? std::optional(steps->integer(1, RunLength::most_steps)) : std::nullopt,
          seconds("every_wall_time"), seconds("wall_time_limit"), seconds("stall_limit")};
}

}  // namespace curlew::simulation
