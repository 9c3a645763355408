#include "dg/edges/edge_correction.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include "core/eigen_tensor.hpp"
#include "dg/edges/metal_corners.hpp"
#include "dg/edges/ring_medium.hpp"

namespace curlew::dg {
namespace {

/// The correction of one ring, for E or for H.
struct RingChange {
  double excess = 0;            ///< the logarithm of the factor by which the energy is too large
  std::vector<Tensor> sectors;  ///< the change in the logarithm of each one's constant
};

struct RingChanges {
  RingChange electric, magnetic;
};

/// A ring's cost grows as the ninth power of the degree, and beyond this the error follows its asymptote.
constexpr int highest_solved_degree = 6;

/// The whole excess over the ring's own, which misses the elements that touch the edge at a vertex only. The
/// constant is fitted to strips, fins, irises and ridges, at orders 1 to 5.
double share_beyond_the_ring(int order) { return 1 + 1.05 / order; }

class RingCorrector {
 public:
  RingCorrector(const mesh::Mesh& mesh, const Media& media, int order, std::optional<double> hertz)
      : mesh_(mesh),
        media_(media),
        hertz_(hertz),
        degree_(order + 1),
        solved_degree_(std::min(degree_, highest_solved_degree)),
        galerkin_(solved_degree_) {}

  RingChanges operator()(const Wedge& wedge, const Envelope& envelope) const {
    std::vector<Tensor> permittivities, permeabilities;
    for (const Wedge::Sector& sector : wedge.sectors) {
      const Material& material = media_.material(mesh_[sector.element].regions);
      const auto turned = [&](const Tensor& constant) {
        return wedge.axes * constant * transposed(wedge.axes);
      };
      permittivities.push_back(turned(permittivity_of(material)));
      permeabilities.push_back(turned(material.permeability.tensor()));
    }
    const std::array is_magnetic{!wedge.is_electric[0], !wedge.is_electric[1]};
    return {changes_for({wedge, std::move(permittivities), wedge.is_electric}, wedge, envelope),
            changes_for({wedge, std::move(permeabilities), is_magnetic}, wedge, envelope)};
  }

 private:
  Tensor permittivity_of(const Material& material) const {
    const Complex added = hertz_ ? material.susceptibility(*hertz_) : 0;
    constexpr double least_ratio = 1e-3;  // ε passes through 0 in a plasma
    return std::max(std::abs(1.0 + added / material.permittivity.mean()), least_ratio) *
           material.permittivity.tensor();
  }

  double error_of(const SingularField& field, const Wedge& wedge, const Envelope& envelope) const {
    const double direct = galerkin_.relative_error(wedge, field, field.is_grounded(), envelope);
    if (envelope.is_one()) return direct;
    // An envelope turns the field a little, so that it misses the conditions at walls and interfaces. That
    // false error is bounded by taking the envelope's effect from a uniform medium with free walls.
    const SingularField uniform(wedge, std::vector(wedge.sectors.size(), Tensor::identity()),
                                {false, wedge.is_mixed()});
    const double gain =
        galerkin_.relative_error(wedge, uniform, {}, envelope) / galerkin_.relative_error(wedge, uniform, {});
    return std::min(direct, gain * galerkin_.relative_error(wedge, field, field.is_grounded()));
  }

  RingChange changes_for(const SingularField& field, const Wedge& wedge, const Envelope& envelope) const {
    const std::size_t sectors = wedge.sectors.size();
    if (field.exponent() >= 1) {
      return {0, std::vector<Tensor>(sectors)};  // the media have made this field regular
    }
    const Envelope in_media = envelope.weakened_by(wedge.exponent() - field.exponent());
    const double error = error_of(field, wedge, in_media);
    if (!(error > 0)) return {0, std::vector<Tensor>(sectors)};
    // At an edge, the error in energy falls as the degree to the power -4ν.
    const double beyond_solved = std::pow((solved_degree_ + 0.25) / (degree_ + 0.25), 4 * field.exponent());
    const double excess = share_beyond_the_ring(degree_ - 1) * beyond_solved * error;

    // The PML is stable only in a medium that has its axes.
    const bool touches_the_pml = std::ranges::any_of(wedge.sectors, [&](const Wedge::Sector& sector) {
      return media_.material(mesh_[sector.element].regions).is_pml;
    });
    std::vector<Tensor> changes = touches_the_pml ? std::vector(sectors, Tensor::identity())
                                                  : selective_change(wedge, field, in_media, galerkin_);
    for (Tensor& change : changes) change = -excess * change;
    return {excess, changes};
  }

