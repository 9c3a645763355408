#pragma once

#include "tally/tally.hpp"

#include "results/json.hpp"

namespace curlew {

struct TallyReport {
  std::string name;
  std::int64_t histories, cells;
  std::vector<std::string> species;
  double mean_flux = 0, summed_flux = 0;
  double relative_error;  ///< of the mean

  /// Not known for particles in a mesh.
  struct Work {
    std::int64_t segments, crossings;
    double kernel_seconds;
  };
  std::optional<Work> work;

  void add_to(Json& summary) const;
};

/// It also tells the user. `types` has a bit for each kind of particle that there was. For the root.
TallyReport report_on(const TallySettings& settings, const Cells& cells, const TallyResult& result,
                      std::uint64_t types, Log& log);

}  // namespace curlew
