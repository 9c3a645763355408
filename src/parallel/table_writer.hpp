#pragma once

#include <filesystem>

#include "io/files/background_worker.hpp"
#include "parallel/communicator.hpp"
#include "parallel/table_rows.hpp"
#include "parallel/threaded_rows.hpp"

namespace curlew::parallel {

/// Columns of real numbers, from their names with commas between them, and any others before and after.
std::vector<io::ColumnSpec> table_columns(std::vector<io::ColumnSpec> before, std::string_view reals,
                                          const std::vector<io::ColumnSpec>& after = {});
inline io::ColumnSpec integer_column(std::string name) {
  return {std::move(name), io::ColumnSpec::Kind::integer};
}
inline io::ColumnSpec word_column(std::string name, std::vector<std::string> words) {
  return {std::move(name), io::ColumnSpec::Kind::word, std::move(words)};
}

/// A table that all ranks append to, in rank order. It gets its final name only when complete, so a failed
/// run destroys no earlier result. Only the root writes, since NFS may corrupt a page that two nodes share,
/// and it does so while the run goes on. All calls are collective.
class TableWriter : Immovable {
 public:
  /// The format adds its ending to `stem`. `expected_rows` may be far off.
  TableWriter(const std::filesystem::path& stem, io::TableFormat format, std::vector<io::ColumnSpec> columns,
              double expected_rows, Communicator ranks);
  ~TableWriter();

  /// Calls `write(index, rows)` for each index below `count`, on all threads. Each may add any number of
  /// rows.
  void append(std::int64_t count, const auto& write) {
    ranks_.together([&] {
      filled_.resize(count < fewest_for_threads ? 1 : omp_get_max_threads());
      for_each_piece(filled_.size(), 0, count, [&](std::size_t piece, std::int64_t first, std::int64_t end) {
        TableRows& rows = filled_[piece];
        rows.start(columns_, format_);
        for (std::int64_t index = first; index < end; ++index) write(index, rows);
      });
    });
    gather();
  }

  void commit();

  /// Passes the path of the unfinished file to `use`, for the root to read or replace.
  void lend(const std::function<void(const std::filesystem::path&)>& use);

 private:
  static constexpr std::int64_t fewest_for_threads = 256;

  void gather();
  /// Takes the filled rows, and leaves it those that have been written.
  void hand_over();
  void finish_writing();
  void with_hdf5(const std::function<void()>& work) const;
  void write_text(const std::vector<std::string_view>& pieces, int flags) const;

  std::filesystem::path path_, draft_;
  io::TableFormat format_;
  std::vector<io::ColumnSpec> columns_;
  Communicator ranks_;
  std::vector<TableRows> filled_, in_writing_;
  std::int64_t jobs_ = 0;
  std::optional<io::BackgroundWorker> worker_;  // on the root
};

}  // namespace curlew::parallel
