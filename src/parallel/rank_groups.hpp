#pragma once

#include "parallel/communicator.hpp"

namespace curlew::parallel {

/// Ranks in equal groups that work side by side, each on as few nodes as it can. The root of all is the root
/// of the last group, so it sees the end of whatever the groups hand on in turn. All ranks must make each
/// call.
class RankGroups {
 public:
  /// The count must divide the number of ranks. Making one group does not communicate.
  explicit RankGroups(const Communicator& ranks, int count = 1);

  const Communicator& all() const { return all_; }
  const Communicator& own() const { return own_; }
  int count() const { return count_; }
  int index() const { return index_; }
  bool has_root() const { return index_ == count_ - 1; }

  /// Does work that communicates only within the group. If one group throws a SharedError, all do.
  void together(const std::function<void()>& work) const;

  // In these two, a rank talks to those that have its place in the other groups.
  void broadcast(std::string& bytes, int from_group) const;
  std::vector<std::string> all_gather(const std::string& bytes) const;

 private:
  Communicator all_, own_;
  std::optional<Communicator> across_;  // empty for one group
  int count_, index_ = 0;
};

}  // namespace curlew::parallel
