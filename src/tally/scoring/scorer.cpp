#include "tally/scoring/scorer.hpp"

#include <numeric>

#include "device/launch.hpp"

namespace curlew::tally {

Scorer::Scorer(const Cells& cells, const ScoreRule& rule, const TallySettings& settings, bool is_double,
               ScoringRoom& room, device::Device& device)
    : cells_(&cells),
      rule_(rule),
      is_double_(is_double),
      has_errors_(settings.has_errors),
      room_(&room),
      device_(&device),
      places_(std::int64_t{cells.count() + 1} * std::max(1, rule.bins)),
      sums_(places_, is_double, settings.origin, device),
      squares_(places_, is_double, settings.origin, device),
      long_history_(places_, is_double, settings.origin, device) {}

template <class Target>
void Scorer::score(const SegmentBatch& batch, const Target& target) {
  std::visit(
      [&]<class View>(const View& view) {
        for_each(*device_, batch.starts.back() - batch.starts.front(),
                 ScoreSegments<View, Target>{view, rule_, batch.segments + batch.starts.front(), target,
                                             is_double_, has_errors_});
      },
      cells_->view());
}

std::vector<std::int64_t> Scorer::add_to(ExactSums& sums, const SegmentBatch& batch) {
  // A counter per history is needed only for the errors.
  const std::size_t counters =
      std::min<std::size_t>(batch.starts.size() - 1, has_errors_ ? fixed_point::most_terms : 1024);
  room_->crossings.make_room(*device_, counters);
  device_->stream().fill(room_->crossings.data(), 0, counters * sizeof(std::int64_t));
  for_each(*device_, batch.starts.back(), FlagLayers{rule_, batch.segments, sums.flags()});
  score(batch, ToSums{sums.prepare(batch.starts.back()), room_->crossings.data(),
                      static_cast<std::int32_t>(counters)});

  std::vector<std::int64_t> crossings(counters);
  device_->stream().copy(crossings.data(), room_->crossings.data(), counters * sizeof(std::int64_t));
  device_->stream().synchronize();
  crossings_ += std::reduce(crossings.begin(), crossings.end());
  return crossings;
}

void Scorer::add(const SegmentBatch& histories) {
  if (histories.starts.back() == 0) return;
  const std::vector<std::int64_t> crossings = add_to(sums_, histories);
  if (!has_errors_) return;

  // Fill the hash table with a few histories at a time: enough to load a GPU, or to fit a CPU's cache.
  const std::int64_t enough = device_->backend() == device::Backend::cuda ? 1 << 23 : 1 << 18;
  const SumsView layers = sums_.view();
  const std::int64_t most_keys = places_ * (layers.highest - layers.lowest + 1);
  for (std::size_t first = 0, end = 0; first < crossings.size(); first = end) {
    std::int64_t keys = 0;
    for (; end < crossings.size() && keys < enough; ++end) {
      if (crossings[end] == 0) continue;
      const std::int64_t terms = crossings[end] + histories.starts[end + 1] - histories.starts[end];
      keys += std::min(is_double_ ? 2 * terms : terms, most_keys);
    }
    if (keys > 0) add_squares({histories.segments, histories.starts.subspan(first, end - first + 1)}, keys);
  }
}

void Scorer::add_squares(const SegmentBatch& histories, std::int64_t keys) {
  const std::int64_t size = 2 * keys + 64;
  if (size > std::int64_t{std::numeric_limits<std::uint32_t>::max()}) {
    throw Error(
        "one history crosses too many cells for its error to be found. Set errors = false, or use fewer "
        "cells.");
  }
  room_->slots.make_room(*device_, size);
  const HistoryTable table{room_->slots.data(), static_cast<std::uint32_t>(size)};
  device_->stream().fill(table.slots, 0, size * sizeof(HistoryTable::Slot));
  score(histories, ToHistories{table});
  for_each(*device_, size, SquareHistories{table, {}, squares_.flags()});
  for_each(*device_, size,
           SquareHistories{table, squares_.prepare(std::ssize(histories.starts) - 1), nullptr});
}

void Scorer::end_long_history(bool is_whole) {
  if (is_whole) {
    const SumsView history = long_history_.view();
    for_each(*device_, places_,
             SquareOneHistory{history, {}, {}, sums_.flags(), squares_.flags(), has_errors_});
    for_each(*device_, places_,
             SquareOneHistory{history, sums_.prepare(1), squares_.prepare(1), nullptr, nullptr, has_errors_});
  }
  long_history_.clear();
}

Scorer::Totals Scorer::totals(const parallel::Communicator& ranks) {
  return {sums_.totals(ranks), has_errors_ ? squares_.totals(ranks) : std::vector<double>{}};
}

void Scorer::serialize(const checkpoint::State& state) {
  sums_.serialize(state / "sums");
  squares_.serialize(state / "squares");
  state.sum("crossings", crossings_);
}

}  // namespace curlew::tally
