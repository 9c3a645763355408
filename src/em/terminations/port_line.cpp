#include "em/terminations/port_line.hpp"

#include <algorithm>

namespace curlew::em {

std::array<std::vector<Complex>, 2> PortLine::weights(double hertz) const {
  ModeSample sample = table().at(hertz);
  std::array both{std::move(sample.h), std::move(sample.e)};
  for (std::vector<Complex>& shares : both) {
    for (Complex& share : shares) share = table().is_diffracted ? std::conj(share) : share;
  }
  return both;
}

std::array<std::vector<Complex>, 2> PortLine::waves(double hertz) const {
  const ModeSample sample = table().at(hertz);
  const Complex ratio = model_->resistance / impedance(hertz);
  std::vector<Complex> leaving(sample.e.size() + model_->listed), entering = leaving;
  for (std::size_t i = 0; i < sample.e.size(); ++i) {
    leaving[i] = sample.e[i] + ratio * sample.h[i];
    entering[i] = sample.e[i] - ratio * sample.h[i];
  }
  return {leaving, entering};
}

Complex PortLine::launched(double hertz) const {
  const Termination& termination = model_->termination;
  const int signals = termination.signal_count();
  // An incoming wave has the two exchanged, and needs the drive to make up what the termination does not
  // return.
  const auto [entering, leaving] = waves(hertz);
  const std::vector<Complex> returned = signals == 1 ? std::vector{leaving[0] * leaving[0] / entering[0]}
                                                     : termination.entering(hertz, leaving);
  std::vector<Complex> drive(leaving.size());
  drive[signals + mode_] = 1;
  drive = termination.entering(hertz, drive);
  Complex along = 0;
  double square = 0;
  for (int i = 0; i < signals; ++i) {
    along += std::conj(entering[i] - returned[i]) * drive[i];
    square += std::norm(entering[i] - returned[i]);
  }
  return 2.0 * std::sqrt(model_->resistance / impedance(hertz)) * along / square;
}

double PortLine::echo(double hertz) const {
  const auto [leaving, entering] = waves(hertz);
  double missed = 0, square = 0;
  for (std::size_t i = 0; const Complex returned : model_->termination.entering(hertz, leaving)) {
    missed += std::norm(returned - entering[i]);
    square += std::norm(leaving[i++]);
  }
  return std::sqrt(missed / square);
}

}  // namespace curlew::em
