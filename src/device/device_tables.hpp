#pragma once

#include <span>

#include "device/buffer.hpp"

namespace curlew::device {

/// Owns read-only arrays of any types on a device, for the views that point at them.
class DeviceTables {
 public:
  explicit DeviceTables(Device& device) : device_(&device) {}

  template <class T>
  std::span<const T> keep(const std::vector<T>& values) {
    auto buffer = std::make_shared<Buffer<T>>(*device_, values);
    buffers_.push_back(buffer);
    return {buffer->data(), values.size()};
  }

 private:
  Device* device_;
  std::vector<std::shared_ptr<void>> buffers_;
};

}  // namespace curlew::device
