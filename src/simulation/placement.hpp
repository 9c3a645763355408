// Chooses the ranks' devices and scheme. All ranks must call each function, and all decide alike.
#pragma once

#include <memory>

#include "core/log.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"

#include "maxwell/scheme.hpp"
#include "simulation/run_settings.hpp"

namespace curlew {

/// Gives each rank a GPU or its share of the cores, and logs which has which.
std::unique_ptr<Device> choose_device(const Preference<Backend>& backend, const Communicator& ranks,
                                      Log& log);

/// The pipeline is `fused` wherever every rank can run it.
Scheme choose_scheme(const SolverSettings& settings, bool has_general_elements, const Device& device,
                     const Communicator& ranks, Log& log);

}  // namespace curlew
