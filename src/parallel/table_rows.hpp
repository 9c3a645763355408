#pragma once

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstring>

#include "io/columns/column_room.hpp"
#include "io/tables/table_format.hpp"

namespace curlew::parallel {

/// The rows that one thread has made, as text or as binary columns. It keeps its memory from one use to the
/// next.
class alignas(64) TableRows {
 public:
  /// The columns must outlive its use.
  void start(const std::vector<io::ColumnSpec>& columns, io::TableFormat format) {
    columns_ = &columns;
    is_text_ = format == io::TableFormat::csv;
    streams_.resize(is_text_ ? 1 : columns.size());
    for (Stream& stream : streams_) stream.size = 0;
    next_column_ = 0;
    rows_ = 0;
  }

  /// Adds cells, each of its column's kind. A row ends with its last column.
  void operator()(const auto&... cells) { (add(cells), ...); }

  std::int64_t rows() const { return rows_; }
  /// The text is column 0.
  std::string_view bytes_of(std::size_t column) const {
    return {streams_[column].bytes.data(), streams_[column].size};
  }

  friend void serialize(auto& archive, TableRows& own) { archive(own.streams_, own.rows_); }

 private:
  struct alignas(64) Stream {
    std::vector<char> bytes;
    std::size_t size = 0;

    char* room_for(std::size_t more) {
      if (bytes.size() < size + more) bytes.resize(size + size / 2 + more + 1024);
      return &bytes[size];
    }

    friend void serialize(auto& archive, Stream& own) {
      own.bytes.resize(own.size);
      archive(own.bytes, own.size);
    }
  };

  // A NaN with a sign would be written with it.
  void add(double real) { add_number(std::isnan(real) ? double{NAN} : real); }
  void add(std::integral auto integer) { add_number(static_cast<std::int64_t>(integer)); }

  void add_number(auto number) {
    if (!is_text_) return add_bytes(number);
    constexpr std::size_t longest = 32;
    char* const start = streams_[0].room_for(longest);
    char* end = fmt::format_to(start, FMT_COMPILE("{}"), number);
    // Momenta in single precision are whole numbers, which NumPy would read as integers and square with
    // overflow.
    const bool looks_whole = std::floating_point<decltype(number)> && std::fabs(number) >= 1e9 &&
                             std::fabs(number) < 1e16 && std::find(start, end, '.') == end;
    if (looks_whole) end = std::copy_n(".0", 2, end);
    end_text(end);
  }

  void add(std::string_view word) {
    if (is_text_) return end_text(std::ranges::copy(word, streams_[0].room_for(word.size() + 1)).out);
    const std::vector<std::string>& words = (*columns_)[next_column_].words;
    add_bytes(static_cast<std::int8_t>(std::ranges::find(words, word) - words.begin()));
  }

  void add_bytes(auto value) {
    Stream& stream = streams_[next_column_];
    std::memcpy(stream.room_for(sizeof(value)), &value, sizeof(value));
    stream.size += sizeof(value);
    end_cell();
  }

  void end_text(char* end) {
    end_cell();
    *end = next_column_ == 0 ? '\n' : ',';
    streams_[0].size = end + 1 - streams_[0].bytes.data();
  }

  void end_cell() {
    if (++next_column_ < columns_->size()) return;
    next_column_ = 0;
    ++rows_;
  }

  const std::vector<io::ColumnSpec>* columns_ = nullptr;
  bool is_text_ = true;
  std::vector<Stream> streams_;
  std::size_t next_column_ = 0;
  std::int64_t rows_ = 0;
};

}  // namespace curlew::parallel
