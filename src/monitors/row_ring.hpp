#pragma once

#include <deque>
#include <span>

#include "device/buffer.hpp"
#include "dg/space/discretisation.hpp"

namespace curlew::monitors {

/// Rows of numbers on their way from the devices to the root, summed over the ranks. The device writes each
/// row straight into pinned memory, and the host reads it long after.
class RowRing {
 public:
  using Reader = std::function<void(std::int64_t instant, std::span<double> row)>;

  RowRing(const dg::Discretisation& space, int width);

  /// Where this rank's share of the instant's row goes. What it never writes stays zero.
  double* add(std::int64_t instant);
  /// Hands the root each row up to `instant`, which the device has reached. All ranks must call it.
  void collect(std::int64_t instant, const Reader& read);

 private:
  double* row(std::int64_t number) const;

  parallel::Communicator ranks_;
  std::size_t width_;
  device::Buffer<double> rows_;
  std::int64_t collected_ = 0;
  std::deque<std::int64_t> waiting_instants_;
};

}  // namespace curlew::monitors
