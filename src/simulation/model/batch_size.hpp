#pragma once

#include "dg/space/discretisation.hpp"
#include "simulation/model/memory_room.hpp"

namespace curlew::simulation {

/// How many of the turns are to advance together, as columns of one state. All ranks must call it.
int choose_batch_size(const CaseSettings& settings, int turns, const dg::Discretisation& space,
                      const std::vector<config::SinkSize>& sinks, const MemoryRoom& room);

}  // namespace curlew::simulation
