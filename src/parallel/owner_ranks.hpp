#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "parallel/gather.hpp"

namespace curlew::parallel {

/// A block distribution of the indices below `count` over the ranks. What many ranks know of one element or
/// vertex is sent to its owner rank, so that none needs a table of the whole mesh. Items have an `index`.
class OwnerRanks {
 public:
  OwnerRanks(std::int64_t count, Communicator ranks) : count_(count), ranks_(std::move(ranks)) {}

  /// This rank's range of indices.
  std::int64_t begin() const { return count_ * ranks_.rank() / ranks_.size(); }
  std::int64_t end() const { return count_ * (ranks_.rank() + 1) / ranks_.size(); }
  std::int64_t size() const { return end() - begin(); }

  /// Collective. Sends each item to its owner rank, and returns those that arrive here.
  template <class Item>
  std::vector<Item> send(const std::vector<Item>& items) const {
    return concatenated(all_to_all(ranks_, by_owner(items)));
  }

  /// Collective. Returns each item's reply from its owner, where `answer(arrivals)` gives one per arrival.
  template <class Item>
  auto ask(const std::vector<Item>& items, const auto& answer) const {
    const std::vector<std::vector<Item>> arrivals = all_to_all(ranks_, by_owner(items));
    const auto given = answer(concatenated(arrivals));
    using Answers = std::remove_const_t<decltype(given)>;
    std::vector<Answers> replies;
    replies.reserve(arrivals.size());
    for (auto next = given.begin(); const std::vector<Item>& list : arrivals) {
      replies.emplace_back(next, next + std::ssize(list));
      next += std::ssize(list);
    }

    replies = all_to_all(ranks_, std::move(replies));
    Answers answers;
    answers.reserve(items.size());
    std::vector<std::size_t> taken(ranks_.size());
    for (const Item& item : items) answers.push_back(replies[owner_of(item)][taken[owner_of(item)]++]);
    return answers;
  }

 private:
  std::int64_t owner_of(const auto& item) const {
    return ((std::int64_t{item.index} + 1) * ranks_.size() - 1) / count_;
  }

  template <class Item>
  std::vector<std::vector<Item>> by_owner(const std::vector<Item>& items) const {
    std::vector<std::vector<Item>> lists(ranks_.size());
    for (const Item& item : items) lists[owner_of(item)].push_back(item);
    return lists;
  }

  std::int64_t count_;
  Communicator ranks_;
};

}  // namespace curlew::parallel
