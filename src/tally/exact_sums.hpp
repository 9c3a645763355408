#pragma once

#include <array>

#include "checkpoint/state.hpp"
#include "device/buffer.hpp"
#include "physics/fixed_point.hpp"

namespace curlew {

/// An array of sums on a device, whose values do not depend on the order of the terms or on who added them.
/// Before each kernel that adds, another raises `flags`, and then `prepare` gives it its layers.
class ExactSums {
 public:
  /// The origin is named if a term is too large.
  ExactSums(std::int64_t size, bool is_double, Origin origin, Device& device);

  int* flags() const { return flags_.data(); }
  /// No sum may get over so many terms, which are at most `fixed_point::most_terms`.
  SumsView prepare(std::int64_t terms);
  SumsView view() const { return view_of(table_.data()); }
  void clear();

  /// Over all ranks, on the root. All must call it.
  std::vector<double> totals(const Communicator& ranks);
  void keep(const State& state);

 private:
  /// Those that no rank has are empty.
  using HostLayers = std::array<std::vector<std::int64_t>, fixed_point::layers>;

  HostLayers summed_on_root(const Communicator& ranks);
  SumsView view_of(const SumsLayer* layers) const { return {layers, lowest_, highest_, is_double_}; }
  void need(int layer);
  void carry();

  std::int64_t size_;
  bool is_double_;
  Origin origin_;
  Device* device_;
  Buffer<int> flags_;
  std::array<Buffer<std::int64_t>, fixed_point::layers> layers_;
  std::array<bool, fixed_point::layers> takes_terms_{};  // the others take only carries, which are small
  Buffer<SumsLayer> table_;
  int lowest_ = fixed_point::layers, highest_ = 0;
  std::int64_t terms_since_carry_ = 0;
};

}  // namespace curlew
