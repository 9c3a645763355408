#pragma once

#include "physics/fault_record.hpp"
#include "physics/stage_time.hpp"

namespace curlew {

/// A graph counts its stages from 0, and reports to a record of its own. This hands that on, as a single
/// item.
struct PassOnFault {
  FaultRecord::Word* in_graph;
  FaultRecord::Word* earliest;
  StepValue first_stage;

  CURLEW_HOST_DEVICE void operator()(std::int64_t /*item*/) const {
    if (*in_graph == FaultRecord::none) return;
    FaultRecord{earliest, static_cast<std::int64_t>(first_stage()) +
                              static_cast<std::int64_t>(*in_graph / FaceLink::most_elements)}
        .report(static_cast<int>(*in_graph % FaceLink::most_elements));
  }
};

}  // namespace curlew
