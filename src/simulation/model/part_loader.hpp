// From a case to each rank's part of its mesh.
#pragma once

#include "parallel/rank_groups.hpp"
#include "simulation/model/memory_room.hpp"
#include "simulation/model/resumption.hpp"
#include "simulation/storage/checkpoints.hpp"

namespace curlew::simulation {

/// Joins periodic pairs, corrects the edges, and sets the partition constraints and the elements' costs. A
/// resumed run brings the correction that it started with.
void fit_to_case(const CaseSettings& settings, mesh::Mesh& mesh, Log& log,
                 const std::vector<CorrectedElement>* saved_correction = nullptr);

/// Is called on the root with the whole mesh, before it is partitioned.
using MeshInspector = std::function<void(const mesh::Mesh&)>;

/// All ranks must call it.
void log_partition(const mesh::MeshPart& part, const parallel::Communicator& ranks, Log& log);

/// What the builder of a model may add to its case.
struct ModelOptions {
  MeshInspector inspect;
  const Checkpoints* resumed_from = nullptr;
  /// For the partition to balance, on the root: pairs of a global element number and its count of particles.
  std::vector<std::array<std::int32_t, 2>> particles;
  bool may_form_groups = false;  ///< whether the caller can deal with groups of ranks that share the turns
};

/// Loads the mesh on the root and distributes it, collectively. A resumed run takes its LTS levels and its
/// edge correction from `plan`, which must match the mesh. A fresh run records the mesh's fingerprint there.
class PartLoader {
 public:
  PartLoader(const CaseSettings& settings, const ModelOptions& options, device::Backend backend,
             Resumption& plan, Log& log)
      : settings_(settings), options_(options), backend_(backend), plan_(plan), log_(log) {}

  /// With `may_regroup`, the root keeps the whole mesh for `load_again`.
  mesh::MeshPart load(const MemoryRoom& room, const parallel::Communicator& ranks, bool may_regroup);
  /// Gives each group the whole mesh.
  mesh::MeshPart load_again(const parallel::RankGroups& groups);

 private:
  mesh::Mesh read(const MemoryRoom& room, const std::vector<CorrectedElement>& saved_factors);
  mesh::MeshPart distribute(const parallel::RankGroups& groups, bool takes_saved_partition,
                            const std::function<mesh::Mesh()>& take);

  const CaseSettings& settings_;
  const ModelOptions& options_;
  device::Backend backend_;
  Resumption& plan_;
  Log& log_;
  std::optional<mesh::Mesh> kept_;
  std::optional<int> levels_;  // as last planned, on the root
};

/// The case's mesh, with its beam pipes continued.
mesh::Mesh load_whole_mesh(const CaseSettings& settings, Log& log);

}  // namespace curlew::simulation
