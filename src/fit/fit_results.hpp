#pragma once

#include "checkpoint/state.hpp"
#include "fit/fitter.hpp"
#include "parallel/table_writer.hpp"

namespace curlew::fit {

/// Writes the tables of the tracks and of their residuals. All calls are collective.
class FitResults {
 public:
  /// The settings and the input must outlive it.
  FitResults(const FitSettings& settings, const FitInput& input, const std::filesystem::path& folder,
             const parallel::Communicator& ranks);

  void add(const Fits& fits);
  void serialize(const checkpoint::State& state);
  /// Moves the finished files to their final names.
  void commit();

 private:
  void add_residuals(const Fits& fits, bool of_planes, parallel::TableWriter& table) const;

  const FitSettings& settings_;
  const FitInput& input_;
  std::optional<parallel::TableWriter> tracks_, wires_, planes_;
};

}  // namespace curlew::fit
