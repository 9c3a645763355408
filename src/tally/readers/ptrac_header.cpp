#include "tally/readers/ptrac_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <numeric>

#include "core/text.hpp"
#include "tally/particle_types.hpp"
#include "tally/readers/ptrac_records.hpp"

namespace curlew::tally {
namespace {

constexpr int count_of_counts = 20, lists_of_ids = 11;
constexpr std::array keyword_names{"BUFFER", "CELL",    "EVENT", "FILE", "FILTER", "MAX",   "MEPH",
                                   "NPS",    "SURFACE", "TALLY", "TYPE", "VALUE",  "WRITE", ""};

using Numbers = std::vector<double>;

/// The header as it stands, in either encoding.
struct RawHeader {
  std::map<std::string, Numbers> keywords;
  Numbers counts, ids;

  int id_count() const {
    return static_cast<int>(std::reduce(counts.begin(), counts.begin() + lists_of_ids));
  }
};

[[noreturn]] void refuse_as_corrupt(const io::PlainFile& file, std::string_view part) {
  throw InputError(
      Origin{file.name()},
      fmt::format("its PTRAC header is cut off or corrupt at the {}. Copy the file again.", part));
}

/// `more` gives the numbers of the next line or record.
std::map<std::string, Numbers> read_keywords(const io::PlainFile& file,
                                             const std::function<Numbers()>& more) {
  Numbers values;
  std::size_t used = 0;
  const auto next = [&] {
    if (used == values.size()) {
      values = more();
      used = 0;
    }
    if (values.empty()) refuse_as_corrupt(file, "keywords");
    return values[used++];
  };
  const double count = next();
  if (count != 13 && count != 14) refuse_as_corrupt(file, "keywords");
  std::map<std::string, Numbers> keywords;
  for (int keyword = 0; keyword < count; ++keyword) {
    Numbers& own = keywords[keyword_names[keyword]];
    for (const double size = next(); static_cast<double>(own.size()) < size;) own.push_back(next());
  }
  return keywords;
}

void check_counts(const io::PlainFile& file, const Numbers& counts) {
  const auto is_small = [](double count) { return count >= 0 && count < particle_type_count; };
  if (counts.size() != count_of_counts ||
      !std::all_of(counts.begin(), counts.begin() + lists_of_ids + 1, is_small)) {
    refuse_as_corrupt(file, "counts");
  }
}

RawHeader read_ascii(PtracHeader& header) {
  PtracLines lines(header.file, 0);
  for (int line = 0; line < 3; ++line) lines.file().line();
  const auto more = [&] {
    const std::span<const double> values = lines.next();
    return Numbers(values.begin(), values.end());
  };
  RawHeader raw{read_keywords(header.file, more), more(), {}};
  check_counts(header.file, raw.counts);
  while (std::ssize(raw.ids) < raw.id_count()) {
    const Numbers line = more();
    if (line.empty()) refuse_as_corrupt(header.file, "ids");
    raw.ids.insert(raw.ids.end(), line.begin(), line.end());
  }
  header.size = lines.file().offset();
  return raw;
}

RawHeader read_binary(PtracHeader& header) {
  PtracRecords records(header.file, 0, header.is_swapped);
  for (int record = 0; record < 3; ++record) records.next();
  RawHeader raw;
  raw.keywords = read_keywords(header.file, [&] {
    const std::string_view record = records.next().value_or("");
    if (record.size() != 40 && record.size() != 80) refuse_as_corrupt(header.file, "keywords");
    header.word = static_cast<int>(record.size()) / 10;
    Numbers values;
    for (std::size_t at = 0; at < record.size(); at += header.word) {
      values.push_back(records.real(record.substr(at, header.word)));
    }
    return values;
  });

  // Decodes a record whose integers in [first_wide, end_wide) have 8 bytes, and the others 4.
  const auto integers = [&](std::string_view record, int first_wide, int end_wide) {
    Numbers values;
    while (true) {
      const std::size_t width = std::ssize(values) >= first_wide && std::ssize(values) < end_wide ? 8 : 4;
      if (record.size() < width) return values;
      values.push_back(static_cast<double>(records.integer(record.substr(0, width))));
      record.remove_prefix(width);
    }
  };
  const std::string_view counts = records.next().value_or("");
  raw.counts = integers(counts, counts.size() == 120 ? 1 : 0, counts.size() == 80 ? 0 : lists_of_ids);
  check_counts(header.file, raw.counts);
  raw.ids = integers(records.next().value_or(""), 0, header.word == 8 ? static_cast<int>(raw.counts[0]) : 0);
  if (std::ssize(raw.ids) < raw.id_count()) refuse_as_corrupt(header.file, "ids");
  header.size = records.file().offset();
  return raw;
}

void read_layouts(const RawHeader& raw, PtracHeader& header) {
  auto first = raw.ids.begin() + static_cast<int>(raw.counts[0]);
  for (std::size_t kind = 0; kind < header.layouts.size(); ++kind) {
    const auto first_line = static_cast<int>(raw.counts[1 + 2 * kind]);
    const int size = first_line + static_cast<int>(raw.counts[2 + 2 * kind]);
    const auto place_of = [&](int id) {
      const auto place = static_cast<int>(std::find(first, first + size, id) - first);
      return place < size ? place : -1;
    };
    const auto vector_at = [&](int id) {
      return std::array{place_of(id), place_of(id + 1), place_of(id + 2)};
    };
    header.layouts[kind] = {first_line,    size,         place_of(7),  place_of(16),
                            vector_at(20), place_of(26), place_of(27), vector_at(23)};
    first += size;
  }
  header.particle = static_cast<int>(raw.counts[lists_of_ids]);
}

/// Refuses a file that lacks whole tracks, and notes the filters that may bias a flux.
void judge(const RawHeader& raw, PtracHeader& header) {
  const Origin origin{header.file.name()};
  const auto has = [&](const std::string& keyword) { return !raw.keywords.at(keyword).empty(); };
  const auto lacks_event = [&](int kind) {
    const Numbers& events = raw.keywords.at("EVENT");
    return !events.empty() && std::count(events.begin(), events.end(), kind) == 0;
  };
  const auto warn = [&](std::string_view text) {
    header.warnings.push_back(fmt::format("{}: {}", origin.text, text));
  };

  if (has("FILTER")) {
    throw InputError(origin,
                     "FILTER has left out events, so the tracks lack corners and can give no flux. Remove "
                     "FILTER from MCNP's PTRAC card.");
  }
  if (lacks_event(ptrac::source) || lacks_event(ptrac::bank) || lacks_event(ptrac::collision) ||
      lacks_event(ptrac::termination)) {
    throw InputError(origin,
                     "EVENT has left out some of src, bnk, col and ter, so the tracks lack corners and can "
                     "give no flux. Remove EVENT from MCNP's PTRAC card.");
  }
  for (const PtracLayout& layout : header.layouts) {
    if (*std::min_element(layout.position.begin(), layout.position.end()) < 0) {
      throw InputError(
          origin,
          "its events have no positions, so it can give no flux. Set WRITE=ALL on MCNP's PTRAC card.");
    }
    if (layout.next_type < 0) refuse_as_corrupt(header.file, "ids");
  }
  header.lacks_surfaces = lacks_event(ptrac::surface);
  header.filters_types = has("TYPE");
  header.limits_events = has("MEPH");
  for (const char* keyword : {"CELL", "SURFACE", "TALLY"}) {
    if (has(keyword)) header.history_filter = keyword;
  }
  if (has("TYPE")) warn("TYPE has kept only some kinds of particle, and the flux is theirs alone.");
  if (header.layouts[0].weight < 0) {
    warn(
        "it has no weights. Each is taken as 1, which is right only for an analogue run. Set WRITE=ALL on "
        "MCNP's PTRAC card.");
  }
}

/// An I-DEAS universal file starts with -1 too, but then has the number of a data set, and not MCNP's
/// version.
bool starts_like_ascii_ptrac(std::string_view head) {
  const std::string_view first = head.substr(0, head.find('\n'));
  const std::string_view rest = head.substr(std::min(head.size(), first.size() + 1));
  const std::vector<std::string_view> second = split_words(rest.substr(0, rest.find('\n')));
  return trim(first) == "-1" && (second.empty() || !to_real(second[0].substr(0, second[0].find('b'))));
}

}  // namespace

std::optional<PtracHeader> read_ptrac_header(const io::PlainFile& file, std::string_view head) {
  using std::operator""sv;
  const bool is_little = head.starts_with("\4\0\0\0\xff\xff\xff\xff"sv);
  const bool is_big = head.starts_with("\0\0\0\4\xff\xff\xff\xff"sv);

  if (!is_little && !is_big && !starts_like_ascii_ptrac(head)) return std::nullopt;

  PtracHeader header{.file = file,
                     .is_swapped = std::endian::native == std::endian::little ? is_big : is_little};
  const RawHeader raw = is_little || is_big ? read_binary(header) : read_ascii(header);
  read_layouts(raw, header);
  judge(raw, header);
  return header;
}

}  // namespace curlew::tally
