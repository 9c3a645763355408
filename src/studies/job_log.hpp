// Tells what became of a job's particles or tracks.
#pragma once

#include <optional>
#include <string>

#include "core/log.hpp"
#include "results/json.hpp"

namespace curlew::studies {

/// One set of particles, or a fit.
struct ParticleJob {
  std::string name;
  std::string items;  ///< "particles" or "tracks"
  std::vector<std::pair<std::string, std::int64_t>> statuses;
  std::optional<double> steps;
  double kernel_seconds, wall_seconds;

  void add_to(results::Json& summary) const;
};

/// Records the statuses that occur, both in the job and in the log.
void note_statuses(ParticleJob& job, const std::vector<std::int64_t>& counts,
                   const std::vector<std::string>& names, Log& log);

/// Warns that `count` of the job's items had this trouble, unless it is 0.
void warn_of(const ParticleJob& job, std::int64_t count, std::string_view trouble, Log& log);

}  // namespace curlew::studies
