#include "io/vtk/vtk_padding.hpp"

namespace curlew::io {

VtkPadding padding_for_vtk(std::string_view start) {
  constexpr std::size_t bytes_per_read = 4096;
  constexpr std::string_view ending = "/>\n</VTKFile>\n";  // which VTK appends itself
  const std::size_t tag = start.find("<AppendedData"), end = start.find('>', tag);
  if (end == std::string_view::npos) return {};
  // Twice this length reaches into the ending, so expat parses the whole tag.
  const std::size_t in_first_read = (end - tag + ending.size() / 2) / 2;
  return {tag, (bytes_per_read - (tag + in_first_read) % bytes_per_read) % bytes_per_read};
}

}  // namespace curlew::io
