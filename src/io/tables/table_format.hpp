#pragma once

#include <string>
#include <vector>

namespace curlew::io {

enum class TableFormat { csv, hdf5 };
inline const std::vector<std::string> table_format_names{"csv", "hdf5"};

inline std::string table_file(const std::string& name, TableFormat format) {
  return name + "." + table_format_names[static_cast<int>(format)];
}

}  // namespace curlew::io
