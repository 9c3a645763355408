#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/log.hpp"
#include "mesh/topology/fingerprint.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"
#include "simulation/model/scaling_model.hpp"

namespace curlew::simulation {

struct PartitionRequest {
  std::filesystem::path case_file;
  std::filesystem::path output_file;  ///< if empty, it is named after the case and the ranks
  std::vector<std::string> overrides;
  int ranks = 0;
  int ranks_per_node = usual_gpus_per_node;  ///< for the report alone
  bool as_json = false;
};

/// Partitions a case's mesh as a run on `request.ranks` would, saves that, and returns a report on the parts.
/// All ranks must call it, but only the root works.
std::string save_partition(const PartitionRequest& request, const parallel::Communicator& ranks, Log& log);

/// Gives the mesh the saved owner ranks, or warns why they are unusable. Throws an InputError if the file is
/// damaged, or is for another mesh. `alone` holds only the calling rank.
void use_saved_partition(const io::InputFile& file, const mesh::MeshFingerprint& fingerprint, int ranks,
                         const parallel::Communicator& alone, mesh::Mesh& mesh, Log& log);

}  // namespace curlew::simulation
