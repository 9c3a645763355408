// What a flight through materials keeps track of, beside its motion.
#pragma once

#include <cstring>

#include "particles/matter/matter_walk.hpp"
#include "particles/matter/scattering.hpp"
#include "particles/tracking/swimmer_state.hpp"

namespace curlew::particles {

/// Which random numbers a set of particles gets.
struct RandomKey {
  std::uint64_t seed, stream;
};

template <class T>
struct MatterRules {
  MatterView<T> view;
  RandomKey key;
  bool scatters;  ///< otherwise there is only the mean loss
  bool ends_on_leaving;
};

template <class T>
class MatterPassage {
 public:
  MatterWalk<T> walk;

  CURLEW_HOST_DEVICE MatterPassage(const MatterRules<T>& rules, const Swimmer& start)
      : walk(rules.view, start.state.position),
        rules_(rules),
        scattering_(Draws(rules.key.seed, rules.key.stream, start.number, hash_of(start.state)), start.charge,
                    start.mass, start.depth),
        is_charged_(start.charge != 0) {}

  CURLEW_HOST_DEVICE float depth() const { return static_cast<float>(scattering_.depth()); }
  CURLEW_HOST_DEVICE bool is_random() const {
    return rules_.scatters && is_charged_ && walk.medium().is_random();
  }

  /// Whether nothing can end a straight track any more.
  CURLEW_HOST_DEVICE bool has_left(const Point& at, const Vec3<T>& momentum) const {
    const EnergyLoss<T>& loss = walk.medium().loss;
    if (!rules_.ends_on_leaving || (is_charged_ && (loss.constant > 0 || loss.material.strength > 0))) {
      return false;
    }
    const double far = 1e3 * (rules_.view.layout->size + norm(at));
    return norm(momentum) > 0 && walk.free_share(at, far / norm(momentum) * convert<double>(momentum)) == 1;
  }

  CURLEW_HOST_DEVICE T longest_path(const Kinematics<T>& state, const Kinematics<T>& rate,
                                    const Vec3<T>& b) const {
    const T size = norm(state.momentum);
    const T force = std::abs(dot(rate.momentum, state.momentum)) / (size * rate.path);
    return static_cast<T>(scattering_.longest_path(walk.medium(), size, force, norm(b)));
  }

  /// This and `end_step` return the new momentum.
  CURLEW_HOST_DEVICE Point begin_step(const Point& momentum, double planned_path) {
    path_ = 0;
    has_begun_ = true;
    return scattering_.begin(walk.medium(), momentum, planned_path);
  }

  CURLEW_HOST_DEVICE void add_path(T more) { path_ += more; }

  CURLEW_HOST_DEVICE Point end_step(const Point& momentum) {
    if (!has_begun_) return momentum;
    has_begun_ = false;
    return scattering_.end(walk.medium(), momentum, std::max(path_, T{0}));
  }

 private:
  /// The start selects the numbers too, or a particle that goes on in another run would repeat its kicks.
  CURLEW_HOST_DEVICE static std::int64_t hash_of(const Kinematics<double>& start) {
    std::uint64_t words[sizeof(start) / sizeof(std::uint64_t)];
    std::memcpy(words, &start, sizeof(start));
    std::uint64_t hash = 0;
    for (const std::uint64_t word : words) hash = ((hash ^ hash >> 29) + word) * 0x9e3779b97f4a7c15;
    return static_cast<std::int64_t>(hash);
  }

  const MatterRules<T>& rules_;
  Scattering<T> scattering_;
  T path_ = 0;  // of the step
  bool is_charged_, has_begun_ = false;
};

}  // namespace curlew::particles
