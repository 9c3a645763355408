// Chooses the ranks' devices and scheme. All ranks must call each function, and all decide alike.
#pragma once

#include <memory>

#include "core/log.hpp"
#include "dg/space/scheme.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// Gives each rank a GPU or its share of the cores, and logs which has which.
std::unique_ptr<device::Device> choose_device(const Preference<device::Backend>& backend,
                                              const parallel::Communicator& ranks, Log& log,
                                              const std::optional<Seat>& seat = std::nullopt);
/// The same for ranks that are about to split into separate runs, each of which then chooses with its seat.
Seat take_seat(const Preference<device::Backend>& backend, const parallel::Communicator& ranks);

/// The pipeline is `fused` wherever every rank can run it.
dg::Scheme choose_scheme(const CaseSettings& whole_case, const device::Device& device,
                         const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::simulation
