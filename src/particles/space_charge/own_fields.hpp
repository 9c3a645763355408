#pragma once

#include <list>

#include "em/statics/poisson.hpp"
#include "particles/container/injector.hpp"

namespace curlew::particles {

/// Gives charge that starts away from the walls its own field, which is found in its rest frame. A solve
/// costs many steps, so charge that appears bit by bit is taken in a few hundred lots. All ranks must make
/// each call.
class OwnFields {
 public:
  using Visit = std::function<void(const MeshParticle&)>;

  /// The arguments must outlive it, and no particle may have started.
  OwnFields(const PicSetup& setup, const Injector& injector, const monitors::TimeGrid& grid);

  bool is_due(std::int64_t instant) const;
  /// Adds the field of the lots that are due, and visits their particles as they started.
  void add(std::int64_t instant, const Visit& visit);

 private:
  /// The particles of one kind.
  struct Bunch {
    int kind;
    Point beta;
    std::vector<MeshParticle> particles;  ///< this rank's, the earliest first
    std::vector<std::int64_t> instants;   ///< at which its lots are due
    std::unique_ptr<em::Poisson> poisson;
  };

  /// The instant by which it has been injected.
  std::int64_t instant_of(const MeshParticle& particle) const;
  std::vector<std::int64_t> plan_lots(const std::vector<MeshParticle>& particles) const;

  const PicSetup& setup_;
  const Kinds& kinds_;
  const monitors::TimeGrid& grid_;
  std::list<Bunch> bunches_;
};

}  // namespace curlew::particles
