#include <fmt/format.h>

#include <tuple>
#include <utility>

#include "core/text.hpp"
#include "tally/particle_types.hpp"
#include "tally/readers/ptrac_header.hpp"
#include "tally/readers/ptrac_records.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::tally {
namespace {

constexpr double last_type = 1000 * ptrac::end_of_history;

/// The values of both lines of an event. The header's counts are below `particle_type_count`.
using EventValues = std::array<double, std::size_t{2} * particle_type_count>;

/// AsciiEvents and BinaryEvents share an interface. `read_first_type` reads a history's number and first
/// event type, and `read` an event; both return false at the end of the file. `pass_a_last_event` moves past
/// the first event in a byte range that ends its history.
class AsciiEvents : public PtracLines {
 public:
  AsciiEvents(const PtracHeader& header, std::int64_t offset)
      : PtracLines(header.file, offset), header_(header) {}

  bool read_first_type(double& number, double& type) {
    const std::span<const double> values = next();
    if (values.size() == 1 && !lacks_its_end()) {
      fail("expected a history's number and its first event's type, so the file is corrupt.");
    }
    has_stub_ = values.size() == 1;
    if (values.size() > 1) std::tie(number, type) = std::pair(values[0], values[1]);
    return values.size() > 1;
  }

  std::int64_t event_offset() const { return event_offset_; }
  bool is_cut() const { return has_stub_ || ends_in_a_line(); }

  bool read(const PtracLayout& layout, EventValues& event) {
    if (!read_line(layout.first_line, event.data())) return false;
    event_offset_ = offset();
    return read_line(layout.size - layout.first_line, &event[layout.first_line]);
  }

  bool pass_a_last_event(std::int64_t from, std::int64_t to) {
    file().seek(from - 1);
    file().line();
    for (std::span<const double> line = next(); !line.empty() && offset() < to; line = next()) {
      for (const PtracLayout& layout : header_.layouts) {
        if (std::ssize(line) != layout.first_line || layout.next_type >= layout.first_line ||
            line[layout.next_type] != last_type) {
          continue;
        }
        // The header of history 9000 looks the same, but no line of positions follows it.
        const std::int64_t second_line = file().offset();
        if (std::ssize(next()) == layout.size - layout.first_line) return true;
        file().seek(second_line);
        break;
      }
    }
    return false;
  }

 private:
  bool read_line(int count, double* values) {
    const std::span<const double> line = next();
    if (line.empty() || (std::ssize(line) < count && lacks_its_end())) return false;
    if (std::ssize(line) != count) {
      fail(fmt::format("the line has {} where the header says {}, so the file is corrupt.",
                       counted(std::ssize(line), "value", "values"), count));
    }
    std::copy(line.begin(), line.end(), values);
    return true;
  }

  const PtracHeader& header_;
  bool has_stub_ = false;
  std::int64_t event_offset_ = 0;
};

class BinaryEvents : public PtracRecords {
 public:
  BinaryEvents(const PtracHeader& header, std::int64_t offset)
      : PtracRecords(header.file, offset, header.is_swapped), header_(header), word_(header.word) {}

  std::int64_t event_offset() const { return offset(); }

  bool read_first_type(double& number, double& type) {
    const std::optional<std::string_view> record = next();
    if (!record) return false;
    if (record->size() < 2 * word_) {
      fail("expected a history's number and its first event's type, so the file is corrupt.");
    }
    number = static_cast<double>(integer(record->substr(0, word_)));
    type = static_cast<double>(integer(record->substr(word_, word_)));
    return true;
  }

  bool read(const PtracLayout& layout, EventValues& event) {
    const std::optional<std::string_view> record = next();
    if (!record) return false;
    if (record->size() != layout.size * word_) {
      fail(fmt::format("an event has {} bytes where the header says {}, so the file is corrupt.",
                       record->size(), layout.size * word_));
    }
    for (int i = 0; i < layout.size; ++i) event[i] = real(record->substr(i * word_, word_));
    return true;
  }

