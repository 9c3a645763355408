#include "output/csv_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>

#include "core/files.hpp"

namespace curlew {

CsvWriter::CsvWriter(std::filesystem::path path, const std::vector<std::string>& columns)
    : path_(std::move(path)), file_(path_, std::ios::binary) {
  if (!file_) throw_write_error(path_, errno);
  file_ << fmt::format("{}\n", fmt::join(columns, ","));
}

void CsvWriter::add_row(double first, std::span<const double> rest) {
  file_ << fmt::format("{},{}\n", first, fmt::join(rest, ","));
}

void CsvWriter::flush() {
  if (!file_.flush()) throw_write_error(path_, errno);
}

}  // namespace curlew
