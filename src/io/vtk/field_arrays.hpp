#pragma once

#include <string>
#include <vector>

#include "core/mirror_plane.hpp"

namespace curlew::io {

/// The point arrays of a file of fields: an E and an H for each suffix.
struct FieldArrays {
  std::vector<std::string> suffixes;
  bool in_double;
  bool hold_one_joule = false;  ///< normalised to 1 J, counting the mirror images
  std::vector<MirrorPlane> mirrors;
};

}  // namespace curlew::io