  const mesh::Mesh& mesh_;
  const Media& media_;
  std::optional<double> hertz_;
  int degree_, solved_degree_;
  RingGalerkin galerkin_;
};

/// A corner's excess follows that of its edges, whatever the order and the elements' shapes. The constant is
/// fitted to open-ended strips and patches.
double excess_at(const MetalCorner& corner, const std::vector<RingChanges>& rings) {
  constexpr double share = 0.33;
  double sum = 0;
  for (const int wedge : corner.wedges) {
    sum += (corner.is_electric ? rings[wedge].electric : rings[wedge].magnetic).excess;
  }
  return share * corner.sharpness * sum / static_cast<double>(corner.wedges.size());
}

/// The field moves out of a ring whose constant is lowered. To second order, the exponential allows for that.
Tensor factor_of(const Eigen::Matrix3d& logarithm) {
  const auto root_of = [](double exponent) {
    constexpr double least = 0.4;  // this bounds the cost in the time step where the estimate means little
    return std::sqrt(std::clamp(std::exp(exponent), least, 1 / least));
  };
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> principal(logarithm);
  const Eigen::Matrix3d& axes = principal.eigenvectors();
  const Eigen::Matrix3d m = axes * principal.eigenvalues().unaryExpr(root_of).asDiagonal() * axes.transpose();
  return tensor_of(m.selfadjointView<Eigen::Upper>());
}

}  // namespace

int correct_edges(const Media& media, int order, std::optional<double> hertz, mesh::Mesh& mesh) {
  const std::vector<Wedge> wedges = find_wedges(mesh, media);
  std::vector<const Wedge*> sharp;
  for (const Wedge& wedge : wedges) {
    if (wedge.is_sharp()) sharp.push_back(&wedge);
  }
  if (sharp.empty()) return 0;

  const auto count = static_cast<int>(sharp.size());
  const EnvelopeFinder envelope_of(mesh, media, wedges);
  const RingCorrector changes_of(mesh, media, order, hertz);
  std::vector<RingChanges> changes(count);
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < count; ++i) changes[i] = changes_of(*sharp[i], envelope_of(*sharp[i]));

  struct Logarithms {
    Eigen::Matrix3d electric = Eigen::Matrix3d::Zero(), magnetic = Eigen::Matrix3d::Zero();
  };
  std::map<mesh::GlobalElement, Logarithms> sums;
  for (int i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < sharp[i]->sectors.size(); ++j) {
      Logarithms& own = sums[sharp[i]->sectors[j].element];
      own.electric += matrix_of(changes[i].electric.sectors[j]);
      own.magnetic += matrix_of(changes[i].magnetic.sectors[j]);
    }
  }
  for (const MetalCorner& corner : find_corners(sharp, mesh, media)) {
    const double excess = excess_at(corner, changes);
    for (const mesh::GlobalElement element : corner.elements) {
      Logarithms& own = sums[element];
      (corner.is_electric ? own.electric : own.magnetic).diagonal().array() -= excess;
    }
  }
  for (const auto& [element, own] : sums) {
    mesh.corrected[element] = {factor_of(own.electric), factor_of(own.magnetic)};
  }
  return count;
}

void limit_correction(const Point& tilt, const Media& media, mesh::MeshPart& part) {
  const Tensor crossing{{0, -tilt.z, tilt.y}, {tilt.z, 0, -tilt.x}, {-tilt.y, tilt.x, 0}};
  const auto weakened = [](const Mat3<float>& jacobian) {
    return convert<float>(
        tensor_of(0.8 * matrix_of(convert<double>(jacobian)) + 0.2 * Eigen::Matrix3d::Identity()));
  };
  for (mesh::PartElement& element : part.elements) {
    mesh::MediumFactors& factors = element.factors;
    if (factors.are_one()) continue;
    const double speed = media.material(element.regions).speed(), used = norm(tilt) * speed;
    factors.limit_to(std::sqrt((1 + used) / 2));
    // Lifting a sheet that lies along the tilt changes no speed in that direction.
    const auto along_the_tilt = [&] {
      return speed *
             matrix_of(inverse(factors.electric()) * crossing * inverse(factors.magnetic())).operatorNorm();
    };
    for (int tries = 0; tries < 50 && along_the_tilt() > 0.5 + used / (1 + used); ++tries) {
      factors.thicken({weakened(factors.thickening().electric), weakened(factors.thickening().magnetic)});
    }
  }
}

}  // namespace curlew::dg
