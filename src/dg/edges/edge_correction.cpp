#include "dg/edges/edge_correction.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "dg/edges/ring_galerkin.hpp"

namespace curlew::dg {
namespace {

/// The share by which a ring's electric and magnetic energies are too large.
struct Excess {
  double electric = 0, magnetic = 0;
};

/// A ring's cost grows as the ninth power of the degree, and beyond this the error follows its asymptote.
constexpr int highest_solved_degree = 6;

/// The excess over the ring's own error, fitted to striplines and irises. The ring misses the error in the
/// elements that touch the edge at a vertex only, most of all at a low degree. Against that, the factors also
/// act on the regular part of the field, which counts for more at a blunt edge.
double calibration(int degree, const Wedge& wedge, const Envelope& envelope) {
  using FromDegreeTwo = std::array<double, highest_solved_degree - 1>;
  constexpr FromDegreeTwo at_a_rim{1.92, 1.48, 1.30, 1.21, 1.16};
  constexpr FromDegreeTwo at_a_right_angle{2.05, 1.42, 1.02, 0.95, 0.88};
  // Two corners that are much closer than the ring is wide act as one rim.
  double radius = 0;
  for (const Wedge::Sector& sector : wedge.sectors) {
    radius += std::abs(in_cross_section(sector.first)) / static_cast<double>(wedge.sectors.size());
  }
  const double exponent = wedge.exponent() + envelope.power_at(radius / 5);
  const double bluntness = std::clamp((exponent - 1.0 / 2) / (2.0 / 3 - 1.0 / 2), 0.0, 1.0);
  return std::lerp(at_a_rim.at(degree - 2), at_a_right_angle.at(degree - 2), bluntness);
}

class ExcessEstimator {
 public:
  ExcessEstimator(const mesh::Mesh& mesh, const Media& media, int order, std::optional<double> hertz)
      : mesh_(mesh),
        media_(media),
        hertz_(hertz),
        degree_(order + 1),
        solved_degree_(std::min(degree_, highest_solved_degree)),
        galerkin_(solved_degree_) {}

  Excess operator()(const Wedge& wedge, const Envelope& envelope) const {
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
    return {excess_of({wedge, std::move(permittivities), wedge.is_electric}, wedge, envelope),
            excess_of({wedge, std::move(permeabilities), is_magnetic}, wedge, envelope)};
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
    if (envelope.factors.empty()) return direct;
    // An envelope turns the field a little, so that it misses the conditions at walls and interfaces. That
    // false error is bounded by taking the envelope's effect from a uniform medium with free walls.
    const SingularField uniform(wedge, std::vector(wedge.sectors.size(), Tensor::identity()),
                                {false, wedge.is_mixed()});
    const double gain =
        galerkin_.relative_error(wedge, uniform, {}, envelope) / galerkin_.relative_error(wedge, uniform, {});
    return std::min(direct, gain * galerkin_.relative_error(wedge, field, field.is_grounded()));
  }

  double excess_of(const SingularField& field, const Wedge& wedge, const Envelope& envelope) const {
    if (field.exponent() >= 1) return 0;  // the media have made this field regular
    // At an edge, the error in energy falls as the degree to the power -4ν.
    const double beyond_solved = std::pow((solved_degree_ + 0.25) / (degree_ + 0.25), 4 * field.exponent());
    const Envelope in_media = envelope.weakened_by(wedge.exponent() - field.exponent());
    const double error = error_of(field, wedge, in_media);
    return error > 0 ? calibration(solved_degree_, wedge, in_media) * beyond_solved * error : 0;
  }

  const mesh::Mesh& mesh_;
  const Media& media_;
  std::optional<double> hertz_;
  int degree_, solved_degree_;
  RingGalerkin galerkin_;
};

/// The field moves out of a ring whose constant is lowered. To second order, exp(-excess) allows for that.
float lowered(float factor, double excess) {
  constexpr double least = 0.4;  // this bounds the cost in the time step where the estimate means little
  return static_cast<float>(std::max(factor * std::exp(-excess), least));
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
  const ExcessEstimator excess_of(mesh, media, order, hertz);
  std::vector<Excess> excesses(count);
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < count; ++i) excesses[i] = excess_of(*sharp[i], envelope_of(*sharp[i]));

  for (int i = 0; i < count; ++i) {
    for (const Wedge::Sector& sector : sharp[i]->sectors) {
      mesh::MediumFactors& factors = mesh[sector.element].factors;
      factors = {lowered(factors.permittivity, excesses[i].electric),
                 lowered(factors.permeability, excesses[i].magnetic)};
    }
  }
  return count;
}

}  // namespace curlew::dg
