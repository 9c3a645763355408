#pragma once

#include <filesystem>

#include "core/immovable.hpp"
#include "parallel/communicator.hpp"

namespace curlew::parallel {

/// A file that all ranks append to, in rank order. It gets its final name only when complete, so a failed run
/// destroys no earlier result. Only the root writes, since NFS may corrupt a page that two nodes share. All
/// calls are collective.
class OrderedFile : Immovable {
 public:
  OrderedFile(std::filesystem::path path, const std::string& heading, Communicator ranks);
  ~OrderedFile();

  void append(const std::string& text);
  void commit();

  /// Passes the path of the unfinished file to `use`, for the root to read or replace.
  void lend(const std::function<void(const std::filesystem::path&)>& use) const;

 private:
  void write(std::string_view text, int flags) const;

  std::filesystem::path path_, draft_;
  Communicator ranks_;
};

}  // namespace curlew::parallel
