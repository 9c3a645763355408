#pragma once

#include <span>
#include <vector>

#include "checkpoint/state.hpp"
#include "device/buffer.hpp"
#include "dg/space/discretisation.hpp"

namespace curlew::monitors {

/// Rows of numbers that the devices write, kept on every host as their sums over the ranks. All ranks must
/// make each call that is not const.
class SampleLog {
 public:
  SampleLog(const dg::Discretisation& space, int width);

  /// Where this rank's share of the next row goes. What it never writes stays zero.
  double* add();
  /// Waits for the device, so that `rows` has all that were added.
  void collect();
  /// Forgets the rows from `first` up to `end`.
  void erase(std::int64_t first, std::int64_t end);
  void serialize(const checkpoint::State& state, const std::string& name);

  int width() const { return width_; }
  std::span<const double> rows(std::int64_t first, std::int64_t count) const {
    return std::span(rows_).subspan(first * width_, count * width_);
  }

 private:
  const dg::Discretisation* space_;
  int width_;
  device::Buffer<double> shares_;
  int waiting_ = 0;
  std::vector<double> rows_;
};

}  // namespace curlew::monitors
