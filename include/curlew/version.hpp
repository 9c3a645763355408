#pragma once

#include <string>
#include <string_view>

#include "curlew/export.hpp"

namespace curlew {

/// This release, as "major.minor.patch".
CURLEW_PUBLIC std::string_view version();

/// The name and version of the MPI library in use, as it gives them. MPI need not have started.
CURLEW_PUBLIC std::string mpi_library();

}  // namespace curlew
