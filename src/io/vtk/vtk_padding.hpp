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
VtkPadding padding_for_vtk(std::string_view start);

}  // namespace curlew::io
