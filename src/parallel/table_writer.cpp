#include "parallel/table_writer.hpp"

#include <fcntl.h>

#include <cerrno>

#include "io/files/files.hpp"
#include "io/tables/table_cells.hpp"
#include "parallel/archive.hpp"

namespace curlew::parallel {

std::vector<io::ColumnSpec> table_columns(std::vector<io::ColumnSpec> before, std::string_view reals,
                                          const std::vector<io::ColumnSpec>& after) {
  for (const std::string_view name : io::split_cells(reals, ',')) before.push_back({std::string(name)});
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

TableWriter::TableWriter(const std::filesystem::path& stem, io::TableFormat format,
                         std::vector<io::ColumnSpec> columns, double expected_rows, Communicator ranks)
    : path_(io::table_file(stem.string(), format)),
      draft_(io::draft_of(path_)),
      format_(format),
      columns_(std::move(columns)),
      ranks_(std::move(ranks)) {
  ranks_.on_root([&] {
    worker_.emplace();
    std::string heading;
    for (const io::ColumnSpec& column : columns_) {
      heading += column.name + (&column == &columns_.back() ? '\n' : ',');
    }
    write_text({heading}, O_CREAT | O_TRUNC);
    if (format_ == io::TableFormat::hdf5) {
      with_hdf5([&] { create_column_file(draft_, columns_, expected_rows); });
    }
  });
}

TableWriter::~TableWriter() {
  worker_.reset();
  std::error_code ignored;
  if (ranks_.is_root()) std::filesystem::remove(draft_, ignored);
}

void TableWriter::with_hdf5(const std::function<void()>& work) const {
  errno = 0;
  try {
    work();
  } catch (const Error& error) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) io::throw_write_error(path_, errno);
    throw Error(fmt::format("cannot write \"{}\": {}.", path_.string(), error.what()));
  }
}

void TableWriter::write_text(const std::vector<std::string_view>& pieces, int flags) const {
  io::Descriptor file(draft_, O_WRONLY | flags);
  if (!file.is_open()) io::throw_write_error(path_, errno);
  for (const std::string_view piece : pieces) file.write(file.size(), piece);
  file.close();
}

void TableWriter::finish_writing() {
  worker_->wait_for(jobs_);
  worker_->finished();
}

void TableWriter::hand_over() {
  std::int64_t rows = 0;
  for (const TableRows& piece : filled_) rows += piece.rows();
  if (rows == 0) return;
  finish_writing();
  std::swap(filled_, in_writing_);
  if (format_ == io::TableFormat::csv) {
    std::vector<std::string_view> pieces;
    pieces.reserve(in_writing_.size());
    for (const TableRows& piece : in_writing_) pieces.push_back(piece.bytes_of(0));
    worker_->submit([this, pieces] { write_text(pieces, 0); });
  } else {
    with_hdf5([&] {
      worker_->submit([this, room = io::ColumnRoom(draft_, columns_, rows)] {
        io::Descriptor file(draft_, O_WRONLY);
        if (!file.is_open()) io::throw_write_error(path_, errno);
        for (std::size_t column = 0; column < columns_.size(); ++column) {
          for (std::int64_t first = 0; const TableRows& piece : in_writing_) {
            room.write(file, column, first, piece.bytes_of(column));
            first += piece.rows();
          }
        }
        file.close();
      });
    });
  }
  ++jobs_;
}

void TableWriter::gather() {
  if (!ranks_.is_root()) ranks_.send(to_message(std::move(filled_)), 0);
  std::exception_ptr fault;
  for (int rank = 0; ranks_.is_root() && rank < ranks_.size(); ++rank) {
    const std::string message = rank > 0 ? ranks_.receive(rank) : "";
    try {
      if (rank > 0) filled_ = from_message<std::vector<TableRows>>(message);
      if (!fault) hand_over();
    } catch (...) {
      fault = std::current_exception();  // the others are still sending
    }
  }
  ranks_.together([&] {
    if (fault) std::rethrow_exception(fault);
  });
}

void TableWriter::lend(const std::function<void(const std::filesystem::path&)>& use) {
  ranks_.on_root([&] { finish_writing(); });
  use(draft_);
}

void TableWriter::commit() {
  ranks_.on_root([&] {
    finish_writing();
    std::filesystem::rename(draft_, path_);
  });
}

}  // namespace curlew::parallel
