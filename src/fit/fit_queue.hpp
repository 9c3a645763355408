#pragma once

#include "device/launch.hpp"
#include "device/scan.hpp"

namespace curlew::fit {

/// One item is one fit.
struct ListMarked {
  const int* sums;  ///< the prefix sums of the marks
  int* list;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    if (sums[item + 1] > sums[item]) list[sums[item]] = static_cast<int>(item);
  }
};

/// The fits that a kernel has marked for another. The list is ascending, so that a warp's fits stay together.
class FitQueue {
 public:
  void start(device::Device& device, int items) {
    device_ = &device;
    items_ = items;
    marks_.make_room(device, items + 1);
    list_.make_room(device, items);
    device.stream().fill(marks_.data(), 0, marks_.bytes());
  }

  /// A kernel sets a fit's to 1.
  int* marks() const { return marks_.data(); }
  const int* list() const { return list_.data(); }

  /// Lists the marked fits, and clears the marks. Returns their number.
  int collect() {
    exclusive_scan(*device_, marks_, workspace_);
    for_each(*device_, items_, ListMarked{marks_.data(), list_.data()});
    int count = 0;
    device_->stream().copy(&count, marks_.data() + items_, sizeof(count));
    device_->stream().fill(marks_.data(), 0, marks_.bytes());
    device_->stream().synchronize();
    return count;
  }

 private:
  device::Device* device_ = nullptr;
  int items_ = 0;
  device::Buffer<int> marks_, list_;
  device::Buffer<std::byte> workspace_;
};

}  // namespace curlew::fit
