#pragma once

#include <span>

#include "device/buffer.hpp"
#include "physics/mesh_particle.hpp"

namespace curlew {

/// One rank's particles, on its device. It grows as it must. Those that have ended or left stay in their
/// places until the next sort.
class ParticleStore {
 public:
  ParticleStore(Device& device, int elements);

  MeshParticle* data() const { return particles_.data(); }
  int size() const { return size_; }
  std::vector<MeshParticle> to_host() const { return download(data(), size_); }
  /// It returns when it has read them.
  void append(std::span<const MeshParticle> more);
  void clear() { size_ = 0; }

  /// A push lists those that leave here. There is room for all.
  int* leavers() const { return places_.data(); }
  int* leaver_count() const { return leaver_count_.data(); }
  std::vector<MeshParticle> take_leavers();

  /// Counts a step, and tells whether a sort would now pay.
  bool is_due_for_a_sort() { return ++steps_since_sort_ >= interval_; }
  /// By element. It returns those that have ended.
  std::vector<MeshParticle> sort();

 private:
  std::vector<MeshParticle> download(const MeshParticle* from, int count) const;

  Device* device_;
  int elements_;
  int size_ = 0;
  Buffer<MeshParticle> particles_, spare_;
  Buffer<int> places_, bins_, leaver_count_;
  int steps_since_sort_ = 0, interval_ = 4;
};

}  // namespace curlew
