#include "support/rig.hpp"

#include <numbers>

#include "dg/access/initial_fields.hpp"
#include "dg/access/noise.hpp"
#include "dg/access/point_sampler.hpp"
#include "dg/access/snapshot.hpp"
#include "monitors/time_grid.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

void for_each_element(const Solver& solver,
                      const std::function<void(LocalElement, const ElementFields&)>& visit) {
  Snapshot snapshot(solver);
  snapshot.capture();
  snapshot.wait();
  for (int element = 0; element < solver.space().part.size(); ++element) {
    visit(LocalElement{element}, snapshot.read(LocalElement{element}));
  }
}

CaseSettings case_with(const std::string& toml) {
  return parse_case("mesh.file = 'unused'\nsolver.steps = 0\n" + toml, "test.toml", {});
}

CaseSettings case_of(const Problem& problem, const Scheme& scheme, Backend backend) {
  CaseSettings settings = case_with("");
  settings.mesh = {problem.mesh};
  settings.em.materials = problem.materials;
  settings.em.boundaries = problem.boundaries;
  settings.em.sources = problem.sources;
  settings.solver = {.order = scheme.order,
                     .precision = scheme.precision,
                     .backend = {backend},
                     .pipeline = {scheme.pipeline},
                     .stepping = {problem.stepping},
                     .integrator = {scheme.integrator},
                     .length = settings.solver.length,
                     .halo = {problem.halo},
                     .counts_launch_cost = false};
  return settings;
}

}  // namespace

Problem problem_on(const std::function<Mesh()>& mesh, const std::string& toml) {
  const CaseSettings settings = case_with(toml);
  return {mesh, settings.em.materials, settings.em.boundaries, settings.em.sources,
          settings.solver.stepping.value.value_or(Stepping::global)};
}

MaterialSettings material_in(int region, Material material) {
  return {{GroupName{region, {}}}, std::move(material), {}};
}

BoundarySettings walls_on(const std::vector<std::string>& surfaces, const std::string& type,
                          const std::string& keys) {
  BoundarySettings boundary =
      problem_on({}, fmt::format("boundary = [{{surfaces = 1, type = '{}' {}}}]", type, keys))
          .boundaries.at(0);
  boundary.surfaces.clear();
  for (const std::string& surface : surfaces) boundary.surfaces.push_back({surface, {}});
  return boundary;
}

SourceSettings dipole_at(const Point& position, const Point& direction, const Band& band) {
  return problem_on({}, fmt::format("source = [{{type = 'dipole', position = [{}, {}, {}], direction = [{}, "
                                    "{}, {}], band = [{}, {}]}}]",
                                    position.x, position.y, position.z, direction.x, direction.y, direction.z,
                                    band.low, band.high))
      .sources.at(0);
}

Problem mixed_problem(std::array<int, 3> cells, unsigned seed) {
  const auto region = [](const Point& at) {
    return at.x > 0.7 && at.y > 0.45 ? 3 : at.y + at.z > 1.01 ? 2 : 1;
  };
  return {TestBox{.cells = cells, .jitter = 0.15, .seed = seed, .region = region},
          {material_in(1, {1, 1}), material_in(2, {4, 1}), material_in(3, {1.5, 7})},
          {walls_on({"xmin", "zmax"}, "pmc"), walls_on({"ymax"}, "absorbing")}};
}

EH<double> cube_mode(const Point& position, double time) {
  using std::numbers::pi;
  const Vec3<double> e{1, 2, -3};  // normal to the wave vector (1, 1, 1)
  const Vec3<double> h = (-1 / (std::sqrt(3) * si::z0)) * cross({1, 1, 1}, e);
  const Point s{std::sin(pi * position.x), std::sin(pi * position.y), std::sin(pi * position.z)};
  const Point c{std::cos(pi * position.x), std::cos(pi * position.y), std::cos(pi * position.z)};
  const double phase = std::sqrt(3) * pi * si::c0 * time;
  return {std::cos(phase) * Point{e.x * c.x * s.y * s.z, e.y * s.x * c.y * s.z, e.z * s.x * s.y * c.z},
          std::sin(phase) * Point{h.x * s.x * c.y * c.z, h.y * c.x * s.y * c.z, h.z * c.x * c.y * s.z}};
}

Rig::Rig(const Problem& problem, const Scheme& scheme, Backend backend, const Communicator& ranks)
    : model_(case_of(problem, scheme, backend), plan_, ranks, log_) {
  model_.add_sources(case_of(problem, scheme, backend), log_);
  for (const SourceSettings& source : problem.sources) {
    if (const auto* pulse = source.waveform.as<Pulse>()) {
      quiet_from_ = std::max(quiet_from_, pulse->duration());
    }
  }
  set_fields(solver_, FieldFormulas{});
}

void Rig::start_from(const ExactFields& fields) {
  set_fields(solver_, [&](const FormulaPoint& site) { return fields(site.position, 0); });
  time_ = 0;
}

