#pragma once

#include <span>

#include "core/box_tree.hpp"
#include "core/constants.hpp"
#include "physics/bernstein.hpp"

namespace curlew {

template <class T>
struct ModeCell {
  Vec3<T> origin;     ///< corner 0
  Mat3<T> gradients;  ///< of r, s and t on the straight twin
  int curved;         ///< its place among the shapes, or -1
};

/// An oscillating field on the tetrahedra of an earlier run. It is 0 outside them.
template <class T>
struct ModeField {
  std::span<const BoxTree::Branch> tree;
  const ModeCell<T>* cells;
  const FourVectors<T>* shapes;
  const FourVectors<T>* series;  ///< E and B at the time 0, and a quarter of a period later
  int order, terms, cell_count;
  double wave_number;
  T cell_size;  ///< of a small one

  /// `hint` is the cell to try first, and becomes the one that holds the point.
  CURLEW_HOST_DEVICE FourVectors<T> operator()(const Vec3<T>& at, int& hint) const {
    Vec3<T> place{};
    bool is_found = hint < cell_count && holds(hint, at, place);
    for (std::size_t next = 0; !is_found && next < tree.size();) {
      const BoxTree::Branch& branch = tree[next];
      const bool is_near = distance_to(branch.bounds, at) <= 0;
      is_found = is_near && branch.size == 1 && holds(branch.box, at, place);
      if (is_found) hint = branch.box;
      next += is_near ? 1 : branch.size;
    }
    return is_found ? sum_series(order, series + std::int64_t{hint} * terms, place) : FourVectors<T>{};
  }

  CURLEW_HOST_DEVICE T reach(const Vec3<T>& at) const {
    return std::max(cell_size, static_cast<T>(distance_to(tree[0].bounds, at)));
  }

 private:
  CURLEW_HOST_DEVICE static double distance_to(const Bounds& box, const Vec3<T>& at) {
    return std::max({box.min.x - at.x, at.x - box.max.x, box.min.y - at.y, at.y - box.max.y, box.min.z - at.z,
                     at.z - box.max.z});
  }
  CURLEW_HOST_DEVICE static T overshoot_of(const Vec3<T>& place) {
    return std::max({-place.x, -place.y, -place.z, place.x + place.y + place.z - 1});
  }

  CURLEW_OUT_OF_LINE bool holds(int index, Vec3<T> at, Vec3<T>& place) const {
    const ModeCell<T> cell = cells[index];
    const Vec3<T> offset = at - cell.origin;
    place = cell.gradients * offset;
    const T slack =
        static_cast<T>(1e-9) +
        16 * std::numeric_limits<T>::epsilon() *
            (1 + norm(at) * (norm(cell.gradients.x) + norm(cell.gradients.y) + norm(cell.gradients.z)));
    if (cell.curved < 0) return overshoot_of(place) <= slack;
    // Newton's method starts inside, where the map is known not to fold.
    place = {T{0.25}, T{0.25}, T{0.25}};
    constexpr int most_steps = 12;
    for (int step = 0; step < most_steps && overshoot_of(place) < 1; ++step) {
      const auto frame =
          LocalFrame<T>::of(sum_series(order, shapes + std::int64_t{cell.curved} * terms, place));
      const Vec3<T> change = frame.gradients * (offset - frame.offset);
      place = place + change;
      if (dot(change, change) < slack / 16) return overshoot_of(place) <= slack;
    }
    return false;
  }
};

}  // namespace curlew
