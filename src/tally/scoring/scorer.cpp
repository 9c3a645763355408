#include "tally/scoring/scorer.hpp"

#include <numeric>

#include "core/arithmetic.hpp"
#include "device/launch.hpp"
#include "device/scan.hpp"

namespace curlew::tally {

double ScoringRoom::log_size(const device::Device& device) {
  if (device.backend() == device::Backend::cpu) return 1 << 19;
  constexpr double bytes_an_entry = 80;  // with its labels, a long tile's copy, and room to spare
  if (!affordable) {
    affordable = static_cast<double>(device.free_bytes()) / device.sharers() / 4 / bytes_an_entry;
  }
  return std::clamp<double>(*affordable, 1 << 16, 1 << 26);
}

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

CrossingCounts Scorer::start_counting() {
  room_->crossings.make_room(*device_, CrossingCounts::size);
  device_->stream().fill(room_->crossings.data(), 0, room_->crossings.bytes());
  return {room_->crossings.data()};
}

std::int64_t Scorer::counted() const {
  const std::vector<std::int64_t> counts = room_->crossings.to_host();
  return std::reduce(counts.begin(), counts.end());
}

void Scorer::add_to(ExactSums& sums, const SegmentBatch& batch) {
  const std::int64_t count = batch.starts.back();
  for_each(*device_, count, FlagLayers{rule_, batch.segments, sums.flags()});
  std::visit(
      [&]<class View>(const View& view) {
        for_each(*device_, count,
                 ScoreSegments<View>{view, rule_, batch.segments, sums.prepare(count), start_counting(),
                                     has_errors_});
      },
      cells_->view());
  crossings_ += counted();
}

void Scorer::add(const SegmentBatch& histories) {
  if (histories.starts.back() == 0) return;
  if (!has_errors_) return add_to(sums_, histories);

  const double enough = room_->log_size(*device_);
  // After an overflow, the lone scores have been added. So the next try must find the same ones, and leave
  // them out.
  LoneScores lone{};
  std::int64_t lone_added = 0;
  for (std::span<const std::int64_t> rest = histories.starts; rest.front() < rest.back();) {
    const auto left = static_cast<double>(rest.back() - rest.front());
    const auto share = std::llround(left / std::ceil(left * log_per_segment_ / enough));
    const auto end = std::lower_bound(rest.begin(), rest.end(), rest.front() + std::max(1LL, share));
    lone.sums = sums_.prepare(*end - rest.front());
    lone.squares = squares_.prepare(end - rest.begin());
    if (lone_added <= rest.front()) {
      lone.sum_layers = sums_.prepared();
      lone.square_layers = squares_.prepared();
    }
    lone.first_new = static_cast<int>(lone_added - rest.front());
    lone_added = std::max(lone_added, *end);
    if (add_with_squares({histories.segments, {rest.begin(), end + 1}}, lone)) {
      rest = {end, rest.end()};
    } else {
      log_per_segment_ *= 2;
    }
  }
}

ScoreLog Scorer::make_log(const SegmentBatch& histories, int run) {
  const auto segments = static_cast<double>(histories.starts.back() - histories.starts.front());
  const double size = 1.3 * segments * log_per_segment_ + 4 * FindTiles::usual_size;
  if (size > 1 << 30) {
    throw Error(
        "one history crosses too many cells for its error to be found. Set errors = false, or use fewer "
        "cells.");
  }
  // A writer leaves half a chunk empty, so chunks are small beside its work. But all writers queue at one
  // counter for them.
  const double written = std::max(log_per_segment_, crossings_per_segment_) *
                         std::min<double>(run, segments / static_cast<double>(histories.starts.size() - 1));
  const int chunk_bits = std::clamp(std::ilogb(1 + written / 4), 2, 4);
  const int weave = device_->backend() == device::Backend::cuda ? 2 : 0;
  const int capacity = static_cast<int>(size) / FindTiles::usual_size * (FindTiles::usual_size >> chunk_bits);

  room_->log.make_room(*device_, static_cast<std::size_t>(capacity) << chunk_bits);
  room_->labels.make_room(*device_, capacity);
  room_->ordered.make_room(*device_, capacity);
  room_->state.make_room(*device_, 1);
  device_->stream().fill(room_->state.data(), 0, room_->state.bytes());
  return {room_->log.data(), room_->labels.data(), room_->state.data(), capacity, chunk_bits, weave};
}

bool Scorer::add_with_squares(const SegmentBatch& histories, const LoneScores& lone) {
  const auto count = static_cast<int>(histories.starts.back() - histories.starts.front());
  // Short segments go in runs, whose scores in one cell are joined before they are logged.
  constexpr double crossings_a_run = 32;
  const auto run =
      static_cast<int>(std::clamp(crossings_a_run / crossings_per_segment_, 1.0, crossings_a_run));
  const ScoreLog log = make_log(histories, run);
  room_->first_chunks.make_room(*device_, count);
  device_->stream().fill(room_->first_chunks.data(), 0, room_->first_chunks.bytes());
  const auto walk = [&]<class View, bool is_double>(const View& view,
                                                    std::bool_constant<is_double> /*precision*/) {
    for_each(
        *device_, groups_of(run, count),
        LogSegments<View, is_double>{view, rule_, histories.segments + histories.starts.front(), count, run,
                                     log, room_->first_chunks.data(), sums_.flags(), start_counting(), lone});
  };
  std::visit(
      [&](const auto& view) { is_double_ ? walk(view, std::true_type{}) : walk(view, std::false_type{}); },
      cells_->view());

  exclusive_scan(*device_, room_->first_chunks, room_->for_scans);
  for_each(*device_, log.capacity, OrderChunks{log, room_->first_chunks.data(), room_->ordered.data()});
  const int tiles = (log.capacity << log.chunk_bits) / FindTiles::usual_size;
  room_->tiles.make_room(*device_, tiles);
  for_each(*device_, tiles, FindTiles{log, room_->ordered.data(), room_->tiles.data()});
  const ScoreLog::State state = room_->state.to_host()[0];
  if (state.chunks > log.capacity) return false;

  const std::int64_t crossings = counted();
  crossings_ += crossings;
  crossings_per_segment_ = std::max(1.0, static_cast<double>(crossings) / count);
  log_per_segment_ =
      std::max({1.0, 0.75 * log_per_segment_, std::ldexp(state.chunks, log.chunk_bits) / count});
  sum_histories(log, state);
  return true;
}

void Scorer::sum_histories(const ScoreLog& log, const ScoreLog::State& state) {
  const int size = state.chunks << log.chunk_bits;
  const int tiles = groups_of(FindTiles::usual_size >> log.chunk_bits, state.chunks);
  SumHistories::Table of_long_tiles{};
  if (state.has_long_tile != 0) {
    room_->scores_of_long_tiles.make_room(*device_, size);
    room_->links_of_long_tiles.make_room(*device_, std::size_t{2} * size);
    int* const links = room_->links_of_long_tiles.data();
    of_long_tiles = {room_->scores_of_long_tiles.data(), links, links + size};
  }
  SumHistories job{.log = log,
                   .ordered = room_->ordered.data(),
                   .tiles = room_->tiles.data(),
                   .of_long_tiles = of_long_tiles,
                   .sums = sums_.prepare(0),
                   .squares = squares_.prepare(0),
                   .adds_sums = true,
                   .square_layers = squares_.prepared(),
                   .square_flags = squares_.flags()};
  for_each_team(*device_, tiles, job);

  job.squares = squares_.prepare(0);
  job.square_layers = squares_.prepared().without(job.square_layers);
  job.adds_sums = false;
  if (!job.square_layers.is_empty()) for_each_team(*device_, tiles, job);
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
