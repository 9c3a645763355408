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
#include "parallel/rank_groups.hpp"

namespace curlew::io {

// HDF5 files of tables. Each table is a 2-D dataset of char, int64, float or double, with the CRC-32 of its
// bytes. A table with no rows is left out.

struct TableShape {
  std::int64_t rows = 0, width = 0;

  /// The number of rows per transfer, which bounds the memory and keeps MPI's counts in range.
  std::int64_t rows_at_once() const {
    return std::max<std::int64_t>(1, (1 << 22) / std::max<std::int64_t>(width, 1));
  }
};

/// Writes one file from all ranks at once, through MPI-IO. All calls are collective.
class Hdf5Writer : Immovable {
 public:
  /// Fills `values` with the rows from `first` on.
  template <class T>
  using Fill = std::function<void(std::int64_t first, std::span<T> values)>;

  /// Writes under a temporary name, syncs, and only then renames the file to `path`.
  static void write_file(const std::filesystem::path& path, const parallel::Communicator& ranks,
                         const std::function<void(Hdf5Writer&)>& write) {
    write_file(path, parallel::RankGroups(ranks), write);
  }
  /// The groups write one after another, from the root's, and each with a writer of its own.
  static void write_file(const std::filesystem::path& path, const parallel::RankGroups& groups,
                         const std::function<void(Hdf5Writer&)>& write);
  /// Whether the path is such a temporary file, or belongs to one.
  static bool is_draft(const std::filesystem::path& path);

  /// Writes the ranks' rows in rank order. A rank with no rows need not know the width.
  template <class T>
  void write(const std::string& name, TableShape own, const Fill<T>& fill);
  /// The root's values, as one column.
  template <class T>
  void write_column(const std::string& name, std::span<const T> values) {
    write<T>(name, {ranks_.is_root() ? std::ssize(values) : 0, 1}, [&](std::int64_t first, std::span<T> to) {
      std::copy_n(values.begin() + first, to.size(), to.begin());
    });
  }
  /// Writes an attribute of the whole file.
  void write_attribute(const std::string& name, std::int64_t value);

 private:
  Hdf5Writer(std::filesystem::path path, std::filesystem::path draft, parallel::Communicator ranks)
      : path_(std::move(path)), draft_(std::move(draft)), ranks_(std::move(ranks)) {}

  void open(const std::filesystem::path& way_to_draft, bool creates);
  void close();
  void reserve(std::int64_t more_bytes);
  void attempt(const std::function<void()>& work) const;

  std::filesystem::path path_, draft_;
  parallel::Communicator ranks_;
  std::int64_t file_ = -1;
  std::int64_t reserved_ = 0;
};

/// Reads without collective I/O, so a damaged file leaves no rank waiting. Errors give only the reason.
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

  /// Collective. Throws a SharedError unless every table matches its checksum. Each rank reads a share.
  void verify(const parallel::Communicator& ranks) const;

 private:
  std::shared_ptr<const class Handle> file_;
};

}  // namespace curlew::io
