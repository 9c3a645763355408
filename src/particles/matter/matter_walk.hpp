// Follows a track from medium to medium, and keeps each of its steps within one.
#pragma once

#include "particles/matter/matter_layout.hpp"
#include "particles/matter/medium.hpp"

namespace curlew::particles {

/// The materials of a case, in a device's memory.
template <class T>
struct MatterView {
  const MatterLayout* layout = nullptr;  ///< null if there are none
  const Medium<T>* media = nullptr;

  CURLEW_HOST_DEVICE bool exists() const { return layout != nullptr; }
};

template <class T>
class MatterWalk {
 public:
  MatterWalk() = default;
  CURLEW_HOST_DEVICE MatterWalk(const MatterView<T>& matter, const Point& start)
      : layout_(matter.layout), medium_(matter.media + layout_->medium_at(start)), media_(matter.media) {}

  CURLEW_HOST_DEVICE const Medium<T>& medium() const { return *medium_; }

  /// The fraction of a straight move that lies before the next border.
  CURLEW_HOST_DEVICE double free_share(const Point& from, const Point& by) const {
    return norm(by) < clearance_ ? 1 : std::min(1.0, layout_->first_border({from, by, by, by, 0, 0}));
  }

  /// If this is below 1, the caller must try again with that fraction of the step. A step may pass a border
  /// only at its very end. `start` is the arc's, without its rounding.
  CURLEW_HOST_DEVICE T trusted_share(const Point& start, const Arc<T>& arc, T path) {
    passes_a_border_ = false;
    if (!(T{1.01} * path < clearance_)) clearance_ = static_cast<T>(0.99 * layout_->clearance_at(start));
    if (!(T{1.01} * path >= clearance_)) return 1;

    // A step hits its aim only to this share of its length, so a long one stops short of the border.
    constexpr double aim = sizeof(T) == 4 ? 5e-4 : 1e-5;
    const double blur = layout_->blur;
    const double reach = aim * path < blur / 2 ? 1 : 1 + aim / 4;
    const Arc<double> precise{start,
                              convert<double>(arc.first_slope),
                              convert<double>(arc.change),
                              convert<double>(arc.last_slope),
                              0,
                              0};
    const double share = reach * layout_->first_border(precise.up_to(reach));
    if (share > reach) return 1;
    passes_a_border_ = reach == 1 && (1 - share) * path <= blur;
    if (passes_a_border_) return 1;
    const bool is_near = aim * (share * path + blur) < blur / 2;
    return static_cast<T>(std::min(is_near ? share + blur / (2 * path) : share * (1 - aim), 1 - aim / 2));
  }

  /// Call this once the step has been taken. Returns whether the medium has changed.
  CURLEW_HOST_DEVICE bool arrive(const Point& at, T path) {
    clearance_ -= path;
    if (!passes_a_border_) return false;
    passes_a_border_ = false;
    const Medium<T>* const before = medium_;
    medium_ = media_ + layout_->medium_at(at);
    return medium_ != before;
  }

 private:
  const MatterLayout* layout_ = nullptr;
  const Medium<T>* medium_ = nullptr;
  const Medium<T>* media_ = nullptr;
  T clearance_ = 0;  // a path length within which no border lies
  bool passes_a_border_ = false;
};

}  // namespace curlew::particles
