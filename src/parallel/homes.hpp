#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "parallel/gather.hpp"

namespace curlew {

/// Deals the numbers below a count out to the ranks, in equal runs. What many ranks know of one element or
/// vertex meets at its home, so that none needs a table of the whole mesh. An item's `index` is its number.
class Homes {
 public:
  Homes(std::int64_t count, Communicator ranks) : count_(count), ranks_(std::move(ranks)) {}

  /// This rank's run.
  std::int64_t begin() const { return count_ * ranks_.rank() / ranks_.size(); }
  std::int64_t end() const { return count_ * (ranks_.rank() + 1) / ranks_.size(); }
  std::int64_t size() const { return end() - begin(); }

  /// Sends each item home, and returns those that arrive. All ranks must call it.
  template <class Item>
  std::vector<Item> send(const std::vector<Item>& items) const {
    return joined(all_to_all(ranks_, by_home(items)));
  }

  /// `answer(arrivals)` returns an answer to each. All ranks must call it.
  template <class Item>
  auto ask(const std::vector<Item>& items, const auto& answer) const {
    const std::vector<std::vector<Item>> arrivals = all_to_all(ranks_, by_home(items));
    const auto given = answer(joined(arrivals));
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
    for (const Item& item : items) answers.push_back(replies[home_of(item)][taken[home_of(item)]++]);
    return answers;
  }

 private:
  std::int64_t home_of(const auto& item) const {
    return ((std::int64_t{item.index} + 1) * ranks_.size() - 1) / count_;
  }

  template <class Item>
  std::vector<std::vector<Item>> by_home(const std::vector<Item>& items) const {
    std::vector<std::vector<Item>> lists(ranks_.size());
    for (const Item& item : items) lists[home_of(item)].push_back(item);
    return lists;
  }

  template <class Item>
  static std::vector<Item> joined(const std::vector<std::vector<Item>>& lists) {
    std::vector<Item> all;
    for (const std::vector<Item>& list : lists) all.insert(all.end(), list.begin(), list.end());
    return all;
  }

  std::int64_t count_;
  Communicator ranks_;
};

}  // namespace curlew