  bool pass_a_last_event(std::int64_t from, std::int64_t to) {
    for (std::int64_t offset = from + (4 - (from - header_.size) % 4) % 4; offset < to; offset += 4) {
      for (const PtracLayout& layout : header_.layouts) {
        const std::size_t size = layout.size * word_;
        file().seek(offset);
        const std::string_view record = file().bytes(size + 8);
        const auto is_marker = [&](std::size_t at) {
          return std::cmp_equal(integer(record.substr(at, 4)), size);
        };
        if (record.size() == size + 8 && is_marker(0) && is_marker(size + 4) &&
            real(record.substr(4 + layout.next_type * word_, word_)) == last_type) {
          return true;
        }
      }
    }
    return false;
  }

 private:
  const PtracHeader& header_;
  std::size_t word_;
};

/// A history belongs to the byte range in which the previous history's last event starts.
template <class Events>
class PtracCursor final : public TrackCursor {
 public:
  PtracCursor(const PtracHeader& header, std::int64_t from, std::int64_t to)
      : header_(header), events_(header, from), to_(to) {
    has_more_ = from == header.size || events_.pass_a_last_event(from, to);
  }

  Found next(Segment& segment, TrackFacts& facts) override {
    if (!is_in_history_) {
      if (!has_more_) return Found::nothing;
      const double last_number = number_;
      if (!events_.read_first_type(number_, type_)) return finish(events_.is_cut());
      skips_histories_ = skips_histories_ || type_ != 1000 * ptrac::source ||
                         (last_number > 0 && number_ != last_number + 1);
      is_in_history_ = true;
      is_flying_ = false;
    }
    while (type_ != last_type) {
      const bool is_rejected = type_ < 0;
      const int kind = kind_of(type_);
      const PtracLayout& layout = header_.layout_of(kind);
      if (!events_.read(layout, values_)) return finish(true);
      has_more_ = events_.event_offset() < to_;
      type_ = values_[layout.next_type];
      if (is_rejected) continue;

      const bool ends_a_flight = is_flying_ && kind >= ptrac::surface;
      segment = flight_;
      flight_ = flight_from(layout);
      is_flying_ = kind != ptrac::termination;
      segment.end = flight_.start;
      if (header_.lacks_surfaces) follow_direction(layout, ends_a_flight ? &segment : nullptr);
      if (ends_a_flight) return Found::segment;
    }
    is_in_history_ = false;
    if (is_flying_) ++facts.cut_histories;
    return Found::end_of_history;
  }

  /// Whether a history is missing among those read, or lacks its source event.
  bool skips_histories() const { return skips_histories_; }
  /// Whether a flight has left its initial direction. This is checked only if surface events are missing.
  bool has_bent() const { return has_bent_; }

 private:
  void follow_direction(const PtracLayout& layout, const Segment* ended) {
    if (ended != nullptr) {
      constexpr double rounding = 1e-3;  // ASCII has five digits
      const Vec3<double> span = ended->end - ended->start;
      has_bent_ = has_bent_ ||
                  norm(span - norm(span) * direction_) > rounding * (norm(ended->start) + norm(ended->end));
    }
    for (int axis = 0; axis < 3; ++axis) {
      direction_[axis] = layout.direction[axis] >= 0 ? values_[layout.direction[axis]] : 0;
    }
  }

  Found finish(bool is_cut) {
    has_more_ = is_in_history_ = false;
    return is_cut ? Found::end_of_file_in_history : Found::nothing;
  }

  int kind_of(double type) const {
    const double kind = std::floor(std::abs(type) / 1000);
    if (!(kind >= ptrac::source && kind <= ptrac::termination)) {
      events_.fail(fmt::format("{} is no type of event, so the file is corrupt.", type));
    }
    return static_cast<int>(kind);
  }

