#pragma once

#include "physics/particle_fields.hpp"

namespace curlew {

enum class ClusterStatus : std::uint8_t {
  flying,
  absorbed,
  started_outside,
  unconstrained,
  not_finite,
  spins_too_fast,
  step_limit
};

/// What a cluster has beside its sites.
struct ClusterHead {
  Point anchor;        ///< in metres; its first site with mass stays there
  Vec3<double> drift;  ///< the velocity of that site, in its own units. Weak forces add up in it.
  double time;         ///< in seconds
  double last_step;    ///< in its own units
  double jerk;         ///< how fast E last changed an acceleration, likewise
  std::int64_t id, steps;
  std::int32_t element;
  ClusterStatus status;
  bool is_leaving;  ///< for another rank, by `face`, when the fields' step ends
  bool has_left;
  bool is_coarse;  ///< a step that adapts has been far beyond its tolerance
  std::uint8_t face;
};

/// The fields at a cluster's sites, in SI. Only general ones vary, or have a mesh.
template <class T, bool is_general>
struct ClusterFields {
  EB<T> uniform;
  GeneralField<double> applied;  ///< its sum may be null. A cluster is tiny, so its forces need the digits.
  ParticleFields<T, true> mesh;  ///< its elements may be null
  const Gate* gates;

  CURLEW_HOST_DEVICE bool has_a_mesh() const { return is_general && mesh.elements != nullptr; }

  /// All sites take the polynomials of the anchor's element.
  CURLEW_HOST_DEVICE EB<T> operator()(const ClusterHead& head, const Point& offset) {
    EB<T> sum = uniform;
    if constexpr (is_general) {
      if (applied.sum != nullptr) {
        const EB<double> more = applied(head.anchor + offset, si::c0 * head.time);
        sum = {sum.E + convert<T>(more.E), sum.B + convert<T>(more.B)};
      }
      if (has_a_mesh()) {
        const EB<T> more = mesh(head.element, convert<T>(place_of(head.element, head.anchor + offset)),
                                static_cast<T>(si::c0 * head.time - mesh.from));
        sum = {sum.E + more.E, sum.B + static_cast<T>(1 / si::c0) * more.B};
      }
    }
    return sum;
  }

  /// Follows the anchor through the faces. Returns the inward normal of a reflecting wall that it is beyond,
  /// or 0.
  CURLEW_HOST_DEVICE Point follow(ClusterHead& head) const {
    head.is_leaving = false;
    // It moves a small part of an element a step. What is left of a longer walk waits for the next.
    constexpr int most_faces = 64;
    for (int faces = 0; faces < most_faces; ++faces) {
      const ParticleElement<T>& element = mesh.elements[head.element];
      const Point place = place_of(head.element, head.anchor);
      const int face = face_beyond(place);
      if (face < 0) break;
      head.face = static_cast<std::uint8_t>(face);
      const Passing passing = element.passings[face];
      if (passing == Passing::into_element) {
        head.element = element.beyond[face] / faces_per_element;
      } else if (passing == Passing::through_gate) {
        const Point weights = weights_on(face, place);
        MeshParticle probe{.place = place_on(face, 1 / (weights.x + weights.y + weights.z) * weights),
                           .face = head.face};
        const Point beside = head.anchor - mesh.position(element, probe.place);
        pass(gates[element.beyond[face]], probe);
        head.anchor = mesh.position(mesh.elements[probe.element], probe.place) + beside;
        head.element = probe.element;
      } else {
        head.is_leaving = passing == Passing::to_other_rank;
        if (passing == Passing::absorbed) head.status = ClusterStatus::absorbed;
        return passing == Passing::reflected ? mesh.inward_at(face, element, place) : Point{};
      }
    }
    return {};
  }

 private:
  CURLEW_HOST_DEVICE static int face_beyond(const Point& place) {
    constexpr double slack = sizeof(T) == 4 ? 2e-6 : 1e-12;
    const double first = 1 - place.x - place.y - place.z;
    const double least = std::min({first, place.x, place.y, place.z});
    if (!(least < -slack)) return -1;
    return least == first ? 0 : least == place.x ? 1 : least == place.y ? 2 : 3;
  }

  CURLEW_HOST_DEVICE Point place_of(int index, const Point& position) const {
    const ParticleElement<T>& element = mesh.elements[index];
    Point place = convert<double>(element.gradients) * (position - element.origin);
    // The point is in the element or close by, where Newton's method needs no more.
    constexpr int steps = 6;
    for (int step = 0; step < steps && element.curved >= 0; ++step) {
      const Point change = convert<double>(mesh.gradients(element, convert<T>(place))) *
                           (position - mesh.position(element, place));
      place = place + change;
      if (dot(change, change) < std::numeric_limits<T>::epsilon()) break;
    }
    return place;
  }
};

}  // namespace curlew
