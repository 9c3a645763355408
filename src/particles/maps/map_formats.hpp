// The readers of each format of field maps, and what they share.
#pragma once

#include "io/tables/table_layout.hpp"
#include "particles/maps/map_table.hpp"

namespace curlew::particles {

/// A cursor in a map's text. It reads the header line by line, and passes the rows to the table reader.
class MapText {
 public:
  /// The content must outlive it.
  MapText(std::string_view content, const std::string& file)
      : content_(content), file_(io::PlainFile::of_text(content, file)) {}

  const io::PlainFile& file() const { return file_; }

  std::int64_t offset() const { return offset_; }
  void seek(std::int64_t offset) { offset_ = std::min(offset, file_.size()); }
  bool has_ended() const { return offset_ == file_.size(); }
  std::string_view line() const { return content_.substr(offset_, content_.find('\n', offset_) - offset_); }
  void next_line() { seek(offset_ + std::ssize(line()) + 1); }
  /// Moves on to a line that has cells. False at the end of the text.
  bool skip_comments(std::string_view marks);

  /// Adds the rows from here up to `layout.end`, with a value for each of the table's columns.
  void read_rows(io::TableLayout layout, MapTable& table);

  /// Throws an InputError that cites the current line.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  std::string_view content_;
  io::PlainFile file_;
  std::int64_t offset_ = 0;
};

/// The names of the coordinates, and of the components of fields.
const std::vector<std::string>& map_column_names();
std::vector<MapTable::Column> map_columns_of(const std::vector<io::ColumnHeading>& headings);

// Each reader returns nullopt for a text that is not in its format.
std::optional<MapTable> read_sf7(MapText text);
std::optional<MapTable> read_g4beamline(MapText text);
std::optional<MapTable> read_comsol(MapText text);
std::optional<MapTable> read_opera(MapText text);

}  // namespace curlew::particles
