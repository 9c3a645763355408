#pragma once

#include <vector>

#include "device/buffer.hpp"
#include "dg/time/solver.hpp"
#include "physics/medium_currents.hpp"

namespace curlew::em {

/// Owns the device memory behind a MediumResponse.
template <class T>
class MediumData {
 public:
  MediumData(const dg::Discretisation& space, const dg::Material& material) {
    const auto scaled = [&](double rate) { return static_cast<T>(rate * space.scales.seconds()); };
    std::vector<kernels::PoleRates<T>> poles;
    for (const signal::Pole& pole : material.poles) {
      poles.push_back({scaled(pole.drive), scaled(pole.decay), scaled(pole.resonance), scaled(pole.current),
                       scaled(pole.current_of_v)});
      numbers_per_node_ += poles.back().numbers();
    }
    poles_ = device::Buffer<kernels::PoleRates<T>>(space.device, poles);
    conductivity_ = scaled(material.conduction());
  }

  kernels::MediumResponse<T> view() const {
    return {conductivity_, poles_.data(), static_cast<int>(poles_.size())};
  }
  int numbers_per_node() const { return numbers_per_node_; }

 private:
  device::Buffer<kernels::PoleRates<T>> poles_;
  T conductivity_;
  int numbers_per_node_ = 0;
};

/// Adds an ADE term for each conductive or dispersive material on this rank, except in the PML.
void add_medium_terms(dg::Solver& solver);

}  // namespace curlew::em
