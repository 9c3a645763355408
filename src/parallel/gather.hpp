#pragma once

#include <vector>

#include "parallel/archive.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

/// All ranks' items, in the order of the ranks, on every one of them.
template <class T>
std::vector<T> gathered(const Communicator& ranks, const std::vector<T>& own) {
  std::vector<T> all;
  for (const std::string& message : ranks.all_gather(to_message(own))) {
    const auto more = from_message<std::vector<T>>(message);
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace curlew
