#pragma once

#include <array>

#include "checkpoint/state.hpp"
#include "device/buffer.hpp"
#include "tally/scoring/fixed_point.hpp"

namespace curlew::tally {

/// An array of reproducible sums on a device (see fixed_point.hpp), independent of the terms' order and rank.
/// Before each kernel that adds terms, another sets `flags`, and `prepare` allocates the flagged layers.
class ExactSums {
 public:
  /// `origin` is cited in the error if a term is too large.
  ExactSums(std::int64_t size, bool is_double, Origin origin, device::Device& device);

  int* flags() const { return flags_.data(); }
  /// Prepares for at most `terms` more terms in any one sum. That may not exceed `fixed_point::most_terms`.
  SumsView prepare(std::int64_t terms);
  SumsView view() const { return view_of(table_.data()); }
  /// The layers of the terms that it has been prepared for.
  const fixed_point::LayerSet& prepared() const { return prepared_; }
  void clear();

  /// Collective. Returns the sums over all ranks, on the root.
  std::vector<double> totals(const parallel::Communicator& ranks);
  void serialize(const checkpoint::State& state);

 private:
  /// A layer that no rank has is empty.
  using HostLayers = std::array<std::vector<std::int64_t>, fixed_point::layers>;

  HostLayers summed_on_root(const parallel::Communicator& ranks);
  SumsView view_of(const SumsLayer* layers) const { return {layers, lowest_, highest_, is_double_}; }
  void need(int layer);
  void carry();

  std::int64_t size_;
  bool is_double_;
  Origin origin_;
  device::Device* device_;
  device::Buffer<int> flags_;
  std::array<device::Buffer<std::int64_t>, fixed_point::layers> layers_;
  std::array<bool, fixed_point::layers> takes_terms_{};  // the others take only carries, which are small
  fixed_point::LayerSet prepared_;
  device::Buffer<SumsLayer> table_;
  int lowest_ = fixed_point::layers, highest_ = 0;
  std::int64_t terms_since_carry_ = 0;
};

}  // namespace curlew::tally
