// By reciprocity, what some currents radiate into a direction is their reaction with a wave that comes from
// there.
#pragma once

#include "dg/dft/surface_fields.hpp"
#include "dg/space/layer_stack.hpp"

namespace curlew::dg {

/// One rank's equivalent currents at one frequency, on the host, in a layered background.
class LayeredRadiation {
 public:
  /// All must outlive it.
  LayeredRadiation(const LayerStack& stack, const std::vector<RadiatingPoint>& points,
                   std::vector<EquivalentCurrents> currents, double hertz)
      : stack_(stack), points_(points), currents_(std::move(currents)), hertz_(hertz) {}

  /// The far field, scaled so that it has its true intensity in `medium`. None goes into a ground, or into a
  /// half-space with loss.
  Vec3<Complex> far_field(const Point& outward, const Material& medium) const;

  /// The power that these scattered fields take from a wave with this E at the origin, in W.
  double extinction(const Point& direction, const Vec3<Complex>& e) const;

 private:
  /// The sums of  E · J  and of  H · M.
  std::array<Complex, 2> reaction_with(const LayerStack::Wave& wave, bool conjugates) const;

  const LayerStack& stack_;
  const std::vector<RadiatingPoint>& points_;
  std::vector<EquivalentCurrents> currents_;
  double hertz_;
};

}  // namespace curlew::dg
