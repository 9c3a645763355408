#include "call.hpp"

namespace curlew::python {
namespace {

Table sample(const Simulation& simulation, const Rows<3>& points, bool may_lie_outside) {
  std::vector<double> values;
  {
    const nb::gil_scoped_release unlocked;
    std::vector<Vector> positions(points.shape(0));
    for (std::size_t i = 0; i < positions.size(); ++i) {
      positions[i] = {points(i, 0), points(i, 1), points(i, 2)};
    }
    values.reserve(6 * positions.size());
    for (const auto& [e, h] : simulation.sample(
             positions, may_lie_outside ? Simulation::Outside::nan : Simulation::Outside::refuse)) {
      values.insert(values.end(), {e[0], e[1], e[2], h[0], h[1], h[2]});
    }
  }
  return table_of(std::move(values), 6);
}

void set_fields(Simulation& simulation, const nb::callable& function) {
  simulation.set_fields_at_once([&](const std::vector<Vector>& positions) {
    std::vector<double> points;
    points.reserve(3 * positions.size());
    for (const Vector& each : positions) points.insert(points.end(), each.begin(), each.end());
    const auto rows = nb::cast<Rows<6>>(function(table_of(std::move(points), 3)));
    std::vector<Fields> fields(rows.shape(0));
    for (std::size_t i = 0; i < fields.size(); ++i) {
      fields[i] = {{rows(i, 0), rows(i, 1), rows(i, 2)}, {rows(i, 3), rows(i, 4), rows(i, 5)}};
    }
    return fields;
  });
}

/// Ids come apart, since a double does not hold them all.
std::pair<Table, std::vector<std::int64_t>> particles_in(const Simulation& simulation) {
  std::vector<double> values;
  std::vector<std::int64_t> ids;
  for (const auto& [x, p, charge, mass, weight, time, path, id, set] : simulation.particles()) {
    values.insert(values.end(),
                  {x[0], x[1], x[2], p[0], p[1], p[2], time, path, charge, mass, weight, 1.0 * set});
    ids.push_back(id);
  }
  return {table_of(std::move(values), 12), std::move(ids)};
}

}  // namespace

void add_simulation(nb::module_& module) {
  // The Simulation goes on logging to its Call.
  const nb::keep_alive<0, 2> keeps_the_call;
  nb::class_<Simulation>(module, "Simulation")
      .def_static(
          "open_ended", [](const Case& setup, const Call& call) { return Simulation(setup, call.options()); },
          keeps_the_call, Unlocked())
      .def_static(
          "recording",
          [](const Case& setup, const Call& call, const std::filesystem::path& folder) {
            return Simulation::recording(setup, folder, call.options());
          },
          keeps_the_call, Unlocked())
      .def("time", &Simulation::time)
      .def("time_step", &Simulation::time_step)
      .def("step", &Simulation::step, Unlocked())
      .def("step_to", &Simulation::step_to, Unlocked())
      .def("has_ended", &Simulation::has_ended)
      .def(
          "finish", [](Simulation& own) { return own.finish().folder(); }, Unlocked())
      .def("folder", &Simulation::folder)
      .def("energy", &Simulation::energy, Unlocked())
      .def("set_fields", set_fields)
      .def("sample", sample)
      .def("particles", particles_in);
}

}  // namespace curlew::python
