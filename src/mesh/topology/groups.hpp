#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/group_name.hpp"
#include "core/index.hpp"

namespace curlew::mesh {

/// A region or a surface of a mesh.
struct Group {
  int number = 0;
  std::string name;  ///< may be empty

  friend void serialize(auto& archive, Group& own) { archive(own.number, own.name); }
};

/// The index of a set of groups, since an element or a face may be in several. Set 0 is the empty one.
using GroupSet = Index<struct GroupSetKind, std::int32_t>;

/// A mesh's regions, or its surfaces.
class Groups {
 public:
  /// The set of these group numbers, which is added if it is new.
  GroupSet set_of(std::vector<int> numbers);
  GroupSet union_of(GroupSet a, GroupSet b);
  void name(int number, const std::string& name) { group(number).name = name; }
  /// Drops every group whose sets have no elements.
  void drop_empty(const std::vector<std::int64_t>& elements_in_set);

  const std::vector<Group>& all() const { return groups_; }
  int set_count() const { return static_cast<int>(sets_.size()); }
  const std::vector<int>& members(GroupSet set) const { return sets_[set.value()]; }

  /// The sets that hold any of these groups. A face or an element is in exactly one set.
  std::vector<GroupSet> sets_with(const std::vector<int>& numbers) const;

  /// The numbers of the groups with that name or number. If there is none, the error lists what there
  /// is; `kind` is "region" or "surface".
  std::vector<int> find(const GroupName& wanted, const std::string& kind) const;

  /// `"air" (2)`, or just `2`.
  std::string describe(int number) const;
  std::string describe(GroupSet set) const;

  friend void serialize(auto& archive, Groups& own) {
    archive(own.groups_, own.sets_, own.memberships_, own.names_);
  }

  /// Prepares the tables that `find` and `sets_with` search. Call it after the last change.
  void index();

 private:
  struct Membership {
    int group, set;
    auto operator<=>(const Membership&) const = default;
  };

  Group& group(int number);
  const Group* group_numbered(std::int64_t number) const;
  [[noreturn]] void refuse(const GroupName& wanted, const std::string& kind) const;

  std::vector<Group> groups_;  // sorted by number
  std::vector<std::vector<int>> sets_{{}};
  std::vector<Membership> memberships_;              // sorted
  std::vector<Group> names_;                         // sorted by name, in lower case
  std::map<std::vector<int>, GroupSet> known_sets_;  // only needed while reading
};

}  // namespace curlew::mesh
