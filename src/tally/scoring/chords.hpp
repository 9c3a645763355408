// Cuts curved tracks into straight chords, weighted so that a tally scores the true path length.
#pragma once

#include "particles/tracking/swim.hpp"
#include "tally/segment.hpp"

namespace curlew::tally {

struct ChordedParticle {
  std::int64_t first_point;
  std::int32_t points;
  std::int32_t type;
  double weight, mass;
};

/// One step of a track, as the cubic Hermite curve through its end points and directions.
class StepCurve {
 public:
  CURLEW_HOST_DEVICE StepCurve(const particles::Kinematics<double>& from,
                               const particles::Kinematics<double>& to, double mass)
      : start_(from.position),
        run_(to.position - from.position),
        path_(to.path - from.path),
        first_bend_(bend(from.momentum)),
        last_bend_(bend(to.momentum)),
        first_energy_(particles::kinetic_energy(from.momentum, mass)),
        last_energy_(particles::kinetic_energy(to.momentum, mass)) {}

  /// How many chords stay within `sagitta` of the curve and, if `energy_matters`, within 1% in energy.
  CURLEW_HOST_DEVICE int chords(double sagitta, bool energy_matters) const {
    if (!(path_ > 0)) return 0;
    constexpr double most = 1000;
    const double curvature =
        std::max(norm(2.0 * first_bend_ + last_bend_), norm(first_bend_ + 2.0 * last_bend_));
    const double change = std::abs(last_energy_ - first_energy_);
    const double for_energy =
        energy_matters && change > 0 ? 100 * change / std::max(first_energy_, last_energy_) : 0;
    return static_cast<int>(
        std::ceil(std::min(std::max({1.0, std::sqrt(curvature / (4 * sagitta)), for_energy}), most)));
  }

  /// The chord's weight is its arc length divided by its own length.
  CURLEW_HOST_DEVICE Segment chord(int index, int count) const {
    const Point start = at(static_cast<double>(index) / count);
    const Point end = at(static_cast<double>(index + 1) / count);
    const double length = norm(end - start);
    return {start,
            end,
            length > 0 ? path_ / count / length : 0,
            first_energy_ + (last_energy_ - first_energy_) * (index + 0.5) / count,
            0,
            0};
  }

 private:
  CURLEW_HOST_DEVICE Point bend(const Vec3<double>& p) const {
    return norm(p) > 0 ? path_ / norm(p) * p - run_ : Point{};
  }
  CURLEW_HOST_DEVICE Point at(double s) const {
    return start_ + s * (run_ + (1 - s) * ((1 - s) * first_bend_ - s * last_bend_));
  }

  Point start_, run_;
  double path_;
  Point first_bend_, last_bend_;
  double first_energy_, last_energy_;
};

/// One item is one particle, and one history. After `skipped` chords, it fills `chords` from
/// `first_chords[item]` to the next item's. If `chords` is null, it only counts them, into `first_chords`.
struct CutIntoChords {
  const ChordedParticle* particles;
  const particles::TrackPoint* points;
  double sagitta;
  bool energy_matters;
  std::int64_t* first_chords;
  std::int64_t skipped;
  Segment* chords;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const ChordedParticle particle = particles[item];
    const particles::TrackPoint* const own = points + particle.first_point;
    const std::int64_t room = chords != nullptr ? first_chords[item + 1] - first_chords[item] : 0;
    std::int64_t place = -skipped;
    for (int step = 0; step + 1 < particle.points; ++step) {
      const StepCurve curve(own[step].state, own[step + 1].state, particle.mass);
      const int count = curve.chords(sagitta, energy_matters);
      for (std::int64_t i = std::max<std::int64_t>(0, -place); i < count && place + i < room; ++i) {
        const Segment chord = curve.chord(static_cast<int>(i), count);
        chords[first_chords[item] + place + i] = {chord.start,
                                                  chord.end,
                                                  particle.weight * chord.weight,
                                                  chord.energy,
                                                  static_cast<std::int32_t>(item),
                                                  particle.type};
      }
      place += count;
    }
    if (chords == nullptr) first_chords[item] = place;
  }
};

}  // namespace curlew::tally
