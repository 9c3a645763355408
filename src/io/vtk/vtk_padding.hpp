// VTK up to 9.3 cannot read appended data with expat 2.6 or its security backports, as on Debian 12 and
// Ubuntu 24.04. VTK hands expat the opening tag in pieces, and expat waits for an unfinished tag to double in
// length before it looks again. That comes out right if one of VTK's reads ends at a certain place in the
// tag.
#pragma once

#include <cstddef>
#include <string_view>

namespace curlew::io {

/// Blanks to insert before the tag, to move it to that place. Other readers ignore them.
struct VtkPadding {
  std::size_t place = 0, blanks = 0;
};

/// The padding for a file that begins with `start`. There is none without an AppendedData tag.
inline VtkPadding padding_for_vtk(std::string_view start) {
  constexpr std::size_t bytes_per_read = 4096;
  constexpr std::string_view ending = "/>\n</VTKFile>\n";  // which VTK appends itself
  const std::size_t tag = start.find("<AppendedData"), end = start.find('>', tag);
  if (end == std::string_view::npos) return {};
  // Twice this length reaches into the ending, so expat parses the whole tag.
  const std::size_t in_first_read = (end - tag + ending.size() / 2) / 2;
  return {tag, (bytes_per_read - (tag + in_first_read) % bytes_per_read) % bytes_per_read};
}

}  // namespace curlew::io
