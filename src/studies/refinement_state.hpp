#pragma once

#include "mesh/model/mesher.hpp"
#include "results/amplitude_curves.hpp"
#include "simulation/storage/checkpoints.hpp"

namespace curlew::studies {

/// How far an adaptive run has got: its earlier passes, and the mesh and order of the present one. It lies
/// beside that pass's checkpoints. For one rank only.
struct RefinementState {
  struct Pass {
    int order;
    std::int64_t tetrahedra;
    double estimated_error;  ///< the largest of any result
    double wall_seconds;
  };
  /// What the last finished pass found for one result.
  struct Result {
    double indicated;  ///< the scheme's error by the indicators alone
    double estimated;  ///< and with the changes between the passes
    results::AmplitudeCurves curves;
  };

  std::string case_text;
  simulation::InputChecksums inputs;
  bool is_staged = false;  ///< whether the passes write to a subfolder, since the folder has earlier results
  std::vector<Pass> passes;
  std::map<std::string, Result> results;
  int order = 0;
  std::optional<mesh::model::MadeMesh> mesh;  ///< none for a fixed mesh

  /// None if the output folder has no such file. Throws an InputError if it is damaged.
  static std::optional<RefinementState> read(const std::filesystem::path& output);
  void write(const std::filesystem::path& output) const;
  static void remove(const std::filesystem::path& output);
};

}  // namespace curlew::studies
