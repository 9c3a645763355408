#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "device/device.hpp"

namespace curlew::device {

/// An array that a device's kernels can reach. Its device must outlive it.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  /// The values are left unset.
  Buffer(Device& device, std::size_t size, Memory memory = Memory::device)
      : data_(size == 0 ? nullptr : static_cast<T*>(device.allocate(size * sizeof(T), memory)),
              Release{&device, size, memory}) {}

  /// Device memory that holds `values`.
  Buffer(Device& device, const std::vector<T>& values) : Buffer(device, values.size()) {
    device.stream().copy(data(), values.data(), bytes());
    device.stream().synchronize();
  }

  static Buffer zeros(Device& device, std::size_t size) {
    Buffer buffer(device, size);
    device.stream().fill(buffer.data(), 0, buffer.bytes());
    return buffer;
  }

  /// Waits for the device's stream.
  std::vector<T> to_host() const {
    std::vector<T> values(size());
    if (values.empty()) return values;
    Stream& stream = data_.get_deleter().device->stream();
    stream.copy(values.data(), data(), bytes());
    stream.synchronize();
    return values;
  }

  /// Makes it hold at least so many. If it has to grow, the values are lost.
  void make_room(Device& device, std::size_t count) {
    if (size() >= count) return;
    data_.reset();
    *this = Buffer(device, count + count / 4);
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? data_.get_deleter().size : 0; }
  std::size_t bytes() const { return size() * sizeof(T); }

 private:
  struct Release {
    Device* device;
    std::size_t size;
    Memory memory;

    void operator()(T* address) const noexcept { device->release(address, size * sizeof(T), memory); }
  };

  std::unique_ptr<T, Release> data_;
};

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
