#pragma once

#include <string>

#include "app/benchmark.hpp"

namespace curlew {

std::string benchmark_as_table(const BenchmarkResult& result);
std::string benchmark_as_json(const BenchmarkResult& result);

}  // namespace curlew
