#include "tally/row_tracks.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/csv_file.hpp"
#include "core/file_reader.hpp"
#include "core/text.hpp"
#include "tally/particle_types.hpp"
#include "tally/ptrac_records.hpp"

namespace curlew {
namespace {

struct Row {
  Segment segment;
  std::optional<std::int64_t> history;

  /// Without numbers, a history goes on while each row starts where the last one ended, to six digits.
  bool continues(const Row& last) const {
    if (history) return history == last.history;
    const Segment& before = last.segment;
    return norm(segment.start - before.end) <= 1e-4 * (norm(before.start) + norm(before.end - before.start));
  }
};

/// Nothing if the direction is not of length 1, or the length is negative.
std::optional<Point> end_of(const Point& start, const Vec3<double>& direction, double length) {
  if (length == 0) return start;
  if (length < 0 || !(std::abs(norm(direction) - 1) < 0.01)) return std::nullopt;
  return start + length / norm(direction) * direction;
}

constexpr const char* bad_direction =
    "u, v and w must be a vector of length 1, and the length cannot be negative. Check the columns.";

class RowTracks : public TrackFile {
 public:
  const Header& header() const override { return header_; }
  std::unique_ptr<TrackCursor> cursor(std::int64_t from, std::int64_t to) const override;

  /// Those that start within these bytes.
  virtual std::vector<Row> rows_in(std::int64_t from, std::int64_t to) const = 0;
  bool is_cut() const { return is_cut_; }
  /// Whether enough of the cut row is left to show that it starts another history.
  bool cut_row_follows(const Row& last) const { return cut_row_ && !cut_row_->continues(last); }

 protected:
  /// A last row without a line end is left out unless it can be read.
  void judge_last_row(std::int64_t offset, const std::filesystem::path& path) {
    try {
      rows_in(offset, header_.end);
      header_.warnings.push_back(path.string() +
                                 ": its last row has no line end. If the file is truncated, that row's last "
                                 "number is wrong, and its history is not whole.");
    } catch (const InputError&) {
      is_cut_ = true;
      header_.end = offset;
    }
  }

  Header header_;
  bool is_cut_ = false;
  std::optional<Row> cut_row_;
};

/// A history belongs to the range in which the last row of the one before starts.
class RowCursor final : public TrackCursor {
 public:
  RowCursor(const RowTracks& file, std::int64_t from, std::int64_t to) : file_(file), offset_(from), to_(to) {
    if (!advance()) return;
    if (from > file.header().begin) {
      while (is_in_range_ && advance() && row_.continues(last_)) {
      }
      if (!has_row_ || !was_in_range_ || row_.continues(last_)) return;
    }
    is_owner_ = true;
  }

  Found next(Segment& segment, TrackFacts& facts) override {
    if (!is_owner_) return Found::nothing;
    if (is_in_history_ && !(has_row_ && row_.continues(last_))) {
      is_in_history_ = false;
      is_owner_ = has_row_ && was_in_range_;
      if (has_row_ && row_.history < last_.history) ++facts.falling_numbers;
      if (has_row_ || !file_.is_cut()) return Found::end_of_history;
      if (!file_.cut_row_follows(last_)) return Found::end_of_file_in_history;
      ++facts.dropped_histories;
      return Found::end_of_history;
    }
    is_in_history_ = true;
    segment = row_.segment;
    advance();
    return Found::segment;
  }

 private:
  bool advance() {
    was_in_range_ = is_in_range_;
    last_ = row_;
    while (next_ == rows_.size() && offset_ < file_.header().end) {
      constexpr std::int64_t piece = 1 << 18;
      is_in_range_ = offset_ < to_;
      const std::int64_t end = std::min(offset_ + piece, is_in_range_ ? to_ : file_.header().end);
      rows_ = file_.rows_in(std::exchange(offset_, end), end);
      next_ = 0;
    }
    has_row_ = next_ < rows_.size();
    if (has_row_) row_ = rows_[next_++];
    return has_row_;
  }

  const RowTracks& file_;
  std::int64_t offset_, to_;
  std::vector<Row> rows_;
  std::size_t next_ = 0;
  Row row_{}, last_{};
  bool has_row_ = false, is_in_range_ = false, was_in_range_ = false;
  bool is_owner_ = false, is_in_history_ = false;
};

std::unique_ptr<TrackCursor> RowTracks::cursor(std::int64_t from, std::int64_t to) const {
  return std::make_unique<RowCursor>(*this, from, to);
}

class PlainTracks final : public RowTracks {
 public:
  static constexpr int width = 8;

  /// The numbers of a line, up to the first word that is none.
  struct Line {
    std::array<double, width> values{};
    int count = 0;
    std::string_view rest;

