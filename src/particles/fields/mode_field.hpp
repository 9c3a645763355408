#pragma once

#include <span>

#include "core/box_tree.hpp"
#include "core/constants.hpp"
#include "core/mirror_plane.hpp"
#include "particles/fields/arc.hpp"
#include "physics/atomic.hpp"
#include "physics/bernstein.hpp"

namespace curlew::particles {

template <class T>
struct ModeCell {
  Vec3<T> origin;     ///< corner 0
  Mat3<T> gradients;  ///< of r, s and t on the affine element
  int curved;         ///< its index in `shapes`, or -1 if it is affine
};

enum class ModeRegion { outside, inside, beyond_a_cut };

/// A mode's row of counts, by which a run tells that its beam misses the mode. They count tracks or, when a
/// solver runs, pieces of tracks between its steps.
struct ModeCount {
  enum Entry : int {
    moved,   ///< all charged tracks
    met,     ///< those that entered the mode
    passed,  ///< those that passed its centre at closest approach
    beyond,  ///< those that passed it beyond a flat wall, where a larger model would continue
    entries
  };
};

/// One track's record. Each mask has a bit per mode.
struct ModeTrace {
  int cell = 0;  ///< the last cell found, which is tried first
  bool has_moved = false;
  std::uint64_t met = 0, passed = 0, beyond = 0;

  /// Modes from 63 on share the last bit.
  CURLEW_HOST_DEVICE static std::uint64_t bit_of(int mode) {
    return std::uint64_t{1} << (mode < 63 ? mode : 63);
  }

  CURLEW_HOST_DEVICE void add_to(double* counts, int modes) const {
    for (int mode = 0; has_moved && mode < modes; ++mode, counts += ModeCount::entries) {
      kernels::atomic_add(counts[ModeCount::moved], 1.0);
      if ((met & bit_of(mode)) != 0) kernels::atomic_add(counts[ModeCount::met], 1.0);
      if ((passed & bit_of(mode)) != 0) kernels::atomic_add(counts[ModeCount::passed], 1.0);
      if ((beyond & bit_of(mode)) != 0) kernels::atomic_add(counts[ModeCount::beyond], 1.0);
    }
  }
};

/// A saved mode: a harmonic field on an earlier run's mesh and its mirror images, and 0 elsewhere.
template <class T>
struct ModeField {
  Point offset;  ///< the translation of the whole mode
  std::span<const BoxTree::Branch> tree;
  const ModeCell<T>* cells;
  const kernels::FourVectors<T>* shapes;
  const kernels::FourVectors<T>* series;  ///< E and B at the time 0, and a quarter of a period later
  int order, terms, cell_count;
  double wave_number;
  T cell_size;  ///< the size of a small cell
  std::span<const MirrorPlane> mirrors;
  std::span<const HalfSpace> cuts;   ///< flat sides that truncate the field, which is unknown beyond them
  Bounds surroundings;               ///< bounds the mesh, and its images in the cuts
  std::span<const HalfSpace> walls;  ///< flat metal sides, which may be unmarked symmetry planes
  Point centre;                      ///< of the mesh, including the offset

  struct Sample {
    kernels::FourVectors<T> value;
    ModeRegion where;
  };

  /// `hint` is the cell to try first, and becomes the one that holds the point.
  CURLEW_HOST_DEVICE Sample operator()(const Point& point, int& hint) const {
    const Folding folding = fold(point - offset, mirrors);
    Vec3<T> place{};
    const ModeRegion where = locate(folding.point, hint, place);
    if (where != ModeRegion::inside) return {{}, where};
    kernels::FourVectors<T> value = kernels::sum_series(order, series + std::int64_t{hint} * terms, place);
    if (folding.is_image) {
      const Mat3<T> for_e = convert<T>(folding.for_e), for_b = convert<T>(folding.for_h());
      value = {{for_e * value.at[0], for_b * value.at[1], for_e * value.at[2], for_b * value.at[3]}};
    }
    return {value, ModeRegion::inside};
  }

  CURLEW_HOST_DEVICE T reach(const Point& point) const {
    return std::max(cell_size,
                    static_cast<T>(distance_to(surroundings, fold(point - offset, mirrors).point)));
  }

