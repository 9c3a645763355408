#pragma once

#include "results/json.hpp"
#include "tally/scoring/tally.hpp"

namespace curlew::tally {

struct TallyReport {
  std::string name;
  std::int64_t histories, cells;
  std::vector<std::string> species;
  double mean_flux = 0, summed_flux = 0;
  double relative_error;  ///< of the mean

  /// The work done, which is not known for particles in a mesh.
  struct Work {
    std::int64_t segments, crossings;
    double kernel_seconds;
  };
  std::optional<Work> work;

  void add_to(results::Json& summary) const;
};

/// Builds the report and logs it, on the root. `types` has a bit for each particle type that occurred.
TallyReport report_on(const TallySettings& settings, const Cells& cells, const TallyResult& result,
                      std::uint64_t types, Log& log);

}  // namespace curlew::tally
