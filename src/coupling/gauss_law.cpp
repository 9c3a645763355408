#include "coupling/gauss_law.hpp"

#include "coupling/place.hpp"
#include "maxwell/displacement.hpp"

namespace curlew {

GaussLaw::GaussLaw(const Solver& solver, const std::vector<int>& driven)
    : space_(solver.space()), snapshot_(solver), at_rest_(space_.part.size()) {
  std::int32_t last_vertex = 0;
  for (const PartElement& element : space_.part.elements) {
    last_vertex = std::max(last_vertex, *std::max_element(element.vertices.begin(), element.vertices.end()));
  }
  is_open_.resize(static_cast<std::size_t>(space_.ranks.max(last_vertex)) + 1);
  const auto open = [&](const PartElement& element, int spared_corner) {
    for (int corner = 0; corner < 4; ++corner) {
      is_open_[element.vertices[corner]] += corner == spared_corner ? 0 : 1;
    }
  };
  for (const int index : driven) open(space_.part.elements[index], -1);
  for (const PartElement& element : space_.part.elements) {
    const Material& material = space_.media.material(element.regions);
    if (material.carries_currents() || material.is_layer) open(element, -1);
    for (int face = 0; face < faces_per_element; ++face) {
      const std::optional<Boundary> wall = space_.media.wall(element.faces[face]);
      if (wall && wall->type != BoundaryType::pmc) open(element, face);
    }
  }
  space_.ranks.sum_to_root(is_open_);
  // Periodic copies leave numbers that no element has.
  std::vector<double> uses(is_open_.size());
  for (const PartElement& element : space_.part.elements) {
    for (const std::int32_t vertex : element.vertices) ++uses[vertex];
  }
  space_.ranks.sum_to_root(uses);
  for (std::size_t vertex = 0; vertex < uses.size(); ++vertex) {
    has_a_closed_vertex_ = has_a_closed_vertex_ || (uses[vertex] > 0 && is_open_[vertex] == 0);
  }
}

void GaussLaw::note(const MeshParticle& particle, double charge, bool has_ended) {
  const Barycentric weights = weights_of(particle.place);
  for (int corner = 0; corner < 4; ++corner) {
    at_rest_[particle.element][corner] += (has_ended ? 1 : -1) * charge * particle.weight * weights[corner];
  }
}

double GaussLaw::error(const std::vector<ElementCharge>& flying) {
  snapshot_.capture();
  snapshot_.wait();
  std::vector<std::array<double, 4>> fluxes(space_.part.size());
#pragma omp parallel for schedule(dynamic, 64)
  for (int index = 0; index < space_.part.size(); ++index) {
    fluxes[index] = corner_charges(space_, LocalElement{index}, snapshot_.read(LocalElement{index}));
  }
  std::vector<double> residuals(is_open_.size());
  std::vector<double> sizes(is_open_.size());
  for (int index = 0; index < space_.part.size(); ++index) {
    for (int corner = 0; corner < 4; ++corner) {
      const std::int32_t vertex = space_.part.elements[index].vertices[corner];
      const double flux = fluxes[index][corner] / si::elementary_charge;
      residuals[vertex] += flux - flying[index].at_corners[corner] - at_rest_[index][corner];
      sizes[vertex] +=
          std::abs(flux) + std::max(flying[index].unsigned_sum / 4, std::abs(at_rest_[index][corner]));
    }
  }
  space_.ranks.sum_to_root(residuals);
  space_.ranks.sum_to_root(sizes);
  if (first_residuals_.empty()) first_residuals_ = residuals;
  double worst = 0;
  for (std::size_t vertex = 0; vertex < residuals.size(); ++vertex) {
    scale_ = std::max(scale_, sizes[vertex]);
    if (is_open_[vertex] == 0) {
      worst = std::max(worst, std::abs(residuals[vertex] - first_residuals_[vertex]));
    }
  }
  if (!space_.ranks.is_root()) return 0;
  return !has_a_closed_vertex_ ? NAN : scale_ > 0 ? worst / scale_ : 0;
}

}  // namespace curlew
