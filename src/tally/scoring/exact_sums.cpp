#include "tally/scoring/exact_sums.hpp"

#include "device/launch.hpp"

namespace curlew::tally {

ExactSums::ExactSums(std::int64_t size, bool is_double, Origin origin, device::Device& device)
    : size_(size),
      is_double_(is_double),
      origin_(std::move(origin)),
      device_(&device),
      flags_(device::Buffer<int>::zeros(device, fixed_point::layers)),
      table_(device::Buffer<SumsLayer>::zeros(device, fixed_point::layers)) {}

void ExactSums::need(int layer) {
  if (layers_[layer].size() > 0) return;
  layers_[layer] = device::Buffer<std::int64_t>::zeros(*device_, size_);
  const SumsLayer entry{layers_[layer].data()};
  device_->stream().copy(table_.data() + layer, &entry, sizeof(entry));
  device_->stream().synchronize();
  lowest_ = std::min(lowest_, layer);
  highest_ = std::max(highest_, layer);
}

void ExactSums::carry() {
  for (int layer = highest_; layer >= lowest_; --layer) {
    if (!takes_terms_[layer]) continue;
    need(layer + fixed_point::stride);
    for_each(*device_, size_, Carry{layers_[layer].data(), layers_[layer + fixed_point::stride].data()});
  }
  terms_since_carry_ = 0;
}

SumsView ExactSums::prepare(std::int64_t terms) {
  if (terms_since_carry_ + terms > fixed_point::most_terms) carry();
  terms_since_carry_ += terms;
  const std::vector<int> flags = flags_.to_host();
  if (flags[fixed_point::overflow] != 0) {
    throw InputError(origin_,
                     "a score is too large to be summed and squared. Check the weights and the response.");
  }
  for (int layer = 0; layer < fixed_point::layers; ++layer) {
    if (flags[layer] == 0) continue;
    prepared_.add(layer);
    for (const int own : {layer, is_double_ ? layer - fixed_point::stride : layer}) {
      need(own);
      takes_terms_[own] = true;
    }
  }
  return view();
}

void ExactSums::clear() {
  for (const device::Buffer<std::int64_t>& layer : layers_) {
    if (layer.size() > 0) device_->stream().fill(layer.data(), 0, layer.bytes());
  }
  terms_since_carry_ = 0;
}

ExactSums::HostLayers ExactSums::summed_on_root(const parallel::Communicator& ranks) {
  // The sum over ranks must not overflow a layer either.
  const bool is_crowded = ranks.sum(static_cast<double>(terms_since_carry_)) > fixed_point::most_terms;
  ranks.together([&] {
    if (is_crowded) carry();
  });
  HostLayers summed;
  for (int layer = 0; layer < fixed_point::layers; ++layer) {
    if (ranks.max(static_cast<double>(layers_[layer].size())) == 0) continue;
    std::vector<std::int64_t> own = ranks.make_together([&] {
      return layers_[layer].size() > 0 ? layers_[layer].to_host() : std::vector<std::int64_t>(size_);
    });
    ranks.sum_to_root(own);
    if (ranks.is_root()) summed[layer] = std::move(own);
  }
  return summed;
}

std::vector<double> ExactSums::totals(const parallel::Communicator& ranks) {
  HostLayers summed = summed_on_root(ranks);
  std::array<SumsLayer, fixed_point::layers> addresses{};
  for (int layer = 0; layer < fixed_point::layers; ++layer) {
    if (!summed[layer].empty()) addresses[layer].sums = summed[layer].data();
  }
  SumsView all = view_of(addresses.data());
  all.lowest = static_cast<int>(ranks.min(lowest_));
  all.highest = static_cast<int>(ranks.max(highest_));
  std::vector<double> values(ranks.is_root() ? size_ : 0);
#pragma omp parallel for
  for (std::int64_t place = 0; place < std::ssize(values); ++place) values[place] = all[place];
  return values;
}

void ExactSums::serialize(const checkpoint::State& state) {
  const parallel::Communicator& ranks = state.ranks();
  HostLayers summed = state.is_restoring() ? HostLayers{} : summed_on_root(ranks);
  std::array takes_terms = takes_terms_;
  for (bool& own : takes_terms) own = ranks.max(own ? 1 : 0) > 0;
  state.of_root("layers", summed, takes_terms);
  if (!state.is_restoring()) return;

  ranks.on_root([&] {
    for (int layer = 0; layer < fixed_point::layers; ++layer) {
      if (std::ssize(summed[layer]) != size_) continue;
      need(layer);
      device_->stream().copy(layers_[layer].data(), summed[layer].data(), layers_[layer].bytes());
    }
    device_->stream().synchronize();
    takes_terms_ = takes_terms;
    terms_since_carry_ = fixed_point::most_terms;  // unknown, so assume that a carry is due
  });
}

}  // namespace curlew::tally
