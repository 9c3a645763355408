#pragma once

#include <string>

#include "app/bench/benchmark.hpp"

namespace curlew::app {

std::string benchmark_as_table(const BenchmarkResult& result);
std::string benchmark_as_json(const BenchmarkResult& result);

}  // namespace curlew::app
