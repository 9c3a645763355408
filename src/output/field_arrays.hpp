#pragma once

#include <string>
#include <vector>

namespace curlew {

/// The point arrays of a file of fields: an E and an H for each suffix.
struct FieldArrays {
  std::vector<std::string> suffixes;
  bool in_double;
  bool hold_one_joule = false;
};

}  // namespace curlew
