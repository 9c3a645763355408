#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/complex.hpp"

namespace curlew::signal {

/// Completes the DFTs of a linear system that rings down freely, as a sum of damped exponentials.
///
/// Let P(n) be the DFT of the samples x before n. Its missing tail is a fixed linear function of x(n). So if
/// Σ q = 1 and  Σ q x(n) exp(-s n) = 0  over some taps n, then Σ q P(n) is the whole DFT. This is linear
/// prediction, without a search for the poles. It is exact for fewer poles than taps, whatever their Q.
///
/// The q of each frequency minimise that residual for the system's state (reduced-rank extrapolation). They
/// then serve every signal of the system, at these taps or at any later ones with the same spacing.
class RingDown {
 public:
  static constexpr int most_taps = 64;

  /// Those q, for one frequency.
  struct Filter {
    Complex exponent;           ///< s, per sample
    std::vector<Complex> taps;  ///< q exp(s age)
    /// Entry k is the weight that the DFT gives to a sample once k taps have been reached.
    std::vector<Complex> weights;
  };

  /// Amplitudes of the state, at one frequency.
  struct Residual {
    double unexplained;  ///< no mode that the filter misses is stronger than this
    double tail;         ///< the tail's sum, if it is that of a sharp resonance
  };

  /// Picks taps among `count` samples, in ascending order and with the last. They are spread unevenly, since
  /// even ones would confuse a frequency with its aliases.
  static std::vector<std::int64_t> pick_taps(std::int64_t count);

  RingDown() = default;
  /// `ages` counts the samples from each tap to the last, and so descends to 0. `states` has each tap's
  /// channels, of which there should be several times as many as taps. `round_off` is their relative error.
  RingDown(std::vector<std::int64_t> ages, const std::vector<std::span<const double>>& states,
           double round_off);

  const std::vector<std::int64_t>& ages() const { return ages_; }
  /// The largest norm of the state at any tap.
  double size() const { return size_; }
  /// How many taps lie at this age or earlier.
  int taps_reached(std::int64_t age) const;

  /// For the DFT with exp(-s n). A real part below 0 removes that much damping from every pole.
  Filter filter(Complex exponent) const;
  /// The filter may come from an earlier fit with the same ages.
  Residual residual(const Filter& filter) const;

  /// The whole DFTs of signals whose last tap is the last of `rows`, which starts at sample 0. A row has
  /// `width` numbers, of which the first `channels` are wanted.
  std::vector<Complex> spectra(const Filter& filter, std::span<const double> rows, int width,
                               int channels) const;

  friend void serialize(auto& archive, RingDown& own) { archive(own.ages_, own.size_, own.triangle_); }

 private:
  std::vector<std::int64_t> ages_;
  double size_ = 0;
  std::vector<double> triangle_;  // R of the QR factors of the states over `size_`, by columns
};

}  // namespace curlew::signal
