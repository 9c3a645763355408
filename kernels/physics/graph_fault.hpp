#pragma once

#include "physics/fault_record.hpp"
#include "physics/stage_time.hpp"

namespace curlew::kernels {

/// A CUDA graph numbers its stages from 0, and has its own fault record. This single item copies a fault from
/// there to the run's record, with the true stage.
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

}  // namespace curlew::kernels
