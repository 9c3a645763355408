#pragma once

#include <string>
#include <vector>

namespace curlew::studies {

/// One combination of a sweep's values.
struct SweepPoint {
  std::vector<std::string> values;     ///< as they were typed
  std::vector<std::string> overrides;  ///< each is KEY=VALUE
  std::string folder;                  ///< which follows from the values alone
};

struct SweepPlan {
  /// Each of `over` is KEY=V1,V2,... A key that is among `parameters` is taken from the table
  /// `parameter_table`.
  SweepPlan(const std::vector<std::string>& over, const std::vector<std::string>& parameters,
            const std::string& parameter_table);

  std::vector<std::string> keys;
  std::vector<SweepPoint> points;  ///< the last key changes fastest
};

}  // namespace curlew::studies
