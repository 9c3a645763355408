#pragma once

#include <string>
#include <variant>
#include <vector>

#include "app/bench/benchmark.hpp"
#include "app/check/check.hpp"
#include "simulation/model/saved_partition.hpp"
#include "studies/order_study.hpp"
#include "studies/run.hpp"
#include "studies/sweep/sweep.hpp"

namespace curlew::app {

/// The help or the version.
struct PrintCommand {
  std::string text;
};

/// Copies an example, or lists them all if `name` is empty.
struct ExampleCommand {
  std::string name;
};

using Command =
    std::variant<studies::RunRequest, studies::ConvergeRequest, studies::SweepRequest, ExampleCommand,
                 CheckRequest, simulation::PartitionRequest, BenchmarkRequest, PrintCommand>;

/// `arguments` leave out the program's name. Throws an InputError if they make no command.
Command parse_command_line(const std::vector<std::string>& arguments);

}  // namespace curlew::app
