#include "particles/container/particle_container.hpp"

#include <utility>

#include "device/launch.hpp"
#include "device/scan.hpp"
#include "particles/push/particle_operations.hpp"
#include "particles/push/particle_record.hpp"

namespace curlew::particles {

ParticleContainer::ParticleContainer(const dg::Discretisation& space)
    : space_(space),
      bins_(device_, space.part.size() + CountByElement::extra_bins),
      leaver_count_(device::Buffer<int>::zeros(device_, 1)) {}

void ParticleContainer::set_kinds(const Kinds& kinds) {
  std::vector<ParticleKind> table;
  table.reserve(kinds.all().size());
  for (const Kinds::Kind& kind : kinds.all()) {
    table.push_back({kind.species.charge, kind.species.mass, kind.drives && kind.species.charge != 0,
                     kind.role, static_cast<float>(kind.level)});
  }
  kinds_ = device::Buffer<ParticleKind>(device_, table);
}

void ParticleContainer::make_room(std::size_t size) {
  if (size <= particles_.size()) return;
  spare_.make_room(device_, size);
  if (size_ > 0) device_.stream().copy(spare_.data(), particles_.data(), size_ * sizeof(MeshParticle));
  device_.stream().synchronize();
  std::swap(spare_, particles_);
  spare_ = {};
  spare_ = device::Buffer<MeshParticle>(device_, particles_.size());
  places_ = device::Buffer<int>(device_, particles_.size());
}

void ParticleContainer::set_size(int size) {
  size_ = sorted_size_ = size;
  const SlotCounts counts{size, 0};
  if (slots() != nullptr) device_.stream().copy(slots(), &counts, sizeof(counts));
}

void ParticleContainer::let_device_count(int capacity) {
  make_room(capacity);
  vacated_ = device::Buffer<int>(device_, capacity);
  slots_ = device::Buffer<SlotCounts>(device_, 1);
  set_size(size_);
}

void ParticleContainer::append(std::span<const MeshParticle> more) {
  if (more.empty()) return;
  const std::size_t size = size_ + more.size();
  if (size > std::numeric_limits<int>::max()) throw Error("a rank can hold 2^31 particles. Use more ranks.");
  if (slots() != nullptr) {
    device_.stream().copy(spare_.data(), more.data(), more.size_bytes());
    for_each(device_, std::ssize(more), AppendParticles{spare_.data(), particles_.data(), slots()});
  } else {
    make_room(size);
    device_.stream().copy(particles_.data() + size_, more.data(), more.size_bytes());
  }
  size_ = static_cast<int>(size);
}

template <class T>
std::vector<T> ParticleContainer::download(const T* from, int count) const {
  std::vector<T> values(count);
  if (count == 0) return values;
  device_.stream().copy(values.data(), from, count * sizeof(T));
  device_.stream().synchronize();
  return values;
}

std::vector<MeshParticle> ParticleContainer::to_host() const { return download(data(), size()); }

std::vector<MeshParticle> ParticleContainer::every(int stride) const {
  std::vector<int> slots(size() / stride);
  if (slots.empty()) return {};
  for (int i = 0; i < std::ssize(slots); ++i) slots[i] = i * stride;
  const device::Buffer<int> on_device(device_, slots);
  for_each(device_, std::ssize(slots), PickParticles{particles_.data(), on_device.data(), spare_.data()});
  std::vector<MeshParticle> picked = download(spare_.data(), static_cast<int>(slots.size()));
  std::erase_if(picked, [](const MeshParticle& each) { return each.fate != Fate::flying; });
  return picked;
}

std::vector<int> ParticleContainer::count_by_element() {
  device_.stream().fill(bins_.data(), 0, bins_.bytes());
  for_each(device_, size(),
           CountByElement{particles_.data(), space_.part.size(), bins_.data(), places_.data()});
  return download(bins_.data(), space_.part.size());
}

std::vector<MeshParticle> ParticleContainer::take_leavers() {
  const int count = leaver_count_.to_host()[0];
  if (count > 0) device_.stream().fill(leaver_count_.data(), 0, sizeof(int));
  for_each(device_, count, PickParticles{particles_.data(), places_.data(), spare_.data()});
  return download(spare_.data(), count);
}

std::vector<MeshParticle> ParticleContainer::sort() {
  constexpr int longest_interval = 64;
  const int steps = std::exchange(steps_since_sort_, 0);
  size_ = size();
  if (size_ == 0) return {};
  const CountByElement counting{particles_.data(), space_.part.size(), bins_.data(), places_.data()};
  device_.stream().fill(bins_.data(), 0, bins_.bytes());
  for_each(device_, size_, counting);
  exclusive_scan(device_, bins_, scan_workspace_);
  for_each(device_, size_, MoveToBins{counting, spare_.data()});
  const std::vector<int> offsets = download(bins_.data() + counting.elements, CountByElement::extra_bins);
  const int ended = offsets[1] - offsets[0];
  const double crossed = static_cast<double>(offsets[2] - offsets[1]) * CountByElement::sample / size_;
  std::swap(particles_, spare_);
  set_size(offsets[0]);

  // A sort costs less than a step. It pays once this share of the particles has changed element and so lost
  // memory locality, but never for a small number of them.
  constexpr double worthwhile = 0.4;
  constexpr int many = 1 << 15;
  if (steps > 0) {
    const double best =
        size_ < many ? longest_interval : steps * worthwhile / std::max(crossed, worthwhile / 2);
    interval_ = std::clamp(static_cast<int>(std::lround(best)), 2, longest_interval);
  }
  return download(particles_.data() + size_, ended);
}

void ParticleContainer::serialize(const checkpoint::State& state) {
  std::vector<MeshParticle> flying;
  if (!state.is_restoring()) space_.ranks.together([&] { flying = to_host(); });
  state.in_elements("flying", flying, [](MeshParticle& own) -> std::int32_t& { return own.element; });
  if (!state.is_restoring()) return;
  space_.ranks.together([&] {
    set_size(0);
    append(flying);
    sort();
  });
}

}  // namespace curlew::particles
