#pragma once

#include "checkpoint/state.hpp"
#include "dg/access/phasor_field.hpp"
#include "dg/dft/modal_sums.hpp"
#include "dg/time/solver.hpp"

namespace curlew::dg {

/// Estimates, at a few frequencies, how much of each element's energy lies in its polynomials' highest
/// degree. The curl has no part of that degree, so the jumps at the faces must drive it: it measures what the
/// flux dissipates, without any neighbour's fields.
class ModalContent : Immovable {
 public:
  /// Mean energies in J, taking the DFT sums as amplitudes. An element's are off by about half, at random.
  struct Energies {
    double top, all;
  };

  /// The solver must outlive it.
  ModalContent(const Solver& solver, std::vector<double> hertz);

  /// The exact energies of a field that is known, by element.
  static std::vector<Energies> of(const PhasorField& field, double hertz, const Discretisation& space);

  /// The same for real fields, taken as amplitudes.
  static std::vector<Energies> of(const std::vector<ElementFields>& field, double hertz,
                                  const Discretisation& space);

  static double bytes_per_element(std::size_t frequencies) {
    return static_cast<double>(frequencies * modal_signals * sizeof(DeviceComplex));
  }

  /// Queues the present fields as a sample. The time is in seconds.
  void add(double time) const { add_(time); }
  /// As [frequency][element]. It waits for the device.
  std::vector<std::vector<Energies>> energies() const;
  void serialize(const checkpoint::State& state) const;

 private:
  const Discretisation& space_;
  std::vector<double> hertz_;
  device::DeviceTables tables_;
  device::Buffer<DeviceComplex> sums_;
  std::function<void(double)> add_;
};

}  // namespace curlew::dg
