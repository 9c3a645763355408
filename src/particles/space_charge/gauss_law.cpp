#include "particles/space_charge/gauss_law.hpp"

#include "dg/access/displacement.hpp"

namespace curlew::particles {
namespace {

std::int64_t vertex_count(const dg::Discretisation& space) {
  std::int32_t last = 0;
  for (const mesh::PartElement& element : space.part.elements) {
    last = std::max(last, *std::max_element(element.vertices.begin(), element.vertices.end()));
  }
  return std::llround(space.ranks.max(last)) + 1;
}

bool is_open(const mesh::PartElement& element, int corner, const dg::Media& media) {
  const dg::Material& material = media.material(element.regions);
  for (int face = 0; face < faces_per_element; ++face) {
    const dg::Boundary* const wall = media.wall(element.faces[face]);
    if (face != corner && wall != nullptr && !wall->is_magnetic) return true;
  }
  return material.carries_currents() || material.is_pml;
}

}  // namespace

std::vector<std::array<double, 2>> GaussLaw::sum_by_vertex(const auto& of_corner) const {
  struct Share {
    std::int32_t index;
    std::array<double, 2> values;
  };
  std::vector<std::array<double, 2>> sums(owners_.size());
  const auto add = [&](const Share& share) {
    for (int i = 0; i < 2; ++i) sums[share.index - owners_.begin()][i] += share.values[i];
  };
  std::vector<Share> away;
  for (int index = 0; index < space_.part.size(); ++index) {
    for (int corner = 0; corner < 4; ++corner) {
      const Share share{space_.part.elements[index].vertices[corner], of_corner(index, corner)};
      share.index >= owners_.begin() && share.index < owners_.end() ? add(share) : away.push_back(share);
    }
  }
  for (const Share& share : owners_.send(away)) add(share);
  return sums;
}

GaussLaw::GaussLaw(const dg::Solver& solver, const std::vector<int>& driven)
    : space_(solver.space()),
      snapshot_(solver),
      owners_(vertex_count(space_), space_.ranks),
      at_rest_(space_.part.size()) {
  std::vector<bool> is_driven(space_.part.size());
  for (const int index : driven) is_driven[index] = true;
  const auto uses_and_openings = [&](int index, int corner) {
    return std::array{
        1.0, is_driven[index] || is_open(space_.part.elements[index], corner, space_.media) ? 1.0 : 0.0};
  };
  // Joining periodic faces leaves vertex numbers that no element uses.
  for (const auto& [uses, openings] : sum_by_vertex(uses_and_openings)) {
    is_closed_.push_back(uses > 0 && openings == 0);
  }
}

void GaussLaw::add_static_charge(const MeshParticle& particle, double charge) {
  const Barycentric weights = weights_of(particle.place);
  for (int corner = 0; corner < 4; ++corner) {
    at_rest_[particle.element][corner] += charge * particle.weight * weights[corner];
  }
}

double GaussLaw::error(const std::vector<ElementCharge>& flying) {
  snapshot_.capture();
  snapshot_.wait();
  std::vector<std::array<double, 4>> fluxes(space_.part.size());
#pragma omp parallel for schedule(dynamic, 64)
  for (int index = 0; index < space_.part.size(); ++index) {
    fluxes[index] =
        corner_charges(space_, mesh::LocalElement{index}, snapshot_.read(mesh::LocalElement{index}));
  }
  const auto residuals_and_sizes = sum_by_vertex([&](int index, int corner) {
    const double flux = fluxes[index][corner] / si::elementary_charge;
    return std::array{
        flux - flying[index].at_corners[corner] - at_rest_[index][corner],
        std::abs(flux) + std::max(flying[index].unsigned_sum / 4, std::abs(at_rest_[index][corner]))};
  });

  const bool is_first = !first_residuals_;
  std::vector<double>& first = is_first ? first_residuals_.emplace(owners_.size()) : *first_residuals_;
  double worst = -1;
  for (std::size_t vertex = 0; const auto& [residual, size] : residuals_and_sizes) {
    if (is_first) first[vertex] = residual;
    if (is_closed_[vertex]) worst = std::max(worst, std::abs(residual - first[vertex]));
    scale_ = std::max(scale_, size);
    ++vertex;
  }
  worst = space_.ranks.max(worst);
  scale_ = space_.ranks.max(scale_);
  return worst < 0 ? NAN : scale_ > 0 ? worst / scale_ : 0;
}

void GaussLaw::serialize(const checkpoint::State& state) {
  const auto start_of = [](int element) { return std::int64_t{4} * element; };
  state.rows<double>(
      "at_rest", {{{reinterpret_cast<double*>(at_rest_.data()), 4 * at_rest_.size()},
                   checkpoint::RowLayout::of(checkpoint::all_elements_of(space_.part), start_of, {{4, 1}})}});
  state.anywhere("first_residuals", first_residuals_.value());
  state.common("scale", scale_);
}

}  // namespace curlew::particles