void Rig::start_from_noise() {
  set_noise(solver_, [](const PartElement& /*element*/) { return 1; });
  time_ = 0;
}

void Rig::take_steps(int steps) {
  for (int step = 0; step < steps; ++step) solver_.step(time_ + step * time_step(), time_step());
  time_ += steps * time_step();
}

void Rig::run_to(double end_time) {
  const TimeGrid grid = TimeGrid::up_to(end_time - time_, time_step());
  for (std::int64_t step = 0; step < grid.steps; ++step) solver_.step(time_ + grid.time(step), grid.step);
  time_ = end_time;
}

EH<double> Rig::sample(const Point& position) const {
  const Buffer<double> row(*model_.device, field_components, Memory::pinned);
  const PointSampler sampler(solver_, {locate(position, {}, model_.part, solver_.space().ranks)});
  sampler.sample(row.data());
  model_.device->stream().synchronize();
  const double* const v = row.data();
  return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
}

std::vector<double> Rig::record(const std::vector<Point>& positions, int steps) {
  std::vector<std::optional<PointInElement>> points;
  points.reserve(positions.size());
  for (const Point& position : positions) {
    points.push_back(locate(position, {}, model_.part, solver_.space().ranks));
  }
  const PointSampler sampler(solver_, points);
  const std::size_t width = field_components * points.size();
  const Buffer<double> rows(*model_.device, steps * width, Memory::pinned);
  for (int step = 0; step < steps; ++step) {
    take_steps(1);
    sampler.sample(rows.data() + step * width);
  }
  model_.device->stream().synchronize();
  return {rows.data(), rows.data() + rows.size()};
}

std::vector<EH<double>> Rig::trace(const Point& position, int steps) {
  const std::vector<double> values = record({position}, steps);
  std::vector<EH<double>> fields;
  for (auto v = values.begin(); v != values.end(); v += field_components) {
    fields.push_back({{v[0], v[1], v[2]}, {v[3], v[4], v[5]}});
  }
  return fields;
}

std::vector<Resonance> Rig::resonances(const Band& band, double seconds, const Point& centre) {
  take_steps(static_cast<int>(std::ceil(quiet_from_ / time_step())));
  const auto steps = static_cast<int>(seconds / time_step());
  std::vector<double> values = record({centre + Point{0.21, -0.13, 0.08}, centre + Point{-0.17, 0.19, 0.14},
                                       centre + Point{-0.06, -0.22, -0.18}},
                                      steps);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= i % field_components < 3 ? 1 : si::z0;
  constexpr int channels = 3 * field_components;
  const bool is_single = solver_.space().scheme.precision == Precision::float32;
  HarmonicInversion inversion(band, channels, time_step(), seconds,
                              is_single ? std::numeric_limits<float>::epsilon() : 0);
  for (std::size_t first = 0; first < values.size(); first += channels) {
    inversion.push(std::span(values).subspan(first, channels));
  }
  return inversion.result().found;
}

double Rig::error_from(const ExactFields& fields) const {
  // On finer nodes, so that the error of interpolation counts too.
  const ReferenceElement fine(solver_.space().scheme.order + 2);
  const Resampler to_fine(solver_.space(), fine.nodes());
  double integral = 0;
  double volume = 0;
  for_each_element(solver_, [&](LocalElement element, const ElementFields& values) {
    const Shape shape = model_.part.shape(model_.part[element]);
    std::vector<EH<double>> errors = to_fine(element, values);
    for (int node = 0; node < fine.node_count(); ++node) {
      errors[node] = Scales::from_si(errors[node] - fields(shape.position(fine.nodes()[node]), time_));
    }
    const double own_volume = curlew::volume_of(shape.corners());
    volume += own_volume;
    for (const EH<double>& mode : fine.mass_factor() * errors) {
      integral += own_volume * (dot(mode.E, mode.E) + dot(mode.H, mode.H));
    }
  });
  const Communicator& ranks = solver_.space().ranks;
  integral = ranks.sum(integral);
  return std::sqrt(integral / ranks.sum(volume));
}

std::vector<double> Rig::all_values() const {
  const std::int64_t per_element = std::int64_t{field_components} * solver_.space().element.node_count();
  std::vector<double> all(model_.part.outline.element_count * per_element);
  for_each_element(solver_, [&](LocalElement element, const ElementFields& values) {
    auto out = all.begin() + model_.part[element].number.value() * per_element;
    for (const EH<double>& value : values) {
      const EH<double> q = Scales::from_si(value);
      for (const double component : {q.E.x, q.E.y, q.E.z, q.H.x, q.H.y, q.H.z}) *out++ = component;
    }
  });
  solver_.space().ranks.sum_to_root(all);
  return all;
}

double relative_difference(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) return NAN;
  Worst difference;
  for (std::size_t i = 0; i < a.size(); ++i) difference.note(a[i] - b[i]);
  return difference.value() / largest_of(b);
}

}  // namespace curlew::test
