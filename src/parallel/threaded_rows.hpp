// Reading and writing the rows of a table with all threads.
#pragma once

#include <fmt/format.h>
#include <omp.h>

#include <exception>
#include <vector>

namespace curlew::parallel {

/// Calls `work(piece, from, to)` for each of `count` pieces of the range, each on a thread. Of several
/// errors, the first piece's is thrown.
void for_each_piece(std::size_t count, std::int64_t from, std::int64_t to, const auto& work) {
  std::vector<std::exception_ptr> faults(count);
  const auto start_of = [&](std::size_t piece) {
    return from + (to - from) * static_cast<std::int64_t>(piece) / static_cast<std::int64_t>(count);
  };
#pragma omp parallel for schedule(static) if (count > 1)
  for (std::size_t piece = 0; piece < count; ++piece) {
    try {
      work(piece, start_of(piece), start_of(piece + 1));
    } catch (...) {
      faults[piece] = std::current_exception();
    }
  }
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

/// Calls `work(piece, from, to)` to fill a piece on each thread, and joins the pieces in order.
template <class Piece, class Work>
Piece in_pieces(std::int64_t from, std::int64_t to, const Work& work) {
  std::vector<Piece> pieces(omp_get_max_threads());
  for_each_piece(pieces.size(), from, to, [&](std::size_t piece, std::int64_t first, std::int64_t end) {
    Piece own;  // a local, to avoid false sharing
    work(own, first, end);
    pieces[piece] = std::move(own);
  });
  std::size_t size = 0;
  for (const Piece& piece : pieces) size += piece.size();
  Piece all = std::move(pieces[0]);
  all.reserve(size);
  for (std::size_t i = 1; i < pieces.size(); ++i) all.insert(all.end(), pieces[i].begin(), pieces[i].end());
  return all;
}

/// Calls `parse(row, list)` for the rows in a range of a table in text or binary. It fills a list for each
/// thread, in the rows' order, and reuses their memory.
template <class Item>
void parse_rows(const auto& file, std::int64_t from, std::int64_t to, std::vector<std::vector<Item>>& lists,
                const auto& parse) {
  file.load(from, to);
  lists.resize(omp_get_max_threads());
  for_each_piece(lists.size(), from, to, [&](std::size_t piece, std::int64_t first, std::int64_t end) {
    std::vector<Item> own = std::move(lists[piece]);
    own.clear();
    file.for_each_row(first, end, [&](const auto& row) { parse(row, own); });
    lists[piece] = std::move(own);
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
