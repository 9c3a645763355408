// What a port does not match comes back into the model, and S cannot tell that from the model's own echo.
#pragma once

#include "dg/dft/surface_spectra.hpp"
#include "em/ports/port_spectra.hpp"
#include "monitors/monitor.hpp"

namespace curlew::monitors {

/// The error of S that the ports cause, and the number of the port that adds most to it.
struct PortMismatch {
  double error = 0;
  int port = 0;

  void note(const PortMismatch& other) {
    const double own = std::fmin(other.error, 1);  // which NaN counts as, too
    if (own > error) *this = {own, other.port};
  }
};

/// Measures the fields beyond a port's modes, on the ports where any may arrive. The port's plain sheet
/// absorbs them, so they show as power that crosses its faces and is in none of its modes.
class StrayFields {
 public:
  /// It looks at a few of the frequencies. All ranks must make each call.
  StrayFields(const Subject& subject, const dg::Frequencies& frequencies);

  std::vector<dg::RunningSpectra*> spectra();
  /// Of the frequencies that count.
  PortMismatch worst(const std::function<bool(double hertz)>& counts);

 private:
  const std::vector<em::Port>& ports_;
  std::unique_ptr<em::PortSpectra> modes_;
  std::vector<std::pair<int, std::unique_ptr<dg::SurfaceSpectra>>> faces_;  // with the port's index
};

}  // namespace curlew::monitors
