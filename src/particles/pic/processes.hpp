#pragma once

#include "particles/container/injector.hpp"
#include "particles/pic/process.hpp"

namespace curlew::particles {

/// Runs a case's particle processes after each step, and numbers the particles that they add. All ranks must
/// make each call.
class Processes {
 public:
  /// The arguments must outlive it, and no particle may have started.
  Processes(const PicSetup& setup, const Injector& injector, const monitors::TimeGrid& grid);

  bool empty() const { return all_.empty(); }
  /// Returns the new particles, and how many of the first come from sources. The particles must just have
  /// been sorted, and `ended` be what that returned.
  std::pair<std::vector<MeshParticle>, std::size_t> act(std::int64_t step, const ParticleContainer& particles,
                                                        std::span<const MeshParticle> ended,
                                                        const Mover& mover);

  /// By set, over all ranks. It is empty without processes.
  std::vector<double> emitted_coulombs() const;
  void serialize(const checkpoint::State& state);
  void write(const std::filesystem::path& folder) const;

 private:
  std::vector<double> weights_in(const ParticleContainer& particles) const;
  /// `ends` has the count of the births after each process.
  void number(std::vector<MeshParticle>& births, const std::vector<std::size_t>& ends);

  const dg::Discretisation& space_;
  const Kinds& kinds_;
  std::vector<std::unique_ptr<Process>> all_;
  std::size_t source_count_ = 0;  // of the first of those
  std::int64_t next_id_ = 0;
  std::vector<double> emitted_coulombs_;
  device::Buffer<double> weights_;
};

}  // namespace curlew::particles
