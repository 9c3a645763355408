#include "tally/readers/track_stream.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <utility>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "tally/scoring/scorer.hpp"

namespace curlew::tally {
namespace {

constexpr std::int64_t block_bytes = 1 << 22;

/// One thread's block of the file. Its buffers are reused from block to block.
class alignas(64) Block {
 public:
  void open(const TrackFile& file, std::int64_t from, std::int64_t to) {
    if (from < to) cursor_ = file.cursor(from, to);
  }
  bool is_open() const { return cursor_ != nullptr; }
  TrackFacts take_facts() { return std::exchange(facts_, {}); }

  /// Reads to the end of the block, or until it holds a piece of a long history.
  void read() {
    using Found = TrackCursor::Found;
    Segment segment{};
    while (is_open() && pending() <= most_segments_of_a_short_history && !long_history_is_whole_) {
      const Found found = cursor_->next(segment, facts_);
      if (found == Found::segment) {
        take(segment);
      } else if (found == Found::nothing) {
        cursor_.reset();
      } else {
        end_history(found == Found::end_of_history);
      }
    }
  }

  /// Moves the block's complete histories to the end of `segments`.
  void hand_over(std::vector<Segment>& segments, std::vector<std::int64_t>& starts) {
    const auto first_history = static_cast<std::int32_t>(starts.size()) - 1;
    const std::int64_t first = std::ssize(segments);
    for (std::size_t history = 1; history < starts_.size(); ++history) {
      starts.push_back(first + starts_[history]);
    }
    segments.insert(segments.end(), segments_.begin(), segments_.begin() + starts_.back());
    for (Segment& segment : std::span(segments).subspan(first)) segment.history += first_history;
    segments_.erase(segments_.begin(), segments_.begin() + starts_.back());
    starts_.assign(1, 0);
  }

  /// What is left after `hand_over` belongs to a long history.
  void hand_over_long_history(const HistorySink& sink) {
    for (Segment& segment : segments_) segment.history = 0;
    if (!segments_.empty()) sink.add_to_long_history(segments_);
    segments_.clear();
    is_in_long_history_ = is_open() && !long_history_is_whole_;
    if (long_history_is_whole_) sink.end_long_history(*std::exchange(long_history_is_whole_, std::nullopt));
  }

 private:
  std::int64_t pending() const { return std::ssize(segments_) - starts_.back(); }

  void take(Segment segment) {
    segment.history = static_cast<std::int32_t>(starts_.size()) - 1;
    segments_.push_back(segment);
    const double length = norm(segment.end - segment.start);
    ++history_.segments;
    history_.length += length;
    history_.weighted_length += segment.weight * length;
    history_.types |= std::uint64_t{1} << segment.type;
  }

  void end_history(bool is_whole) {
    history_.histories = 1;
    facts_ += is_whole ? history_ : TrackFacts{.dropped_histories = 1};
    history_ = {};
    if (is_in_long_history_) {
      long_history_is_whole_ = is_whole;
    } else if (!is_whole) {
      segments_.resize(starts_.back());
    } else if (pending() > 0) {
      starts_.push_back(std::ssize(segments_));
    }
  }

  std::unique_ptr<TrackCursor> cursor_;
  std::vector<Segment> segments_;
  std::vector<std::int64_t> starts_{0};
  TrackFacts facts_, history_;
  bool is_in_long_history_ = false;
  std::optional<bool> long_history_is_whole_;  // once it has ended
};

class RoundReader {
 public:
  RoundReader(const TrackFile& file, const HistorySink& sink)
      : file_(file), sink_(sink), blocks_(omp_get_max_threads()) {}

  TrackFacts read_a_round(std::int64_t from, std::int64_t to) {
    const auto count = std::ssize(blocks_);
    const std::int64_t size = (to - from + count - 1) / count;
    std::vector<std::exception_ptr> faults(count);
#pragma omp parallel for schedule(static)
    for (std::int64_t i = 0; i < count; ++i) {
      try {
        blocks_[i].open(file_, from + i * size, std::min(to, from + (i + 1) * size));
        blocks_[i].read();
      } catch (...) {
        faults[i] = std::current_exception();
      }
    }
    for (std::int64_t i = 0; i < count; ++i) {
      if (faults[i]) std::rethrow_exception(faults[i]);
      for (take_from(blocks_[i]); blocks_[i].is_open(); take_from(blocks_[i])) blocks_[i].read();
    }
    flush();

    TrackFacts all;
    for (Block& block : blocks_) all += block.take_facts();
    return all;
  }

 private:
  void take_from(Block& block) {
    block.hand_over(segments_, starts_);
    block.hand_over_long_history(sink_);
    if (std::ssize(segments_) > fixed_point::most_terms / 2) flush();
  }

  void flush() {
    if (!segments_.empty()) sink_.add(segments_, starts_);
    segments_.clear();
    starts_.assign(1, 0);
  }

  const TrackFile& file_;
  const HistorySink& sink_;
  std::vector<Block> blocks_;
  std::vector<Segment> segments_;
  std::vector<std::int64_t> starts_{0};
};

void warn_of(const TrackFacts& facts, const std::string& name, Log& log) {
  if (facts.dropped_histories > 0) {
    log.warn(fmt::format("{}: the file is truncated inside a history. That one is dropped, and {} kept.",
                         name, counted(facts.histories, "whole history is", "whole histories are")));
  }
  if (facts.cut_histories > 0) {
    log.warn(
        fmt::format("{}: {} cut short by MEPH or MAX, so the flux is low. Raise them on MCNP's PTRAC card.",
                    name, counted(facts.cut_histories, "history is", "histories are")));
  }
  if (facts.falling_numbers > 0) {
    log.warn(
        fmt::format("{}: the histories' numbers do not ascend. Each run of rows with one number counts as a "
                    "history, so sort the rows if a history's lie apart.",
                    name));
  }
}

}  // namespace

StreamPlace stream_tracks(const TrackFile& file, const std::string& name, const HistorySink& sink,
                          const parallel::Communicator& ranks, Log& log, StreamPlace place,
                          const std::function<bool(const StreamPlace&)>& goes_on) {
  const TrackFile::Header& header = file.header();
  for (const std::string& warning : header.warnings) log.warn(warning);
  const std::int64_t size = header.end - header.begin;
  const std::int64_t largest_share = block_bytes * std::llround(ranks.min(omp_get_max_threads()));
  RoundReader reader(file, sink);
  for (Stopwatch since_report; place.bytes < size;) {
    const std::int64_t share =
        std::min(largest_share, (size - place.bytes + ranks.size() - 1) / ranks.size());
    const auto start_of = [&](int rank) { return std::min(size, place.bytes + rank * share); };
    const TrackFacts own = ranks.make_together([&] {
      return reader.read_a_round(header.begin + start_of(ranks.rank()),
                                 header.begin + start_of(ranks.rank() + 1));
    });
    for (const TrackFacts& facts : ranks.all_gather(own)) place.facts += facts;
    place.bytes = start_of(ranks.size());
    if (goes_on && !goes_on(place)) return place;
    if (since_report.seconds() < (log.is_live() ? 0.5 : 10)) continue;
    log.progress(fmt::format("{}: {}%", name, 100 * place.bytes / size),
                 static_cast<double>(place.bytes) / static_cast<double>(size));
    since_report = {};
  }
  warn_of(place.facts, name, log);
  return place;
}

}  // namespace curlew::tally
