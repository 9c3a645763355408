#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/immovable.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

// HDF5 files of tables. Each is a dataset of rows of char, int64, float or double, with the CRC-32 of its
// bytes. One without rows is left out.

struct TableShape {
  std::int64_t rows = 0, width = 0;

  /// So many rows are moved at a time, which bounds the memory, and keeps MPI's counts in range.
  std::int64_t rows_at_once() const {
    return std::max<std::int64_t>(1, (1 << 22) / std::max<std::int64_t>(width, 1));
  }
};

/// Writes one file from all ranks at once, through MPI-IO. All must make each call.
class Hdf5Writer : Immovable {
 public:
  /// Sets the rows from `first` on, as many as there is room for.
  template <class T>
  using Fill = std::function<void(std::int64_t first, std::span<T> values)>;

  /// The file is written under another name, synced, and only then given its own.
  static void write_file(const std::filesystem::path& path, const Communicator& ranks,
                         const std::function<void(Hdf5Writer&)>& write);
  /// Whether this is, or belongs to, such a draft.
  static bool is_draft(const std::filesystem::path& path);

  /// The ranks' rows follow each other. A rank without any need not know the width.
  template <class T>
  void write(const std::string& name, TableShape own, const Fill<T>& fill);
  /// The root's values, as one column.
  template <class T>
  void write_column(const std::string& name, std::span<const T> values) {
    write<T>(name, {ranks_.is_root() ? std::ssize(values) : 0, 1}, [&](std::int64_t first, std::span<T> to) {
      std::copy_n(values.begin() + first, to.size(), to.begin());
    });
  }
  /// Of the whole file.
  void write_attribute(const std::string& name, std::int64_t value);

 private:
  Hdf5Writer(std::filesystem::path path, std::filesystem::path draft, Communicator ranks);

  void create(const std::filesystem::path& way_to_draft);
  void close();
  void reserve(std::int64_t more_bytes);
  void attempt(const std::function<void()>& work) const;

  std::filesystem::path path_, draft_;
  Communicator ranks_;
  std::int64_t file_ = -1;
  std::int64_t reserved_ = 0;
};

/// Reads on one rank, so that a damaged file can leave none waiting. Its errors give only the reason.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& path);

  std::optional<std::int64_t> attribute(const std::string& name) const;
  TableShape shape(const std::string& name) const;

  template <class T>
  std::vector<T> read(const std::string& name, std::int64_t first, std::int64_t count) const;
  template <class T>
  std::vector<T> read(const std::string& name) const {
    return read<T>(name, 0, shape(name).rows);
  }

  /// Throws a SharedError unless every table has its checksum. All ranks must call it, and each reads a
  /// share.
  void verify(const Communicator& ranks) const;

 private:
  std::shared_ptr<const class Handle> file_;
};

}  // namespace curlew
