#include "io/tables/csv_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "io/files/files.hpp"

namespace curlew::io {

CsvWriter::CsvWriter(std::filesystem::path path, const std::vector<std::string>& columns)
    : path_(std::move(path)), pending_(fmt::format("{}\n", fmt::join(columns, ","))) {
  open(O_WRONLY | O_CREAT | O_TRUNC);
  close_if_scarce();
}

void CsvWriter::open(int flags) {
  file_ = std::make_unique<Descriptor>(path_, flags);
  if (!file_->is_open()) throw_write_error(path_, errno);
}

/// Opening costs a round trip on a network file system, so a file stays open until descriptors run short. The
/// system hands out the lowest free one, so this file's number shows how many are in use.
void CsvWriter::close_if_scarce() {
  if (file_->number() < sysconf(_SC_OPEN_MAX) / 4) return;
  file_->close();
  file_.reset();
}

void CsvWriter::add_row(double first, std::span<const double> rest) {
  fmt::format_to(std::back_inserter(pending_), "{},{}\n", first, fmt::join(rest, ","));
  if (constexpr std::size_t most_pending = 1 << 20; pending_.size() > most_pending) flush();
}

void CsvWriter::flush() {
  if (pending_.empty()) return;
  if (!file_ || !file_->is_open()) open(O_WRONLY);
  file_->write(file_->size(), std::exchange(pending_, {}));
  close_if_scarce();
}

}  // namespace curlew::io
