// The keys and the requirements that all monitors with a DFT share.
#pragma once

#include "maxwell/running_spectra.hpp"
#include "monitors/monitor_case.hpp"

namespace curlew {

Key frequencies_key();
Frequencies read_frequencies(const Table& table, const EmSettings& em);
/// The key `surface` of a monitor that measures the response to a source there.
GroupName read_response_surface(const Table& table, const EmSettings& em);

/// What any result at these frequencies requires. It writes no file yet.
Requirements spectrum_requirements(const Frequencies& frequencies, const MonitorContext& context);
/// The same, with a table from the fields on a surface.
Requirements surface_requirements(const Frequencies& frequencies, const GroupName& surface,
                                  const MonitorContext& context);

}  // namespace curlew
