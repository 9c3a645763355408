#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "io/files/plain_file.hpp"

namespace curlew::tally {

/// An event's kind is its type divided by 1000.
namespace ptrac {
inline constexpr int source = 1, bank = 2, surface = 3, collision = 4, termination = 5, end_of_history = 9;
}  // namespace ptrac

/// The index of each of an event's values, counted over both of its lines; -1 if it is absent.
struct PtracLayout {
  int first_line, size;
  int next_type, particle;
  std::array<int, 3> position;
  int energy, weight;
  std::array<int, 3> direction;
};

struct PtracHeader {
  io::PlainFile file;
  int word;  ///< the size of a binary file's numbers, in bytes; 0 for ASCII
  bool is_swapped;
  std::array<PtracLayout, ptrac::termination> layouts;
  int particle;       ///< the type of all particles, or 0 if each event gives it
  std::int64_t size;  ///< in bytes
  std::vector<std::string> warnings;
  std::string history_filter;  ///< the keyword that has kept only chosen histories, if any
  bool filters_types, lacks_surfaces, limits_events;

  const PtracLayout& layout_of(int kind) const { return layouts[kind - ptrac::source]; }
};

/// Returns nullopt unless `head`, the start of the file, is that of a PTRAC file. Throws an InputError, with
/// the setting to change, if MCNP has left out what a flux needs.
std::optional<PtracHeader> read_ptrac_header(const io::PlainFile& file, std::string_view head);

}  // namespace curlew::tally