    explicit Line(std::string_view text) : rest(text) {
      const auto is_gap = [](char c) { return is_blank(c) || c == ',' || c == ';'; };
      for (; true; ++count) {
        while (!rest.empty() && is_gap(rest.front())) rest.remove_prefix(1);
        const std::string_view word(rest.begin(), std::find_if(rest.begin(), rest.end(), is_gap));
        if (count == width || word.empty() ||
            read_fortran_real(word.data(), word.data() + word.size(), values[count]) == nullptr) {
          break;
        }
        rest.remove_prefix(word.size());
      }
      if (rest.starts_with('#') && count % width == 0 && !rest.starts_with("#N/A")) rest = {};
    }

    bool is_empty() const { return count == 0 && rest.empty(); }
    bool is_whole() const { return count == width && rest.empty(); }
    Point start() const { return {values[0], values[1], values[2]}; }
    std::optional<Point> end() const { return end_of(start(), {values[3], values[4], values[5]}, values[6]); }
  };

  PlainTracks(TrackFileSettings settings, PlainFile file, std::int64_t begin)
      : settings_(std::move(settings)), file_(std::move(file)) {
    const std::int64_t size = file_.size();
    header_ = {.format = "rows of x y z u v w length E",
               .begin = begin,
               .end = size,
               .states_length_unit = false,
               .for_energies =
                   settings_.energy_unit ? "" : R"(Give "energy_unit", such as "MeV", for its last column.)",
               .for_types = "Use a CSV file with a column \"species\"."};
    constexpr std::int64_t longest_row = 1 << 12;
    const std::string tail = file_.read(std::max(begin, size - longest_row), longest_row);
    const std::string_view last = std::string_view(tail).substr(tail.rfind('\n') + 1);
    const Line line(last);
    if (line.is_empty()) return;
    if (line.count > 3) cut_row_ = Row{{settings_.length_unit * line.start()}, {}};
    judge_last_row(size - std::ssize(last), settings_.path);
  }

  std::vector<Row> rows_in(std::int64_t from, std::int64_t to) const override {
    FileReader file(file_, from > header_.begin ? from - 1 : from);
    if (from > header_.begin) file.line();
    std::vector<Row> rows;
    for (std::int64_t offset = 0; (offset = file.offset()) < to;) {
      const auto fail = [&](std::string_view problem) {
        throw InputError(file_.line_at(offset), std::string(problem));
      };
      const std::optional<std::string_view> text = file.line();
      if (!text) break;
      const Line line(*text);
      if (line.is_empty()) continue;
      if (!line.is_whole()) fail("a row must be eight finite numbers: x y z u v w length E. Mend it.");
      const std::optional<Point> end = line.end();
      if (!end) fail(bad_direction);
      const double unit = settings_.length_unit;
      rows.push_back({{unit * line.start(), unit * end.value_or(Point{}), 1,
                       line.values[7] * settings_.energy_unit.value_or(0), 0, 0},
                      {}});
      if (const auto flaw = flaw_of(rows.back().segment)) fail(*flaw);
    }
    return rows;
  }

 private:
  TrackFileSettings settings_;
  PlainFile file_;
};

class CsvTracks final : public RowTracks {
 public:
  CsvTracks(const TrackFileSettings& settings, const PlainFile& file, bool has_both_ends) : file_(file) {
    header_.format = "CSV";
    const auto length = [&](const std::string& name) {
      const std::optional<CsvColumn> bare = file_.find(name);
      header_.states_length_unit = header_.states_length_unit && !bare;
      return bare ? CsvColumn{bare->index, settings.length_unit} : file_.require(name, quantity::length);
    };
    const auto point = [&](const std::string& ending) {
      return std::array{length("x" + ending), length("y" + ending), length("z" + ending)};
    };
    if (!has_both_ends) {
      start_ = point("");
      far_ = {file_.require("u"), file_.require("v"), file_.require("w")};
      length_ = length("length");
    } else {
      start_ = point("0");
      far_ = point("1");
    }
    header_.for_energies = R"(Add a column such as "energy_MeV".)";
    for (const char* name : {"e", "energy"}) {
      if (const std::optional<CsvColumn> bare = file_.find(name); bare && settings.energy_unit) {
        energy_ = {bare->index, *settings.energy_unit};
      } else if (bare) {
        header_.for_energies = R"(Give "energy_unit", such as "MeV", for that column.)";
      } else if (!energy_) {
        energy_ = file_.find(name, quantity::energy);
      }
    }
    if (energy_) header_.for_energies.clear();
    if (!species_) header_.for_types = R"(Add a column "species".)";
    if (const std::vector<std::string> unread = file_.unread_columns(); !unread.empty()) {
      header_.warnings.push_back(
          fmt::format("{}: the columns {} are skipped. Beside a segment's place, curlew reads history, "
                      "weight, energy and species.",
                      settings.path.string(), listed(unread, "and")));
    }
    header_.begin = file_.begin();
    header_.end = file_.end();
    if (const std::optional<CsvFile::OpenRow> last = file_.open_last_row()) {
      cut_row_ = start_of(last->whole_cells);
      judge_last_row(last->offset, settings.path);
    }
  }