  /// The fraction of a step that stays on one side of the mesh's boundary, or only just crosses it.
  CURLEW_HOST_DEVICE T trusted_share(const Arc<double>& arc, double least_blur, int hint) const {
    const auto is_inside = [&](double share) {
      Vec3<T> place{};
      return locate(fold(arc.position_at(share) - offset, mirrors).point, hint, place) == ModeRegion::inside;
    };
    const double rounding = 8 * std::numeric_limits<T>::epsilon() * (cell_size + norm(arc.start - offset)) +
                            8 * std::numeric_limits<double>::epsilon() * norm(offset);
    const double blur = (least_blur + rounding) / norm(arc.change);  // as a fraction of the step
    if (!(8 * blur < 1)) return 1;
    const bool starts_inside = is_inside(0);
    if (is_inside(1) == starts_inside) return 1;
    double low = 0, high = 1;
    while (high - low > blur) {
      const double middle = (low + high) / 2;
      (is_inside(middle) == starts_inside ? low : high) = middle;
    }
    // The fraction must still end before the boundary after it is rounded to T.
    return static_cast<T>(high < 4 * blur ? high + blur
                                          : low * (1 - 4 * std::numeric_limits<T>::epsilon()) - blur / 2);
  }

  CURLEW_HOST_DEVICE bool contains(const Point& point) const {
    return is_in_the_mesh(fold(point - offset, mirrors).point);
  }

  /// Whether the point would be inside the mode if its flat walls were symmetry planes.
  CURLEW_HOST_DEVICE bool is_beyond_a_wall(const Point& point) const {
    const Point folded = fold(point - offset, mirrors).point;
    Point image = folded;
    bool is_image = false;
    for (const HalfSpace& wall : walls) {
      if (!(wall.height_of(folded) < 0)) continue;
      image = wall.image_of(image);
      is_image = true;
    }
    return is_image && is_in_the_mesh(image);
  }

 private:
  CURLEW_HOST_DEVICE bool is_in_the_mesh(const Point& at) const {
    int hint = 0;
    Vec3<T> place{};
    return locate(at, hint, place) == ModeRegion::inside;
  }

  /// `at` must already be reflected to the mesh's side of the symmetry planes.
  CURLEW_OUT_OF_LINE ModeRegion locate(Point at, int& hint, Vec3<T>& place) const {
    if (distance_to(surroundings, at) > 0) return ModeRegion::outside;
    for (const HalfSpace& cut : cuts) {
      const double depth = -cut.height_of(at);
      if (!(depth > 0)) continue;
      // A track may end on a cut, and its last step then overshoots a little.
      if (depth > 1e-3 * cell_size) return ModeRegion::beyond_a_cut;
      at = at + depth * cut.normal;
    }
    return find(convert<T>(at), hint, place) ? ModeRegion::inside : ModeRegion::outside;
  }

  CURLEW_HOST_DEVICE bool find(const Vec3<T>& at, int& hint, Vec3<T>& place) const {
    if (hint < cell_count && holds(hint, at, place)) return true;
    for (std::size_t next = 0; next < tree.size();) {
      const BoxTree::Branch& branch = tree[next];
      const bool is_near = distance_to(branch.bounds, convert<double>(at)) <= 0;
      if (is_near && branch.size == 1 && holds(branch.box, at, place)) {
        hint = branch.box;
        return true;
      }
      next += is_near ? 1 : branch.size;
    }
    return false;
  }

  CURLEW_HOST_DEVICE static double distance_to(const Bounds& box, const Point& at) {
    return std::max({box.min.x - at.x, at.x - box.max.x, box.min.y - at.y, at.y - box.max.y, box.min.z - at.z,
                     at.z - box.max.z});
  }
  CURLEW_HOST_DEVICE static T overshoot_of(const Vec3<T>& place) {
    return std::max({-place.x, -place.y, -place.z, place.x + place.y + place.z - 1});
  }

  CURLEW_OUT_OF_LINE bool holds(int index, Vec3<T> at, Vec3<T>& place) const {
    const ModeCell<T> cell = cells[index];
    const Vec3<T> in_cell = at - cell.origin;
    place = cell.gradients * in_cell;
    const T slack =
        static_cast<T>(1e-9) +
        16 * std::numeric_limits<T>::epsilon() *
            (1 + norm(at) * (norm(cell.gradients.x) + norm(cell.gradients.y) + norm(cell.gradients.z)));
    if (cell.curved < 0) return overshoot_of(place) <= slack;
    // Newton's method starts at the centroid, where the map is known to be invertible.
    place = {T{0.25}, T{0.25}, T{0.25}};
    constexpr int most_steps = 12;
    for (int step = 0; step < most_steps && overshoot_of(place) < 1; ++step) {
      const auto frame = kernels::LocalFrame<T>::of(
          kernels::sum_series(order, shapes + std::int64_t{cell.curved} * terms, place));
      const Vec3<T> change = frame.gradients * (in_cell - frame.offset);
      place = place + change;
      if (dot(change, change) < slack / 16) return overshoot_of(place) <= slack;
    }
    return false;
  }
};

}  // namespace curlew::particles
