// Multiple scattering and straggling along one step, beside the mean loss that the step itself integrates.
//
// A scattered path leaves its tangent by an angle and by an offset, which are correlated. Here the particle
// turns twice: before the step, to the chord that gives the offset, and after it, to its final direction. So
// it never jumps, and passes through no border unseen. The final direction has the variance of the path that
// the step really took, even if that is shorter than planned.
#pragma once

#include "particles/draws.hpp"
#include "particles/matter/medium.hpp"

namespace curlew::particles {

template <class T>
class Scattering {
 public:
  /// `depth` is the number of radiation lengths that the particle has passed.
  CURLEW_HOST_DEVICE Scattering(const Draws& draws, double charge, double mass, double depth)
      : draws_(draws), charge_(charge), mass_(mass), depth_(depth) {}

  CURLEW_HOST_DEVICE double depth() const { return depth_; }

  /// The longest path over which the angles stay small and the speed nearly constant. `force` is that along
  /// the track, in eV/m, and `tesla` is |B|, about which the two turns would twist apart.
  CURLEW_OUT_OF_LINE double longest_path(const Medium<T>& medium, double momentum, double force,
                                         double tesla) const {
    constexpr double angle = 0.15, share_of_energy = 0.1, twist = 0.2, share_of_path = 1e-4;
    const double root_of_depth = angle * pv(momentum) / (highland_energy * charge_);
    const double longest = std::min({root_of_depth * root_of_depth / medium.per_radiation_length,
                                     share_of_energy * kinetic(momentum) / force,
                                     twist * momentum / (std::abs(charge_) * si::c0 * tesla)});
    // The steps would otherwise shrink without end at the end of the range.
    return std::fmax(longest, share_of_path * path_);
  }

  /// Returns the momentum with which to take the step.
  CURLEW_OUT_OF_LINE Point begin(const Medium<T>& medium, Point momentum, double planned_path) {
    first_size_ = norm(momentum);
    lead_ = 0;
    if (!(medium.per_radiation_length > 0 && first_size_ > 0)) return momentum;
    first_deviates_ = deviates_across(momentum);
    lead_ = spread(planned_path * medium.per_radiation_length, first_size_) / std::sqrt(3.0);
    return turned(momentum, lead_ * first_deviates_);
  }

  /// Returns the momentum after the step.
  CURLEW_OUT_OF_LINE Point end(const Medium<T>& medium, Point momentum, double path) {
    const double size = norm(momentum);
    path_ += path;
    if (!(size > 0 && first_size_ > 0)) return momentum;
    if (medium.per_radiation_length > 0) {
      const double angle = spread(path * medium.per_radiation_length, size);
      depth_ += path * medium.per_radiation_length;
      const Point across = first_deviates_ - dot(first_deviates_, momentum) / (size * size) * momentum;
      const Point carried = norm(first_deviates_) / norm(across) * across;
      momentum = turned(momentum,
                        (std::sqrt(0.75) * angle - lead_) * carried + angle / 2 * deviates_across(momentum));
    }
    if (!(medium.straggles && path > 0)) return momentum;
    const double energy =
        std::max(kinetic(size) - loss_beyond_the_mean(medium, (size + first_size_) / 2, path), 0.0);
    return std::sqrt(energy * (energy + 2 * mass_)) / size * momentum;
  }

 private:
  CURLEW_HOST_DEVICE double pv(double p) const { return p * p / std::sqrt(p * p + mass_ * mass_); }
  CURLEW_HOST_DEVICE double kinetic(double p) const {
    return p * p / (std::sqrt(p * p + mass_ * mass_) + mass_);
  }

  /// Highland's logarithm is that of the whole depth, so each step adds what the formula gains along it.
  CURLEW_HOST_DEVICE double spread(double more_depth, double last_size) const {
    const double gain = std::max(0.0, highland_depth(depth_ + more_depth) - highland_depth(depth_));
    return highland_energy * std::abs(charge_) * std::sqrt(gain / (pv(first_size_) * pv(last_size)));
  }

  /// A vector normal to the momentum, whose two components are normal deviates.
  CURLEW_HOST_DEVICE Point deviates_across(const Point& momentum) {
    const Point along = 1 / norm(momentum) * momentum;
    const Point first = unit_across(along);
    const double size = std::sqrt(-2 * std::log(draws_.uniform())), azimuth = two_pi * draws_.uniform();
    return size * (std::cos(azimuth) * first + std::sin(azimuth) * cross(along, first));
  }

  CURLEW_HOST_DEVICE static Point turned(const Point& momentum, const Point& by) {
    const double angle = norm(by);
    return angle > 0 ? std::cos(angle) * momentum + std::sin(angle) * norm(momentum) / angle * by : momentum;
  }

  /// The few hardest collisions are drawn one by one, and the sum of the many others from a gamma
  /// distribution. That gives Landau's distribution in a thin layer and Bohr's in a thick one, however the
  /// path is cut into steps. Distant collisions pass on about the excitation energy each, which widens the
  /// thinnest layers' peak.
  CURLEW_HOST_DEVICE double loss_beyond_the_mean(const Medium<T>& medium, double momentum, double path) {
    constexpr double hard_ones = 4;
    EnergyLoss<T> in_collisions = medium.loss;
    in_collisions.material.per_radiation_length = 0;
    const double mean =
        path * in_collisions(static_cast<T>(momentum), static_cast<T>(charge_), static_cast<T>(mass_));
    const auto close =
        CloseCollisions<double>::in(path * medium.loss.material.strength, momentum, charge_, mass_);
    const double least = medium.loss.material.excitation, largest = close.largest;
    if (!(largest > least && mean > close.mean_above(least))) return 0;

    const double cut = std::clamp(close.xi / hard_ones, least, largest), soft = mean - close.mean_above(cut);
    const double variance =
        close.variance_below(cut) - close.variance_below(least) + least * (mean - close.mean_above(least));
    double loss = variance / soft * draws_.gamma(soft * soft / variance);
    const double span = 1 / cut - 1 / largest;
    for (double left = close.xi * span; (left += std::log(draws_.uniform())) > 0;) {
      const double energy = 1 / (1 / largest + span * draws_.uniform());
      if (draws_.uniform() > close.spin * energy / largest) loss += energy;
    }
    return loss - mean;
  }

  Draws draws_;
  double charge_, mass_, depth_;
  double path_ = 0;  // in matter
  double first_size_ = 0;
  Point first_deviates_{};
  double lead_ = 0;  // the first turn, for each unit of its deviates
};

}  // namespace curlew::particles
