#include "coupling/particle_store.hpp"

#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "device/launch.hpp"
#include "physics/particle_operations.hpp"

namespace curlew {

ParticleStore::ParticleStore(Device& device, int elements)
    : device_(&device),
      elements_(elements),
      bins_(device, elements + 2),
      leaver_count_(Buffer<int>::zeros(device, 1)) {}

void ParticleStore::append(std::span<const MeshParticle> more) {
  if (more.empty()) return;
  const std::size_t size = size_ + more.size();
  if (size > std::numeric_limits<int>::max()) throw Error("a rank can hold 2^31 particles. Use more ranks.");
  if (size > particles_.size()) {
    spare_.make_room(*device_, size);
    if (size_ > 0) device_->stream().copy(spare_.data(), particles_.data(), size_ * sizeof(MeshParticle));
    device_->stream().synchronize();
    std::swap(spare_, particles_);
    spare_ = {};
    spare_ = Buffer<MeshParticle>(*device_, particles_.size());
    places_ = Buffer<int>(*device_, particles_.size());
  }
  device_->stream().copy(particles_.data() + size_, more.data(), more.size_bytes());
  size_ = static_cast<int>(size);
}

std::vector<MeshParticle> ParticleStore::download(const MeshParticle* from, int count) const {
  std::vector<MeshParticle> particles(count);
  if (count == 0) return particles;
  device_->stream().copy(particles.data(), from, count * sizeof(MeshParticle));
  device_->stream().synchronize();
  return particles;
}

std::vector<MeshParticle> ParticleStore::take_leavers() {
  const int count = leaver_count_.to_host()[0];
  if (count > 0) device_->stream().fill(leaver_count_.data(), 0, sizeof(int));
  for_each(*device_, count, PickParticles{particles_.data(), places_.data(), spare_.data()});
  return download(spare_.data(), count);
}

std::vector<MeshParticle> ParticleStore::sort() {
  constexpr int longest_interval = 64;
  const int steps = std::exchange(steps_since_sort_, 0);
  if (size_ == 0) return {};
  const CountByElement counting{particles_.data(), elements_, bins_.data(), places_.data()};
  device_->stream().fill(bins_.data(), 0, bins_.bytes());
  for_each(*device_, size_, counting);
  std::vector<int> bins = bins_.to_host();
  const int ended = bins[elements_];
  const double crossed = static_cast<double>(bins[elements_ + 1]) * CountByElement::sample / size_;
  std::exclusive_scan(bins.begin(), bins.end(), bins.begin(), 0);
  device_->stream().copy(bins_.data(), bins.data(), bins_.bytes());
  for_each(*device_, size_, MoveToBins{counting, spare_.data()});
  device_->stream().synchronize();
  std::swap(particles_, spare_);
  size_ = bins[elements_];

  // A sort costs less than a step, and pays once a good share has left its neighbours in memory. It never
  // does for a few.
  constexpr double worthwhile = 0.4;
  constexpr int many = 1 << 15;
  if (steps > 0) {
    const double best =
        size_ < many ? longest_interval : steps * worthwhile / std::max(crossed, worthwhile / 2);
    interval_ = std::clamp(static_cast<int>(std::lround(best)), 2, longest_interval);
  }
  return download(particles_.data() + size_, ended);
}

}  // namespace curlew
