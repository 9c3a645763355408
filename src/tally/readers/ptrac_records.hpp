// The two encodings of a PTRAC file.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "io/files/plain_file.hpp"

namespace curlew::tally {

/// Reads a number as Fortran writes it, which drops the E of a long exponent: 0.12345-100. Returns where it
/// ends, or null if the text there is none.
const char* read_fortran_real(const char* text, const char* end, double& value);

/// Lines of numbers.
class PtracLines {
 public:
  PtracLines(const io::PlainFile& file, std::int64_t offset) : file_(file, offset) {}

  io::FileReader& file() { return file_; }
  /// The next line that is not blank. It is empty if the file ends before the line does.
  std::span<const double> next();
  /// Where that line starts.
  std::int64_t offset() const { return offset_; }
  /// Whether the file ended inside a line, when `next` came back empty.
  bool ends_in_a_line() const { return is_cut_; }
  bool lacks_its_end() const { return file_.line_lacks_its_end(); }
  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(file_.source().line_at(offset_), problem);
  }

 private:
  io::FileReader file_;
  std::int64_t offset_ = 0;
  std::vector<double> values_;
  bool is_cut_ = false;
};

/// Fortran's unformatted records: a length, that many bytes, and the length again.
class PtracRecords {
 public:
  PtracRecords(const io::PlainFile& file, std::int64_t offset, bool is_swapped)
      : file_(file, offset), is_swapped_(is_swapped) {}

  io::FileReader& file() { return file_; }
  /// The next record, or nullopt if the file ends before it does.
  std::optional<std::string_view> next();
  /// Where that record starts.
  std::int64_t offset() const { return offset_; }
  bool is_cut() const { return is_cut_; }
  [[noreturn]] void fail(const std::string& problem) const;

  /// Both decode a number of 4 or 8 bytes.
  std::int64_t integer(std::string_view bytes) const {
    return bytes.size() == 4 ? decode<std::int32_t>(bytes) : decode<std::int64_t>(bytes);
  }
  double real(std::string_view bytes) const {
    return bytes.size() == 4 ? decode<float>(bytes) : decode<double>(bytes);
  }

 private:
  template <class T>
  T decode(std::string_view bytes) const {
    std::array<char, sizeof(T)> own{};
    std::copy_n(bytes.begin(), own.size(), own.begin());
    if (is_swapped_) std::reverse(own.begin(), own.end());
    return std::bit_cast<T>(own);
  }

  io::FileReader file_;
  bool is_swapped_;
  std::int64_t offset_ = 0;
  bool is_cut_ = false;
};

}  // namespace curlew::tally
