#pragma once

#include <map>

#include "coupling/kinds.hpp"
#include "mesh/groups.hpp"
#include "parallel/communicator.hpp"

#include "results/json.hpp"

namespace curlew {

/// What one surface has absorbed of one set of particles.
struct SurfaceYield {
  std::string name;
  std::int64_t particles = 0;
  double coulombs = 0, joules = 0;
};

struct SetReport {
  std::string name;
  std::map<SwimStatus, std::int64_t> statuses;
  std::map<int, SurfaceYield> surfaces;      ///< by number; 0 is for faces on none
  std::optional<double> repeats_per_second;  ///< of the whole set, if it stands for a steady beam

  void add_to(Json& summary) const;
};

/// Writes NAME.csv and NAME_hits.csv by ascending id, from each rank's records of one set. The root takes
/// them a few at a time, and gets the report. All ranks must call it.
SetReport write_final_states(const std::string& name, std::span<ParticleRecord> own, const Kinds& kinds,
                             const Groups& surfaces, const std::filesystem::path& folder,
                             const Communicator& ranks);

}  // namespace curlew
