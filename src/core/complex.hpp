#pragma once

#include <complex>

namespace curlew {

using Complex = std::complex<double>;

}  // namespace curlew
