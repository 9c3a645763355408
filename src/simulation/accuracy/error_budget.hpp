#pragma once

#include "monitors/monitor.hpp"
#include "simulation/accuracy/error_meter.hpp"

namespace curlew::simulation {

/// An element's share in the errors of the results, in an arbitrary unit.
struct ErrorIndicator {
  double scheme = 0, geometry = 0;
  double at_next_order = 0;  ///< what `scheme` would be

  void add(const ErrorIndicator& more) {
    *this = {scheme + more.scheme, geometry + more.geometry, at_next_order + more.at_next_order};
  }
  friend void serialize(auto& archive, ErrorIndicator& own) {
    archive(own.scheme, own.geometry, own.at_next_order);
  }
};

/// What the errors of the fields do to one result, at the meter's frequencies in and around its own.
struct ErrorBudget {
  struct Entry {
    double hertz = 0;
    double scheme = 0, geometry = 0;  ///< relative shifts in frequency
    double dwell = 0;                 ///< the change of the amplitude for each unit of shift, or 0 for a mode
    double amplitude = 0;  ///< the change of the amplitude by the stray power; for a mode, over its Q

    double shift() const { return scheme + geometry; }
    friend void serialize(auto& archive, Entry& own) {
      archive(own.hertz, own.scheme, own.geometry, own.dwell, own.amplitude);
    }
  };

  /// For one turn. It adds to the `indicators` of this rank's elements, unless there are none. All ranks must
  /// call it.
  static ErrorBudget of(std::string name, const monitors::Sensitivity& sensitivity, const ErrorMeter& meter,
                        const std::vector<std::vector<ErrorMeter::ElementErrors>>& errors,
                        std::span<ErrorIndicator> indicators);

  /// Takes the worse of this and another turn's.
  void join(const ErrorBudget& other);
  /// The errors between the entries, for a mode.
  Entry at(double hertz) const;

  std::string name;
  std::vector<Entry> entries;
  std::vector<double> unjudged;  ///< the result's frequencies that no turn has converged, as at a cutoff
  double of_the_ports = 0;       ///< see Sensitivity

  friend void serialize(auto& archive, ErrorBudget& own) {
    archive(own.name, own.entries, own.unjudged, own.of_the_ports);
  }
};

/// The error, in the measure of `accuracy`, for each unit of shift. `dwell` is as in an Entry.
double error_per_shift(double dwell);

}  // namespace curlew::simulation
