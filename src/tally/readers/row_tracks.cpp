#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "io/tables/csv_file.hpp"
#include "tally/particle_types.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::tally {
namespace {

struct Row {
  Segment segment;
  std::optional<std::int64_t> history;

  /// Without history numbers, a row continues a history if it starts where the last ended, to six digits.
  bool continues(const Row& last) const {
    if (history) return history == last.history;
    const Segment& before = last.segment;
    return norm(segment.start - before.end) <= 1e-4 * (norm(before.start) + norm(before.end - before.start));
  }
};

/// A flight's end point, or nullopt if the direction is not a unit vector or the length is negative.
std::optional<Point> end_of(const Point& start, const Vec3<double>& direction, double length) {
  if (length == 0) return start;
  if (length < 0 || !(std::abs(norm(direction) - 1) < 0.01)) return std::nullopt;
  return start + length / norm(direction) * direction;
}

constexpr const char* bad_direction =
    "u, v and w must be a vector of length 1, and the length cannot be negative. Check the columns.";

class RowTracks final : public TrackFile {
 public:
  RowTracks(const TrackFileSettings& settings, io::CsvFile file, std::string format, bool has_both_ends);

  const Header& header() const override { return header_; }
  std::unique_ptr<TrackCursor> cursor(std::int64_t from, std::int64_t to) const override;

  /// The rows that start in this byte range.
  std::vector<Row> rows_in(std::int64_t from, std::int64_t to) const {
    std::vector<Row> rows;
    file_.for_each_row(from, to, [&](const io::CsvRow& row) { rows.push_back(parse(row)); });
    return rows;
  }
  bool is_cut() const { return is_cut_; }
  /// Whether enough of the truncated last row is left to show that it starts another history.
  bool cut_row_follows(const Row& last) const { return cut_row_ && !cut_row_->continues(last); }

 private:
  void find_places(double length_unit, bool has_both_ends);
  void find_energy(std::optional<double> energy_unit);
  /// A last row without a line end is left out unless it can be read.
  void judge_last_row(const io::CsvFile::OpenRow& last, const std::filesystem::path& path);
  /// The part of a truncated row that identifies its history, if that part is there.
  std::optional<Row> start_of(const std::vector<std::string>& cells) const;
  Row parse(const io::CsvRow& row) const;

