#pragma once

#include <vector>

#include "device/buffer.hpp"
#include "maxwell/discretisation.hpp"
#include "physics/medium_currents.hpp"

namespace curlew {

/// Owns the device memory behind a MediumResponse.
template <class T>
class MediumData {
 public:
  MediumData(const Discretisation& space, const Material& material) {
    const auto scaled = [&](double rate) { return static_cast<T>(rate * space.scales.seconds()); };
    std::vector<PoleRates<T>> poles;
    for (const Pole& pole : material.poles) {
      poles.push_back({scaled(pole.drive), scaled(pole.decay), scaled(pole.resonance), scaled(pole.current),
                       scaled(pole.current_of_v)});
      numbers_per_node_ += poles.back().numbers();
    }
    poles_ = Buffer<PoleRates<T>>(space.device, poles);
    conductivity_ = scaled(material.conduction());
  }

  MediumResponse<T> view() const { return {conductivity_, poles_.data(), static_cast<int>(poles_.size())}; }
  int numbers_per_node() const { return numbers_per_node_; }

 private:
  Buffer<PoleRates<T>> poles_;
  T conductivity_;
  int numbers_per_node_ = 0;
};

}  // namespace curlew
