#include "support/rig.hpp"

#include <numbers>

#include "maxwell/initial_fields.hpp"
#include "maxwell/point_sampler.hpp"
#include "maxwell/snapshot.hpp"
#include "maxwell/time_step.hpp"
#include "mesh/distribute.hpp"
#include "monitors/time_grid.hpp"

namespace curlew::test {
namespace {

void for_each_element(const Solver& solver,
                      const std::function<void(const PartElement&, const std::vector<EH<double>>&)>& visit) {
  Snapshot snapshot(solver);
  snapshot.capture();
  snapshot.wait();
  std::vector<EH<double>> values(solver.space().element.node_count());
  for (int element = 0; element < solver.space().part.size(); ++element) {
    snapshot.read(LocalElement{element}, values);
    visit(solver.space().part.elements[element], values);
  }
}

std::vector<EH<double>> product(const Matrix& matrix, const std::vector<EH<double>>& values) {
  std::vector<EH<double>> result(matrix.rows());
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int column = 0; column < matrix.columns(); ++column) {
      result[row] = result[row] + matrix(row, column) * values[column];
    }
  }
  return result;
}

}  // namespace

MaterialSettings material_in(int region, Material material) {
  return {{GroupName{region, {}}}, material, {}};
}

BoundarySettings walls_on(const std::vector<std::string>& surfaces, BoundaryType type) {
  BoundarySettings boundary{{}, type, {}};
  for (const std::string& surface : surfaces) boundary.surfaces.push_back({surface, {}});
  return boundary;
}

Problem mixed_problem(std::array<int, 3> cells, unsigned seed) {
  const auto region = [](const Point& at) {
    return at.x > 0.7 && at.y > 0.45 ? 3 : at.y + at.z > 1.01 ? 2 : 1;
  };
  return {TestBox{.cells = cells, .jitter = 0.15, .seed = seed, .region = region},
          {material_in(1, {1, 1}), material_in(2, {4, 1}), material_in(3, {1.5, 7})},
          {walls_on({"xmin", "zmax"}, BoundaryType::pmc), walls_on({"ymax"}, BoundaryType::absorbing)}};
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
    : device_(backend == Backend::cpu ? open_cpu() : open_gpu(ranks.rank()).device),
      part_(distribute_mesh(problem.mesh, ranks)) {
  Log log;
  solver_.emplace(Discretisation(part_, Media(part_.outline, problem.materials, problem.boundaries, log),
                                 scheme, *device_, ranks));
  meter_.emplace(*solver_);
  time_step_ = find_time_step(*solver_).seconds;
}

void Rig::start_from(const ExactFields& fields) {
  set_fields(*solver_, [&](const Point& node, const Point& /*just_inside*/) { return fields(node, 0); });
  time_ = 0;
}

void Rig::start_from_noise() {
  set_noise(*solver_, [](const PartElement& /*element*/) { return 1; });
  time_ = 0;
}

void Rig::take_steps(int steps) {
  for (int step = 0; step < steps; ++step) solver_->step(time_step_);
  time_ += steps * time_step_;
}

void Rig::run_to(double end_time) {
  const TimeGrid grid = TimeGrid::up_to(end_time - time_, time_step_);
  for (std::int64_t step = 0; step < grid.steps; ++step) solver_->step(grid.step);
  time_ = end_time;
}

EH<double> Rig::sample(const Point& position) const {
  const Buffer<double> row(*device_, field_components, Memory::pinned);
  const PointSampler sampler(*solver_, locate(position, {}, part_, solver_->space().ranks).value());
  sampler.sample(row.data());
  device_->stream().synchronize();
  const double* const v = row.data();
  return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
}

double Rig::error_from(const ExactFields& fields) const {
  // On finer nodes, so that the error of interpolation counts too.
  const ReferenceElement fine(solver_->space().scheme.order + 2);
  const Matrix to_fine = solver_->space().element.interpolation_to(fine.nodes());
  double integral = 0;
  double volume = 0;
  for_each_element(*solver_, [&](const PartElement& element, const std::vector<EH<double>>& values) {
    std::vector<EH<double>> errors = product(to_fine, values);
    for (int node = 0; node < fine.node_count(); ++node) {
      errors[node] =
          Scales::from_si(errors[node] - fields(position_in(element.corners, fine.nodes()[node]), time_));
    }
    const double own_volume = curlew::volume_of(element.corners);
    volume += own_volume;
    for (const EH<double>& mode : product(fine.mass_factor(), errors)) {
      integral += own_volume * (dot(mode.E, mode.E) + dot(mode.H, mode.H));
    }
  });
  const Communicator& ranks = solver_->space().ranks;
  integral = ranks.sum(integral);
  return std::sqrt(integral / ranks.sum(volume));
}

std::vector<double> Rig::all_values() const {
  const std::int64_t per_element = std::int64_t{field_components} * solver_->space().element.node_count();
  std::vector<double> all(part_.outline.element_count * per_element);
  for_each_element(*solver_, [&](const PartElement& element, const std::vector<EH<double>>& values) {
    auto out = all.begin() + element.number.value() * per_element;
    for (const EH<double>& value : values) {
      const EH<double> q = Scales::from_si(value);
      for (const double component : {q.E.x, q.E.y, q.E.z, q.H.x, q.H.y, q.H.z}) *out++ = component;
    }
  });
  solver_->space().ranks.sum_to_root(all);
  return all;
}

double relative_difference(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) return NAN;
  double difference = 0;
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i] - b[i])) return NAN;
    difference = std::max(difference, std::abs(a[i] - b[i]));
    largest = std::max(largest, std::abs(b[i]));
  }
  return difference / largest;
}

}  // namespace curlew::test
