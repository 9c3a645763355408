#pragma once

#include <utility>
#include <vector>

#include "parallel/archive.hpp"
#include "parallel/communicator.hpp"

namespace curlew::parallel {

/// All-gather: every rank gets all ranks' items, in rank order.
template <class T>
std::vector<T> gathered(const Communicator& ranks, const std::vector<T>& own) {
  std::vector<T> all;
  for (const std::string& message : ranks.all_gather(to_message(own))) {
    const auto more = from_message<std::vector<T>>(message);
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

/// Gather: the root gets all ranks' items in rank order, and the others get none.
template <class T>
std::vector<T> gathered_at_root(const Communicator& ranks, std::vector<T> own) {
  if (!ranks.is_root()) ranks.send(to_message(std::exchange(own, {})), 0);
  for (int rank = 1; ranks.is_root() && rank < ranks.size(); ++rank) {
    const auto more = from_message<std::vector<T>>(ranks.receive(rank));
    own.insert(own.end(), more.begin(), more.end());
  }
  return own;
}

template <class T>
std::vector<T> concatenated(const std::vector<std::vector<T>>& lists) {
  std::vector<T> all;
  for (const std::vector<T>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

/// Sends each rank its list, and returns the list from each.
template <class T>
std::vector<std::vector<T>> all_to_all(const Communicator& ranks, std::vector<std::vector<T>> lists) {
  std::vector<std::string> messages(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (rank != ranks.rank() && !lists[rank].empty()) {
      messages[rank] = to_message(std::exchange(lists[rank], {}));
    }
  }
  messages = ranks.all_to_all(std::move(messages));
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (!messages[rank].empty()) {
      lists[rank] = from_message<std::vector<T>>(std::exchange(messages[rank], {}));
    }
  }
  return lists;
}

}  // namespace curlew::parallel
