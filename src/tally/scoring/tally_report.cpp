#include "tally/scoring/tally_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "tally/particle_types.hpp"

namespace curlew::tally {

TallyReport report_on(const TallySettings& settings, const Cells& cells, const TallyResult& result,
                      std::uint64_t types, Log& log) {
  const std::uint64_t summed = types & settings.type_bits();
  TallyReport report{.name = settings.name,
                     .histories = result.histories,
                     .cells = cells.count(),
                     .species = names_of_types(summed),
                     .relative_error = result.flux.whole_relative_error};
  double volume = 0;
  for (std::int32_t index = 0; index < cells.count(); ++index) {
    const double own = cells.row(index).volume;
    volume += own;
    report.mean_flux += own * result.flux.values[index];
    report.summed_flux += result.flux.values[index];
  }
  report.mean_flux /= volume;
  log.info(fmt::format(
      "{}: {}{}. The mean flux is {:.5g} per m² and history{}, and the cells sum to {:.5g}", settings.name,
      counted(report.histories, "history", "histories"),
      summed > 1 ? " of " + listed(report.species, "and") : "", report.mean_flux,
      std::isnan(report.relative_error) ? "" : fmt::format(" ± {:.3g}%", 100 * report.relative_error),
      report.summed_flux));
  if (report.summed_flux == 0) {
    log.warn(fmt::format("nothing scored in \"{}\". {}", settings.name,
                         summed == 0 && types != 0
                             ? fmt::format("Its tracks are of {}.", listed(names_of_types(types), "and"))
                             : "Check length_unit, where its cells lie, and any energy_bins."));
  }
  return report;
}

void TallyReport::add_to(results::Json& summary) const {
  results::Json& entry = summary["results"][name] = {{"histories", histories},
                                                     {"cells", cells},
                                                     {"species", species},
                                                     {"mean_flux_per_m2", mean_flux},
                                                     {"summed_flux_per_m2", summed_flux},
                                                     {"relative_error", relative_error}};
  if (work) {
    entry.update(
        {{"segments", work->segments}, {"crossings", work->crossings}, {"kernel_s", work->kernel_seconds}});
  }
}

}  // namespace curlew::tally
