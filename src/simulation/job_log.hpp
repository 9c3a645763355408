// Tells what became of a job's particles or tracks.
#pragma once

#include "simulation/summary.hpp"

namespace curlew {

/// Enters the statuses that occur in the job, and in the log.
void note_statuses(ParticleJob& job, const std::vector<std::int64_t>& counts,
                   const std::vector<std::string>& names, Log& log);

/// Unless the count is 0.
void warn_of(const ParticleJob& job, std::int64_t count, std::string_view trouble, Log& log);

}  // namespace curlew
