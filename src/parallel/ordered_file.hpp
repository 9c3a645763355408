#pragma once

#include <filesystem>

#include "core/immovable.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

/// A file that all ranks append to, in their order. It takes its name only when it is whole, so a run that
/// fails costs no earlier result. All ranks must make each call.
class OrderedFile : Immovable {
 public:
  OrderedFile(std::filesystem::path path, const std::string& heading, Communicator ranks);
  ~OrderedFile();

  void append(const std::string& text);
  void commit();

  /// Hands over the file as it is so far, to be read or replaced.
  void lend(const std::function<void(const std::filesystem::path&)>& use);

 private:
  std::filesystem::path path_, draft_;
  Communicator ranks_;
  std::size_t size_;
};

}  // namespace curlew
