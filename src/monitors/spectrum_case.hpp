// The keys and the requirements that all monitors with a DFT share.
#pragma once

#include "dg/dft/running_spectra.hpp"
#include "monitors/monitor_case.hpp"

namespace curlew::monitors {

config::Key frequencies_key();
dg::Frequencies read_frequencies(const config::Table& table, const em::EmSettings& em);
/// The key `surface` of a monitor that measures the response to a source there.
GroupName read_response_surface(const config::Table& table, const em::EmSettings& em);

/// The requirements of any DFT at these frequencies, without output files.
config::Requirements spectrum_requirements(const dg::Frequencies& frequencies, const MonitorContext& context);
/// The same, plus the surface and the table of a monitor that measures on one.
config::Requirements surface_requirements(const dg::Frequencies& frequencies, const GroupName& surface,
                                          const MonitorContext& context);

}  // namespace curlew::monitors