  std::vector<Row> rows_in(std::int64_t from, std::int64_t to) const override {
    std::vector<Row> rows;
    file_.for_each_row(from, to, [&](const CsvRow& row) { rows.push_back(parse(row)); });
    return rows;
  }

 private:
  /// As much of a row as tells its history, if that is there.
  std::optional<Row> start_of(const std::vector<std::string>& cells) const {
    const auto number = [&](const CsvColumn& column) {
      return column.index < cells.size() ? to_real(cells[column.index]).value_or(NAN) * column.unit : NAN;
    };
    const Point start{number(start_[0]), number(start_[1]), number(start_[2])};
    if (!history_) return std::isnan(norm(start)) ? std::nullopt : std::optional(Row{{start}, {}});
    return std::abs(number(*history_)) < 1e15 ? std::optional(Row{{}, std::llround(number(*history_))})
                                              : std::nullopt;
  }

  Row parse(const CsvRow& row) const {
    const auto vector = [&](const std::array<CsvColumn, 3>& columns) {
      return Point{row.number(columns[0]), row.number(columns[1]), row.number(columns[2])};
    };
    const Point start = vector(start_);
    const std::optional<Point> end =
        length_ ? end_of(start, vector(far_), row.number(*length_)) : vector(far_);
    if (!end) row.fail(bad_direction);
    const std::optional<int> type =
        species_ && row.text(*species_) != "custom" ? particle_type_of(row.text(*species_)) : 0;
    if (!type) row.fail(*species_, unknown_particle_type(row.text(*species_)));
    const Segment segment{start, *end, weight_ ? row.number(*weight_) : 1, energy_ ? row.number(*energy_) : 0,
                          0,     *type};
    if (const auto flaw = flaw_of(segment)) row.fail(std::string(*flaw));
    return {segment, history_ ? std::optional(row.integer(*history_)) : std::nullopt};
  }

  CsvFile file_;
  std::array<CsvColumn, 3> start_{}, far_{};  // the end, or with a length the direction
  std::optional<CsvColumn> length_, energy_;
  std::optional<CsvColumn> history_ = file_.find("history"), weight_ = file_.find("weight"),
                           species_ = file_.find("species");
};

enum class Heading { none, of_plain_rows, with_both_ends, with_direction };

Heading heading_of(std::string_view line) {
  std::string words = lower_case(line);
  std::replace_if(
      words.begin(), words.end(),
      [](char c) { return c == ',' || c == ';' || c == '"' || c == '_' || c == '|'; }, ' ');
  const std::vector<std::string_view> names = split_words(words);
  const auto has = [&](std::string_view name) { return std::count(names.begin(), names.end(), name) > 0; };
  if (has("x0") && has("x1")) return has("wire") ? Heading::none : Heading::with_both_ends;
  if (!(has("x") && has("u") && has("w"))) return Heading::none;
  const bool is_plain = names.size() == PlainTracks::width && names[0] == "x" && names[3] == "u" &&
                        line.find_first_of(",;_") == std::string_view::npos;
  return is_plain ? Heading::of_plain_rows : Heading::with_direction;
}

}  // namespace

std::unique_ptr<TrackFile> find_row_tracks(const TrackFileSettings& settings, const PlainFile& file,
                                           std::string_view head) {
  // A field map may have eight columns too, but hardly a vector of length 1 in the middle of them.
  std::int64_t begin = 0;
  int rows = 0;
  int flights = 0;
  for (std::size_t start = 0, end = 0; start < head.size() && rows < 20; start = end + 1) {
    end = std::min(head.find('\n', start), head.size());
    const std::string_view text = head.substr(start, end - start);
    const PlainTracks::Line line(text);
    if (line.is_empty()) continue;
    if (rows == 0 && line.count < 2) {  // a title, or the header
      begin = std::min<std::int64_t>(end + 1, file.size());
      const Heading heading = heading_of(text);
      if (heading == Heading::of_plain_rows) return std::make_unique<PlainTracks>(settings, file, begin);
      if (heading != Heading::none) {
        return std::make_unique<CsvTracks>(settings, file, heading == Heading::with_both_ends);
      }
      continue;
    }
    ++rows;
    if (line.is_whole() && std::abs(std::hypot(line.values[3], line.values[4], line.values[5]) - 1) < 0.01) {
      ++flights;
    }
  }
  if (flights == 0 || 2 * flights < rows) return nullptr;
  return std::make_unique<PlainTracks>(settings, file, begin);
}

}  // namespace curlew
