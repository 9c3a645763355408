#pragma once

#include <unordered_map>
#include <vector>

#include "dg/edges/ground_plane.hpp"

namespace curlew::dg {

/// The factor  ∏ (1 - ζ / position)^power  by which nearby edges change a wedge's singular field, in the
/// manner of a Schwarz-Christoffel map. It is exact for the other rim of a strip or slot. Without it, a strip
/// or a side that is narrower than the elements would get a fraction of its correction.
struct Envelope {
  struct Factor {
    Complex position;  ///< in the wedge's cross-section
    double power;
  };
  std::vector<Factor> factors;
  std::optional<GroundPlane> ground;  ///< which adds a factor of its own

  bool is_one() const { return factors.empty() && !ground; }
  Complex operator()(Complex at) const;

  /// The envelope for media that have already lowered the wedge's exponent by `amount`. From afar, the edges
  /// together look as they do in a uniform medium: a thick strip on a board looks like a sheet.
  Envelope weakened_by(double amount) const;
};

/// Finds the edges and the ground that run beside a wedge, and that no wall screens from it.
class EnvelopeFinder {
 public:
  /// The arguments must outlive this.
  EnvelopeFinder(const mesh::Mesh& mesh, const Media& media, const std::vector<Wedge>& wedges);

  Envelope operator()(const Wedge& wedge) const;

 private:
  std::vector<mesh::GlobalElement> elements_near(const Wedge& wedge) const;
  std::vector<const Wedge*> wedges_in(const std::vector<mesh::GlobalElement>& elements) const;

  const mesh::Mesh& mesh_;
  const Media& media_;
  std::unordered_map<int, std::vector<const Wedge*>> wedges_by_element_;
};

}  // namespace curlew::dg
