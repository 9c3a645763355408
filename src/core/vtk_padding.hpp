// VTK up to 9.3 cannot read appended data with expat 2.6 or its security backports, as on Debian 12 and
// Ubuntu 24.04. VTK hands expat the opening tag in pieces, and expat waits for an unfinished tag to double in
// length before it looks again. That comes out right if one of VTK's reads ends at a certain place in the
// tag.
#pragma once

#include <cstddef>
#include <string_view>

namespace curlew {

/// Blanks that put the tag there. They mean nothing to any other reader.
struct VtkPadding {
  std::size_t place = 0, blanks = 0;
};

/// For a file that starts like this. It has no blanks if there is no such tag.
VtkPadding padding_for_vtk(std::string_view start);

}  // namespace curlew
