#pragma once

#include "device/buffer.hpp"
#include "parallel/archive.hpp"
#include "particles/clusters/cluster_motion.hpp"
#include "particles/push/migration.hpp"
#include "particles/push/particle_record.hpp"

namespace curlew::particles {

template <class T>
struct Cluster {
  ClusterHead head;
  std::vector<Site<T>> sites;

  /// Lists what a checkpoint holds. A migrating cluster needs its whole head, so it is sent as a pair.
  friend void serialize(auto& archive, Cluster& own) {
    ClusterHead& h = own.head;
    std::size_t count = own.sites.size();
    archive(h.id, h.steps, h.status, h.is_coarse, count, h.anchor, h.drift, h.time, h.last_step, h.jerk);
    own.sites.resize(count);
    for (Site<T>& site : own.sites) {
      archive(site.offset, site.velocity, site.move, site.force, site.e, site.b);
    }
  }
};

/// A rank's clusters of one set in device memory, with their kernel's workspace.
template <class T>
class ClusterStore {
 public:
  ClusterStore(device::Device& device, std::size_t site_count, std::size_t constraint_count)
      : device_(device),
        site_count_(site_count),
        constraint_count_(constraint_count),
        leaver_count_(device::Buffer<int>::zeros(device, 1)) {}

  /// The number of slots, including those of clusters that have left the rank.
  int size() const { return size_; }
  void clear() {
    size_ = 0;
    free_slots_.clear();
  }

  /// `reads` says whether the kernel also stores the readings that `terms` sums.
  template <bool is_general>
  MoveClusters<T, is_general> mover(const ClusterRules<T>& rules, const ClusterFields<T, is_general>& fields,
                                    double end_time, bool reads) const {
    return {rules,
            fields,
            heads_.data(),
            sites_.data(),
            scratch_.data(),
            end_time,
            reads ? readings_.data() : nullptr,
            leavers_.data(),
            leaver_count_.data()};
  }
  ClusterTerms terms(int entry) const { return {heads_.data(), readings_.data(), entry}; }

  /// Downloads the clusters whose ids are below `end_id`.
  std::vector<Cluster<T>> to_host(std::int64_t end_id = std::numeric_limits<std::int64_t>::max()) const {
    const std::vector<ClusterHead> heads = heads_.to_host();
    const std::vector<Site<T>> sites = sites_.to_host();
    std::vector<Cluster<T>> clusters;
    for (int slot = 0; slot < size_; ++slot) {
      if (heads[slot].has_left || heads[slot].id >= end_id) continue;
      const auto first = sites.begin() + slot * site_count_;
      clusters.push_back({heads[slot], {first, first + site_count_}});
    }
    return clusters;
  }

  void append(const std::vector<Cluster<T>>& clusters) {
    if (clusters.empty()) return;
    std::vector<ClusterHead> heads;
    std::vector<Site<T>> sites;
    for (const Cluster<T>& cluster : clusters) {
      heads.push_back(cluster.head);
      sites.insert(sites.end(), cluster.sites.begin(), cluster.sites.end());
    }
    append_to(heads_, size_, heads);
    append_to(sites_, size_ * site_count_, sites);
    size_ += static_cast<int>(clusters.size());
    scratch_.make_room(device_, size_ * constraint_count_);
    readings_.make_room(device_, size_);
    leavers_.make_room(device_, size_);
  }

  /// Each cluster migrates as a probe particle on its face, whose momentum holds the anchor's offset from it.
  void migrate_leavers(const mesh::MeshPart& part, const parallel::Communicator& ranks) {
    std::vector<int> slots(leaver_count_.to_host()[0]);
    if (ranks.max(static_cast<double>(slots.size())) == 0) return;
    device::Stream& stream = device_.stream();
    if (!slots.empty()) stream.copy(slots.data(), leavers_.data(), slots.size() * sizeof(int));
    stream.fill(leaver_count_.data(), 0, sizeof(int));
    stream.synchronize();
    std::vector<MeshParticle> probes;
    std::vector<std::string> cargo;
    for (const int slot : slots) {
      Cluster<T> cluster{{}, std::vector<Site<T>>(site_count_)};
      stream.copy(&cluster.head, heads_.data() + slot, sizeof(ClusterHead));
      stream.copy(cluster.sites.data(), sites_.data() + slot * site_count_, site_count_ * sizeof(Site<T>));
      stream.synchronize();
      const ClusterHead gone{.has_left = true};
      stream.copy(heads_.data() + slot, &gone, sizeof(gone));
      free_slots_.push_back(slot);
      MeshParticle& probe =
          probes.emplace_back(MeshParticle{.place = place_on(cluster.head.face, {1.0 / 3, 1.0 / 3, 1.0 / 3}),
                                           .element = cluster.head.element,
                                           .face = cluster.head.face});
      probe.momentum = cluster.head.anchor - state_of(probe, part).position;
      cargo.push_back(parallel::to_message(std::pair(cluster.head, std::move(cluster.sites))));
    }
    std::vector<Cluster<T>> without_a_slot;
    for (std::size_t item = 0; const MeshParticle& probe : migrate(std::move(probes), part, ranks, &cargo)) {
      auto [head, sites] =
          parallel::from_message<std::pair<ClusterHead, std::vector<Site<T>>>>(cargo[item++]);
      Cluster<T> cluster{head, std::move(sites)};
      cluster.head.anchor = state_of(probe, part).position + probe.momentum;
      cluster.head.element = probe.element;
      if (free_slots_.empty()) {
        without_a_slot.push_back(std::move(cluster));
        continue;
      }
      stream.copy(heads_.data() + free_slots_.back(), &cluster.head, sizeof(ClusterHead));
      stream.copy(sites_.data() + free_slots_.back() * site_count_, cluster.sites.data(),
                  site_count_ * sizeof(Site<T>));
      free_slots_.pop_back();
    }
    append(without_a_slot);
  }

 private:
  template <class Item>
  void append_to(device::Buffer<Item>& buffer, std::size_t used, const std::vector<Item>& more) {
    if (used + more.size() > buffer.size()) {
      device::Buffer<Item> larger = device::Buffer<Item>::zeros(device_, 2 * used + more.size());
      if (used > 0) device_.stream().copy(larger.data(), buffer.data(), used * sizeof(Item));
      device_.stream().synchronize();
      buffer = std::move(larger);
    }
    device_.stream().copy(buffer.data() + used, more.data(), more.size() * sizeof(Item));
  }

  device::Device& device_;
  std::size_t site_count_, constraint_count_;
  int size_ = 0;
  device::Buffer<ClusterHead> heads_;
  device::Buffer<Site<T>> sites_;
  device::Buffer<T> scratch_;
  device::Buffer<ClusterReading> readings_;
  device::Buffer<int> leavers_, leaver_count_;
  std::vector<int> free_slots_;
};

}  // namespace curlew::particles
