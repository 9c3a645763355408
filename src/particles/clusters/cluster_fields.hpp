#pragma once

#include "particles/push/particle_fields.hpp"

namespace curlew::particles {

enum class ClusterStatus : std::uint8_t {
  flying,
  absorbed,
  started_outside,
  unconstrained,
  not_finite,
  spins_too_fast,
  step_limit
};

/// The state of a cluster as a whole, apart from its sites.
struct ClusterHead {
  Point anchor;        ///< the position of the first site with mass, in metres
  Vec3<double> drift;  ///< that site's velocity, in cluster units; double, so that weak forces add up
  double time;         ///< in seconds
  double last_step;    ///< in cluster units
  double jerk;         ///< the latest rate of change of the acceleration by E, in cluster units
  std::int64_t id, steps;
  std::int32_t element;
  ClusterStatus status;
  bool is_leaving;  ///< it moves to another rank through `face` when the field step ends
  bool has_left;
  bool is_coarse;  ///< an adaptive step has far exceeded its tolerance
  std::uint8_t face;
};

/// The fields at a cluster's sites, in SI. Unless `is_general`, they are uniform and there is no mesh.
template <class T, bool is_general>
struct ClusterFields {
  EB<T> uniform;
  GeneralField<double> applied;  ///< its sum may be null; double, since a cluster is tiny
  ParticleFields<T, true> mesh;  ///< its elements may be null
  const PeriodicMap* periodic_maps;

  CURLEW_HOST_DEVICE bool has_a_mesh() const { return is_general && mesh.elements != nullptr; }

  /// All sites use the polynomials of the element that holds the anchor.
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

  /// Walks the anchor to its element. Returns the inward normal of a reflecting wall that it crossed, or 0.
  CURLEW_HOST_DEVICE Point follow(ClusterHead& head) const {
    head.is_leaving = false;
    // A step covers a small part of an element. The rest of a longer walk waits for the next step.
    constexpr int most_faces = 64;
    for (int faces = 0; faces < most_faces; ++faces) {
      const ParticleElement<T>& element = mesh.elements[head.element];
      const Point place = place_of(head.element, head.anchor);
      const int face = face_beyond(place);
      if (face < 0) break;
      head.face = static_cast<std::uint8_t>(face);
      const Passing passing = element.passings[face];
      if (passing == Passing::into_element) {
        head.element = element.neighbours[face] / faces_per_element;
      } else if (passing == Passing::periodic) {
        const Point weights = weights_on(face, place);
        MeshParticle probe{.place = place_on(face, 1 / (weights.x + weights.y + weights.z) * weights),
                           .face = head.face};
        const Point beside = head.anchor - mesh.position(element, probe.place);
        pass(periodic_maps[element.neighbours[face]], probe);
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
    // The point is in or near the element, so a few Newton iterations suffice.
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

}  // namespace curlew::particles
