// The program's commands. An empty folder means the command's default.
#pragma once

#include "curlew/case.hpp"
#include "curlew/options.hpp"
#include "curlew/results.hpp"

namespace curlew {

/// Runs a case, as `curlew run CASE --out FOLDER` does. A run that fails throws. One that a signal or its
/// time limit stops returns ExitStatus::stopped in its results.
CURLEW_PUBLIC Results run(const Case& setup, const std::filesystem::path& folder,
                          const Options& options = {});

/// Sets a case up without running it, and returns what `curlew check --json` prints. It writes the mesh for
/// ParaView, if `mesh_file` names one.
CURLEW_PUBLIC std::string check(const Case& setup, const std::filesystem::path& mesh_file = {},
                                const Options& options = {});

/// The report's view of the case's metal, media and ports: a list of figures, as report.json has them.
CURLEW_PUBLIC std::string picture(const Case& setup, const Options& options = {});

struct OrderStudy {
  ExitStatus status;
  std::string json;  ///< what `curlew converge --json` prints, or empty if it was stopped
};

/// As `curlew converge`. With no orders, it takes three around the case's own.
CURLEW_PUBLIC OrderStudy converge(const Case& setup, const std::filesystem::path& folder,
                                  const std::vector<int>& orders = {}, const Options& options = {});

/// As `curlew sweep`, which always goes on where it stopped. Each of `over` is KEY=V1,V2,... A run that fails
/// does not throw, but shows in the status and in the sweep's table.
CURLEW_PUBLIC ExitStatus sweep(const Case& setup, const std::filesystem::path& folder,
                               const std::vector<std::string>& over, const Options& options = {});

}  // namespace curlew
