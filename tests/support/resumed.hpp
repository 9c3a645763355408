#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "results/summary_file.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"

namespace curlew::test {

/// With local steps, a run that goes on from its middle on three ranks must end as one that is not broken.
inline void expect_to_resume_alike(const Model& model, const std::string& toml, Backend backend) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", toml);
  std::vector<std::string> overrides{"mesh.file='" + folder.write("model.msh", model.text).string() + "'",
                                     backend_override(backend), "solver.order=2", "solver.precision=double",
                                     "solver.stepping=local"};
  run_on(1, {file, folder / "whole", overrides});
  EXPECT_GT(read_summary(folder / "whole").at("time_levels").get<double>(), 1);
  overrides.push_back(fmt::format("checkpoint.every_steps={:.0f}",
                                  0.3 * read_summary(folder / "whole").at("steps").get<double>()));
  run_on(2, {file, folder / "out", overrides});
  Communicator::world().on_root([&] { fs::remove(checkpoints_in(folder / "out").back()); });
  run_on(3, {file, folder / "out", overrides, true});
  EXPECT_GT(read_summary(folder / "out").at("resumed_from_step").get<double>(), 0);
  if (Communicator::world().is_root()) expect_same_results(folder / "whole", folder / "out", 1e-6);
}

}  // namespace curlew::test
