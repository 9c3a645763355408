#pragma once

#include <functional>
#include <vector>

#include "device/buffer.hpp"
#include "dg/time/solver.hpp"

namespace curlew::dg {

/// A fixed random projection (a CountSketch) of the fields and the media's poles onto a few channels. The sum
/// of the channels' squares is roughly the energy outside the PML, in joules, wherever that energy is. So the
/// sketch sees every mode, however weakly it couples to a port. It does not depend on the ranks.
class StateSketch {
 public:
  static constexpr int channels = 256;

  /// The solver must have all its terms, and must outlive it.
  explicit StateSketch(const Solver& solver);

  /// Queues this rank's share of each channel.
  void sample(double* row) const;

 private:
  /// Queues the projection of one array, as rows of partial sums.
  struct Part {
    std::int64_t rows;
    std::function<void(double* sums)> project;
  };

  device::Device* device_;
  device::DeviceTables tables_;
  std::vector<Part> parts_;
  device::Buffer<double> partial_sums_;
};

}  // namespace curlew::dg
