#pragma once

#include "device/launch.hpp"
#include "particles/pic/process.hpp"
#include "particles/processes/birth_list.hpp"

namespace curlew::particles {

/// Brings the particles that a kernel emits to the host.
class Births {
 public:
  explicit Births(device::Device& device) : device_(device), count_(device, 1) {}

  /// The functor has a member `births`. It runs again if that was too short, so it must change nothing else.
  void collect(std::int64_t items, auto functor, std::vector<MeshParticle>& all) {
    device::Stream& stream = device_.stream();
    for (std::size_t count = 0; items > 0; room_.make_room(device_, count)) {
      stream.fill(count_.data(), 0, count_.bytes());
      functor.births = {room_.data(), static_cast<int>(room_.size()), count_.data()};
      for_each(device_, items, functor);
      count = count_.to_host()[0];
      if (count == 0) return;
      if (count > room_.size()) continue;
      all.resize(all.size() + count);
      stream.copy(&all[all.size() - count], room_.data(), count * sizeof(MeshParticle));
      return stream.synchronize();
    }
  }

 private:
  device::Device& device_;
  device::Buffer<int> count_;
  device::Buffer<MeshParticle> room_;
};

inline std::int64_t name_of(const mesh::LocalFace& face, const mesh::MeshPart& part) {
  return std::int64_t{part[face.element].number.value()} * faces_per_element + face.face;
}

/// The kind of the set whose source the process is.
inline std::uint8_t kind_of_its_set(const ProcessSetup& setup) {
  return static_cast<std::uint8_t>(std::ranges::find(setup.kinds.all(), setup.set, &Kinds::Kind::set) -
                                   setup.kinds.all().begin());
}

}  // namespace curlew::particles
