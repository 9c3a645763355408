#include "dg/edges/envelope.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>

namespace curlew::dg {
namespace {

bool lies_on_a_wall(Complex position, const Wedge& wedge) {
  constexpr double radians = 0.1;
  return std::abs(std::arg(position)) < radians ||
         std::abs(std::arg(position * std::polar(1.0, -wedge.angle))) < radians;
}

/// An edge that is skew, or that ends, may seem to lie inside the ring, where the field must be regular.
Complex outside_the_ring(Complex position, const Wedge& wedge) {
  const auto cross_of = [](Complex a, Complex b) { return (std::conj(a) * b).imag(); };
  for (const Wedge::Sector& sector : wedge.sectors) {
    const Complex first = in_cross_section(sector.first), second = in_cross_section(sector.second);
    const double of_first = cross_of(position, second) / cross_of(first, second);
    const double of_second = cross_of(first, position) / cross_of(first, second);
    constexpr double rounding = 1e-9;
    if (std::min(of_first, of_second) > -rounding && of_first + of_second < 1) {
      position /= of_first + of_second;
    }
  }
  return position;
}

/// Empty unless the other edge passes through the wedge's cross-section, and changes the field there.
std::optional<Envelope::Factor> factor_of(const Wedge& other, const Wedge& wedge) {
  const Point middle = 0.5 * (wedge.ends[0] + wedge.ends[1]);
  const Point from = wedge.axes * (other.ends[0] - middle), to = wedge.axes * (other.ends[1] - middle);
  if ((from.z > 0) == (to.z > 0)) return std::nullopt;
  Complex position = in_cross_section(from + from.z / (from.z - to.z) * (to - from));
  // This is the wedge itself, or one behind its walls.
  if (constexpr double rounding = 1e-6; std::abs(position) < rounding * wedge.length) return std::nullopt;

  double strength = 1 - other.exponent();
  if (!other.is_sharp()) {
    if (!lies_on_a_wall(position, wedge)) return std::nullopt;
    if (other.is_concave()) {
      strength = -0.25;  // the two feet of a fin then make its field uniform far away
    } else {
      position *= 2;  // the wall ends on a mirror, which holds the wedge's image
      strength = 1 - wedge.exponent();
    }
  }
  // The power is -1/2 for two rims, and vanishes as either edge flattens or as they turn to cross.
  const double alignment = std::pow((to.z - from.z) / norm(to - from), 2);
  return {{position, -2 * (1 - wedge.exponent()) * strength * alignment}};
}

}  // namespace

Complex Envelope::operator()(Complex at) const {
  Complex logarithm = ground ? ground->log_factor(at) : 0;
  for (const Factor& factor : factors) {
    const Complex base = 1.0 - at / factor.position;
    logarithm += factor.power * Complex(std::log(std::norm(base)) / 2, std::arg(base));
  }
  return std::exp(logarithm);
}

Envelope Envelope::weakened_by(double amount) const {
  Envelope weaker = *this;
  for (Factor& factor : weaker.factors) {
    const double share = std::max(0.0, std::min(amount, -factor.power));
    factor.power += share;
    amount -= share;
  }
  return weaker;
}

EnvelopeFinder::EnvelopeFinder(const mesh::Mesh& mesh, const Media& media, const std::vector<Wedge>& wedges)
    : mesh_(mesh), media_(media) {
  for (const Wedge& wedge : wedges) {
    for (const Wedge::Sector& sector : wedge.sectors) {
      wedges_by_element_[sector.element.value()].push_back(&wedge);
    }
  }
}

std::vector<mesh::GlobalElement> EnvelopeFinder::elements_near(const Wedge& wedge) const {
  // A breadth-first search of so many elements reaches about three edge lengths.
  constexpr std::size_t most_elements = 300;
  std::vector<mesh::GlobalElement> queue;
  std::unordered_set<int> seen;
  const auto visit = [&](mesh::GlobalElement element) {
    if (queue.size() < most_elements && seen.insert(element.value()).second) queue.push_back(element);
  };
  for (const Wedge::Sector& sector : wedge.sectors) visit(sector.element);
  for (std::size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const mesh::GlobalElement element = queue[next];
    for (int face = 0; face < faces_per_element; ++face) {
      if (is_passable({element, face}, mesh_, media_)) visit(mesh_[element].neighbours[face].element());
    }
  }
  return queue;
}

std::vector<const Wedge*> EnvelopeFinder::wedges_in(const std::vector<mesh::GlobalElement>& elements) const {
  std::vector<const Wedge*> near;
  for (const mesh::GlobalElement element : elements) {
    if (const auto own = wedges_by_element_.find(element.value()); own != wedges_by_element_.end()) {
      near.insert(near.end(), own->second.begin(), own->second.end());
    }
  }
  std::ranges::sort(near);
  near.erase(std::unique(near.begin(), near.end()), near.end());
  return near;
}

Envelope EnvelopeFinder::operator()(const Wedge& wedge) const {
  const std::vector<mesh::GlobalElement> near = elements_near(wedge);
  Envelope envelope;
  std::vector<Complex> sharp_edges;
  for (const Wedge* other : wedges_in(near)) {
    const std::optional<Envelope::Factor> factor = factor_of(*other, wedge);
    if (!factor) continue;
    if (factor->power < 0) sharp_edges.push_back(factor->position);
    envelope.factors.push_back({outside_the_ring(factor->position, wedge), factor->power});
  }
  envelope.ground = find_ground_plane(wedge, sharp_edges, near, mesh_, media_);
  // Far away, the field falls no faster than a line charge's, and does not grow. The nearest edges count
  // first.
  std::ranges::stable_sort(envelope.factors, {},
                           [](const Envelope::Factor& each) { return std::abs(each.position); });
  double far_exponent = wedge.exponent();
  for (Envelope::Factor& factor : envelope.factors) {
    factor.power = std::clamp(factor.power, -far_exponent, 1 - far_exponent);
    far_exponent += factor.power;
  }
  std::erase_if(envelope.factors, [](const Envelope::Factor& each) { return each.power == 0; });
  return envelope;
}

}  // namespace curlew::dg
