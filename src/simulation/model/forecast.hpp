#pragma once

#include <optional>
#include <string>

#include "simulation/model/field_simulation.hpp"

namespace curlew::simulation {

/// The simulated time of one pass of a run that ends by itself, in seconds.
struct Forecast {
  double pulse, transit;
  double ring_down = 0;
  double least_ring_down = 0, most_ring_down = 0;
  /// Why the ring-down cannot be forecast, if that is so. `least` is then all that is known.
  std::optional<std::string> obstacle;

  double likely() const { return pulse + transit + ring_down; }
  double least() const { return pulse + transit + least_ring_down; }
  double most() const { return pulse + transit + most_ring_down; }
};

/// Empty for a run whose end is given. All ranks must call it.
std::optional<Forecast> forecast_of(FieldSimulation& run);

}  // namespace curlew::simulation
