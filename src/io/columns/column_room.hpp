// Lays out a growing table in an HDF5 file, and says where its values belong. Anyone may then write those as
// plain bytes. The library itself serves one thread only, and so could not write behind a running
// computation.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/files/descriptor.hpp"

namespace curlew::io {

struct ColumnSpec {
  enum class Kind { real, integer, word };

  std::string name;
  Kind kind = Kind::real;
  std::vector<std::string> words;  ///< those that it may hold, in a binary table; at most 127

  /// Of a value in a binary table: a double, an int64, or the word's place in one byte.
  std::size_t bytes() const { return kind == Kind::word ? 1 : 8; }
};

/// Makes a table with no rows. The columns grow in chunks that suit the expected count.
void create_column_file(const std::filesystem::path& path, const std::vector<ColumnSpec>& columns,
                        double expected_rows);

class ColumnRoom {
 public:
  /// Adds rows to each column, whose values are left unset.
  ColumnRoom(const std::filesystem::path& path, const std::vector<ColumnSpec>& columns, std::int64_t rows);

  /// `first_row` counts from the first of the new rows.
  void write(const Descriptor& file, std::size_t column, std::int64_t first_row,
             std::string_view values) const;

 private:
  struct Column {
    std::int64_t value_bytes, chunk_bytes;
    std::int64_t skipped;  // the older rows' bytes in the first chunk
    std::vector<std::int64_t> chunk_addresses;
  };

  std::vector<Column> columns_;
};

}  // namespace curlew::io
