// The keys and the requirements that all monitors with a DFT share.
#pragma once

#include "maxwell/running_spectra.hpp"
#include "monitors/monitor_case.hpp"

namespace curlew {

Key frequencies_key();
Frequencies read_frequencies(const Table& table, const EmSettings& em);
/// The key `surface` of a monitor that measures the response to a source there.
GroupName read_response_surface(const Table& table, const EmSettings& em);

/// The requirements of any DFT at these frequencies, without output files.
Requirements spectrum_requirements(const Frequencies& frequencies, const MonitorContext& context);
/// The same, plus the surface and the table of a monitor that measures on one.
Requirements surface_requirements(const Frequencies& frequencies, const GroupName& surface,
                                  const MonitorContext& context);

}  // namespace curlew
