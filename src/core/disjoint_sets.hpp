#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace curlew {

/// Union-find over the integers from 0 to `count` - 1.
class DisjointSets {
 public:
  explicit DisjointSets(int count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  /// The set's representative, which is its smallest member.
  int first_of(int member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(int a, int b) {
    const int first_a = first_of(a);
    const int first_b = first_of(b);
    parents_[std::max(first_a, first_b)] = std::min(first_a, first_b);
  }

  /// The sets are numbered in the order of their least members.
  struct Numbering {
    std::vector<int> set_of;
    int count = 0;
  };

  Numbering numbered() {
    Numbering numbering{std::vector<int>(parents_.size())};
    for (int member = 0; member < std::ssize(parents_); ++member) {
      const int first = first_of(member);
      numbering.set_of[member] = first == member ? numbering.count++ : numbering.set_of[first];
    }
    return numbering;
  }

 private:
  std::vector<int> parents_;
};

}  // namespace curlew