  Segment flight_from(const PtracLayout& layout) const {
    constexpr double centimetre = 0.01, mev = 1e6;
    const auto value = [&](int place, double otherwise) { return place >= 0 ? values_[place] : otherwise; };
    const Point start = centimetre * Point{values_[layout.position[0]], values_[layout.position[1]],
                                           values_[layout.position[2]]};
    const double type = value(layout.particle, header_.particle);
    const std::int32_t particle =
        type > 0 && type < particle_type_count ? static_cast<std::int32_t>(type) : 0;
    const Segment flight{start, start, value(layout.weight, 1), mev * value(layout.energy, 0), 0, particle};
    if (const auto flaw = flaw_of(flight)) events_.fail(std::string(*flaw));
    return flight;
  }

  const PtracHeader& header_;
  Events events_;
  std::int64_t to_;
  EventValues values_{};
  double type_ = 0;    // of the next event
  double number_ = 0;  // of the history
  Segment flight_{};
  Vec3<double> direction_{};
  bool skips_histories_ = false, has_bent_ = false;
  bool has_more_ = false, is_in_history_ = false, is_flying_ = false;
};

template <class Events>
class PtracFile final : public TrackFile {
 public:
  explicit PtracFile(const PtracHeader& own)
      : own_(own),
        header_{.format = own.word == 0 ? "MCNP PTRAC, ASCII"
                                        : fmt::format("MCNP PTRAC, binary with {}-byte numbers", own.word),
                .begin = own.size,
                .end = own.file.size(),
                .warnings = own.warnings} {
    if (own.layouts[0].energy < 0) header_.for_energies = "Set WRITE=ALL on MCNP's PTRAC card.";
    if (own.layouts[0].particle < 0 && own.particle == 0) {
      header_.for_types = "Set WRITE=ALL on MCNP's PTRAC card.";
    }
    header_.limits_events = own.limits_events;
    judge_filters();
  }

  const Header& header() const override { return header_; }
  std::unique_ptr<TrackCursor> cursor(std::int64_t from, std::int64_t to) const override {
    return std::make_unique<PtracCursor<Events>>(own_, from, to);
  }

 private:
  /// Whether TYPE, or missing surface events, bias the flux depends on the problem, so sample its start.
  void judge_filters() {
    if (!own_.history_filter.empty()) {
      header_.bias = fmt::format(
          "{0} has kept only chosen histories, so a flux would be biased. Remove {0} from MCNP's PTRAC card.",
          own_.history_filter);
    } else if (own_.filters_types || own_.lacks_surfaces) {
      constexpr std::int64_t sample = 1 << 24;
      PtracCursor<Events> first(own_, header_.begin, std::min(header_.end, header_.begin + sample));
      TrackFacts facts;
      for (Segment segment{}; first.next(segment, facts) != TrackCursor::Found::nothing;) {
      }
      if (first.has_bent()) {
        header_.bias =
            "EVENT leaves out sur, and the flights cannot be shown to be straight, as where a surface "
            "reflects them. Remove EVENT from MCNP's PTRAC card.";
      }
      if (own_.filters_types && first.skips_histories()) {
        header_.lost_histories =
            "TYPE has left out the histories without such a particle, so a flux would be high.";
      }
    }
    if (!header_.bias.empty()) {
      header_.warnings.push_back(fmt::format("{}: {}", own_.file.name(), header_.bias));
    }
  }

  PtracHeader own_;
  Header header_;
};

}  // namespace

std::unique_ptr<TrackFile> find_ptrac_tracks(const io::PlainFile& file, std::string_view head) {
  const std::optional<PtracHeader> header = read_ptrac_header(file, head);
  if (!header) return nullptr;
  if (header->word == 0) return std::make_unique<PtracFile<AsciiEvents>>(*header);
  return std::make_unique<PtracFile<BinaryEvents>>(*header);
}

}  // namespace curlew::tally