  io::CsvFile file_;
  Header header_;
  std::array<io::TableColumn, 3> start_{}, far_{};  // the end, or with a length the direction
  std::optional<io::TableColumn> length_, energy_;
  std::optional<io::TableColumn> history_ = file_.find("history"), weight_ = file_.find("weight"),
                                 species_ = file_.find("species");
  bool is_cut_ = false;
  std::optional<Row> cut_row_;
};

/// A history belongs to the byte range in which the previous history's last row starts.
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

RowTracks::RowTracks(const TrackFileSettings& settings, io::CsvFile file, std::string format,
                     bool has_both_ends)
    : file_(std::move(file)),
      header_{.format = std::move(format), .begin = file_.begin(), .end = file_.end()} {
  find_places(settings.length_unit, has_both_ends);
  find_energy(settings.energy_unit);
  if (!species_) header_.for_types = R"(Give it a header with a column "species".)";
  if (const std::vector<std::string> unread = file_.unread_columns(); !unread.empty()) {
    header_.warnings.push_back(
        fmt::format("{}: the columns {} are skipped. Beside a segment's place, curlew reads history, "
                    "weight, energy and species.",
                    settings.path.string(), listed(unread, "and")));
  }
  if (const std::optional<io::CsvFile::OpenRow> last = file_.open_last_row()) {
    judge_last_row(*last, settings.path);
  }
}

void RowTracks::find_places(double length_unit, bool has_both_ends) {
  const auto length = [&](const std::string& name) {
    const std::optional<io::TableColumn> bare = file_.find(name);
    header_.states_length_unit = header_.states_length_unit && !bare;
    return bare ? io::TableColumn{bare->index, length_unit} : file_.require(name, quantity::length);
  };
  const auto point = [&](const std::string& ending) {
    return std::array{length("x" + ending), length("y" + ending), length("z" + ending)};
  };
  if (has_both_ends) {
    start_ = point("0");
    far_ = point("1");
  } else {
    start_ = point("");
    far_ = {file_.require("u"), file_.require("v"), file_.require("w")};
    length_ = length("length");
  }
}

void RowTracks::find_energy(std::optional<double> energy_unit) {
  header_.for_energies = R"(Add a column such as "energy_MeV".)";
  for (const char* name : {"e", "energy"}) {
    if (const std::optional<io::TableColumn> bare = file_.find(name); bare && energy_unit) {
      energy_ = {bare->index, *energy_unit};
    } else if (bare) {
      header_.for_energies = R"(Give "energy_unit", such as "MeV", for its column of energies.)";
    } else if (!energy_) {
      energy_ = file_.find(name, quantity::energy);
    }
  }
  if (energy_) header_.for_energies.clear();
}

void RowTracks::judge_last_row(const io::CsvFile::OpenRow& last, const std::filesystem::path& path) {
  cut_row_ = start_of(last.whole_cells);
  try {
    rows_in(last.offset, header_.end);
    header_.warnings.push_back(path.string() +
                               ": its last row has no line end. If the file is truncated, that row's last "
                               "number is wrong, and its history is not whole.");
  } catch (const InputError&) {
    is_cut_ = true;
    header_.end = last.offset;
  }
}

std::optional<Row> RowTracks::start_of(const std::vector<std::string>& cells) const {
  const auto number = [&](const io::TableColumn& column) {
    return column.index < cells.size() ? to_real(cells[column.index]).value_or(NAN) * column.unit : NAN;
  };
  const Point start{number(start_[0]), number(start_[1]), number(start_[2])};
  if (!history_) return std::isnan(norm(start)) ? std::nullopt : std::optional(Row{{start}, {}});
  return std::abs(number(*history_)) < 1e15 ? std::optional(Row{{}, std::llround(number(*history_))})
                                            : std::nullopt;
}

Row RowTracks::parse(const io::CsvRow& row) const {
  const auto vector = [&](const std::array<io::TableColumn, 3>& columns) {
    return Point{row.number(columns[0]), row.number(columns[1]), row.number(columns[2])};
  };
  const Point start = vector(start_);
  const std::optional<Point> end = length_ ? end_of(start, vector(far_), row.number(*length_)) : vector(far_);
  if (!end) row.fail(bad_direction);
  const std::optional<int> type =
      species_ && row.text(*species_) != "custom" ? particle_type_of(row.text(*species_)) : 0;
  if (!type) row.fail(*species_, unknown_particle_type(row.text(*species_)));
  const Segment segment{start, *end, weight_ ? row.number(*weight_) : 1, energy_ ? row.number(*energy_) : 0,
                        0,     *type};
  if (const auto flaw = flaw_of(segment)) row.fail(std::string(*flaw));
  return {segment, history_ ? std::optional(row.integer(*history_)) : std::nullopt};
}

constexpr std::array plain_names{"x", "y", "z", "u", "v", "w", "length", "E"};

/// Tells headerless tracks from other tables. A field map may have eight columns too, but hardly a unit
/// vector among them. A mesh's vertices may have unit normals, but its file ends in rows of another width.
bool holds_plain_flights(const io::PlainFile& file, const io::TableLayout& layout) {
  int rows = 0, flights = 0;
  const std::string head = file.read(layout.begin, io::longest_table_line);
  for (std::size_t start = 0, end = 0; start < head.size() && rows < 20; start = end + 1) {
    end = std::min(head.find('\n', start), head.size());
    const std::string_view line = std::string_view(head).substr(start, end - start);
    if (io::holds_no_cells(line, layout.comment_marks)) continue;
    ++rows;
    const io::TableCells cells = io::split_cells(line, io::any_gap);
    const auto number = [&](int column) { return io::number_in_cell(cells[column]).value_or(NAN); };
    if (cells.size() == plain_names.size() &&
        std::abs(std::hypot(number(3), number(4), number(5)) - 1) < 0.01) {
      ++flights;
    }
  }
  constexpr std::int64_t tail = 1 << 10;
  return flights > 0 && 2 * flights >= rows && count_stray_lines(file, layout, layout.end - tail) <= 1;
}

}  // namespace

std::unique_ptr<TrackFile> find_row_tracks(const TrackFileSettings& settings, const io::PlainFile& file) {
  io::TableLayout layout = find_layout(file, {"x", "y", "z", "u", "v", "w", "length", "e", "energy", "x0",
                                              "y0", "z0", "x1", "y1", "z1", "history", "weight", "species"});
  std::vector<io::ColumnHeading>& columns = layout.columns;
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(columns, [&](const io::ColumnHeading& column) {
      return column.is_named(name) || lower_case(column.name.substr(0, column.name.find('_'))) == name;
    });
  };
  const auto open = [&](const char* format, bool has_both_ends) {
    return std::make_unique<RowTracks>(settings, io::CsvFile(file, layout), format, has_both_ends);
  };
  if (has("x0") && has("x1")) return has("wire") ? nullptr : open("CSV", true);
  const bool has_direction = has("x") && has("u") && has("w");

  // Plain rows may stand under a header that has other words for their last two columns.
  const bool may_be_plain = columns.size() == plain_names.size() && !has("history") && !has("weight") &&
                            !has("species") &&
                            (has_direction ? layout.separator == io::any_gap && columns[0].is_named("x") &&
                                                 columns[3].is_named("u") && !columns[7].is_named("length")
                                           : !has("bx") && !has("ex") && holds_plain_flights(file, layout));
  if (!may_be_plain) return has_direction ? open("CSV", false) : nullptr;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i] = {plain_names[i], plain_names[i], columns[i].unit};
  }
  return open("rows of x y z u v w length E", false);
}

}  // namespace curlew::tally
