#pragma once

#include <span>

#include "checkpoint/state.hpp"
#include "device/buffer.hpp"
#include "dg/space/discretisation.hpp"
#include "particles/push/kinds.hpp"

namespace curlew::particles {

/// A rank's particles in device memory. A particle that has ended or left keeps its slot until the next sort.
class ParticleContainer {
 public:
  explicit ParticleContainer(const dg::Discretisation& space);

  void set_kinds(const Kinds& kinds);
  const ParticleKind* kinds() const { return kinds_.data(); }
  MeshParticle* data() const { return particles_.data(); }
  /// The slots in use. This waits if the device counts them.
  int size() const { return slots() != nullptr ? slots_.to_host()[0].used : size_; }
  // These two do not wait.
  int likely_size() const { return size_; }
  int most_slots() const { return slots() != nullptr ? static_cast<int>(particles_.size()) : size_; }
  /// The particles in flight at the last sort.
  int sorted_size() const { return sorted_size_; }
  /// Those in flight in each element.
  std::vector<int> count_by_element();

  /// Makes room for so many, once and for all, and leaves the count of the slots to the device.
  void let_device_count(int capacity);
  /// Null unless the device counts.
  SlotCounts* slots() const { return slots_.data(); }
  int* vacated() const { return vacated_.data(); }

  std::vector<MeshParticle> to_host() const;
  /// Those in flight among every so many slots.
  std::vector<MeshParticle> every(int stride) const;
  /// The caller may reuse `more` once this returns.
  void append(std::span<const MeshParticle> more);

  /// The push kernel lists here the particles that leave for other ranks. The list has room for all.
  int* leavers() const { return places_.data(); }
  int* leaver_count() const { return leaver_count_.data(); }
  std::vector<MeshParticle> take_leavers();

  /// Counts a step, and tells whether a sort would now pay.
  bool is_due_for_a_sort() { return ++steps_since_sort_ >= interval_; }
  /// Sorts the particles by element with a counting sort. It removes and returns those that have ended,
  /// which also follow the others on the device until more are appended.
  std::vector<MeshParticle> sort();

  /// A checkpoint must follow a sort, so that all particles are in flight.
  void serialize(const checkpoint::State& state);

 private:
  template <class T>
  std::vector<T> download(const T* from, int count) const;
  void make_room(std::size_t size);
  /// For slots without gaps.
  void set_size(int size);

  const dg::Discretisation& space_;
  device::Device& device_ = space_.device;
  int size_ = 0, sorted_size_ = 0;
  device::Buffer<ParticleKind> kinds_;
  device::Buffer<MeshParticle> particles_, spare_;
  device::Buffer<int> places_, bins_, leaver_count_, vacated_;
  device::Buffer<SlotCounts> slots_;
  device::Buffer<std::byte> scan_workspace_;
  int steps_since_sort_ = 0, interval_ = 4;
};

}  // namespace curlew::particles
