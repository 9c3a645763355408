// Reading and writing the rows of a table with all threads.
#pragma once

#include <fmt/format.h>
#include <omp.h>

#include <exception>

#include "io/tables/csv_file.hpp"

namespace curlew::parallel {

/// Calls `work(piece, from, to)` for a piece of the range on each thread, and joins the pieces in order. Of
/// several errors, the first piece's is thrown.
template <class Piece, class Work>
Piece in_pieces(std::int64_t from, std::int64_t to, const Work& work) {
  const int count = omp_get_max_threads();
  std::vector<Piece> pieces(count);
  std::vector<std::exception_ptr> faults(count);
#pragma omp parallel for schedule(static)
  for (int i = 0; i < count; ++i) {
    try {
      Piece own;  // a local, to avoid false sharing
      work(own, from + (to - from) * i / count, from + (to - from) * (i + 1) / count);
      pieces[i] = std::move(own);
    } catch (...) {
      faults[i] = std::current_exception();
    }
  }
  std::size_t size = 0;
  for (int i = 0; i < count; ++i) {
    if (faults[i]) std::rethrow_exception(faults[i]);
    size += pieces[i].size();
  }
  Piece all = std::move(pieces[0]);
  all.reserve(size);
  for (int i = 1; i < count; ++i) all.insert(all.end(), pieces[i].begin(), pieces[i].end());
  return all;
}

/// Calls `parse(row, list)` for the rows that start in this byte range, and joins the lists in order.
template <class Item, class Parse>
std::vector<Item> parse_rows(const io::CsvFile& file, std::int64_t from, std::int64_t to,
                             const Parse& parse) {
  return in_pieces<std::vector<Item>>(
      from, to, [&](std::vector<Item>& items, std::int64_t first, std::int64_t last) {
        file.for_each_row(first, last, [&](const io::CsvRow& row) { parse(row, items); });
      });
}

/// Calls `write(index, out)` for each index below `count`, and joins the text in order.
template <class Write>
std::string format_rows(std::int64_t count, const Write& write) {
  return in_pieces<std::string>(0, count, [&](std::string& text, std::int64_t first, std::int64_t last) {
    fmt::memory_buffer buffer;
    for (std::int64_t index = first; index < last; ++index) {
      buffer.clear();
      write(index, fmt::appender(buffer));
      text.append(buffer.data(), buffer.size());
    }
  });
}

}  // namespace curlew::parallel
