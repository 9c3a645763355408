#pragma once

#include <optional>

#include "dg/dft/volume_dft.hpp"

namespace curlew::dg {

/// A VolumeDft of one field, which with a Bloch phase is complex and takes two columns.
class PhasorDft {
 public:
  /// `solver` is the first column's, and `field` counts the batch's fields.
  PhasorDft(const Solver& solver, int field, const Frequencies& frequencies)
      : real_(solver.column(field * solver.space().scheme.parts()), frequencies) {
    if (solver.space().scheme.is_bloch) imaginary_.emplace(solver.column(2 * field + 1), frequencies);
  }

  static double bytes_per_frequency(const Discretisation& space) {
    return space.scheme.parts() * VolumeDft::bytes_per_frequency(space);
  }

  void add(double time, double weight) const {
    real_.add(time, weight);
    if (imaginary_) imaginary_->add(time, weight);
  }

  VolumeDft::Copy fetch(int frequency) const {
    VolumeDft::Copy copy = real_.fetch(frequency);
    if (!imaginary_) return copy;
    const VolumeDft::Copy more = imaginary_->fetch(frequency);
    for (std::size_t i = 0; i < copy.sums.size(); ++i) copy.sums[i] += std::complex(0.0, 1.0) * more.sums[i];
    return copy;
  }

  void clear() const {
    real_.clear();
    if (imaginary_) imaginary_->clear();
  }

  void serialize(const checkpoint::State& state) const {
    real_.serialize(state);
    if (imaginary_) imaginary_->serialize(state / "imaginary");
  }

 private:
  VolumeDft real_;
  std::optional<VolumeDft> imaginary_;
};

}  // namespace curlew::dg
