#include "mesh/topology/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace curlew::mesh {
namespace {

constexpr std::size_t most_groups = 100'000, most_memberships = 1'000;

void check_count(std::size_t count, std::size_t most, std::string_view what) {
  if (count <= most) return;
  throw InputError(Origin{"the mesh"},
                   fmt::format("it has over {} {}. Join some of its physical groups.", most, what));
}

}  // namespace

GroupSet Groups::set_of(std::vector<int> numbers) {
  if (numbers.empty()) return GroupSet{0};
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  check_count(numbers.size(), most_memberships, "groups that one element or face is in");
  check_count(sets_.size(), most_groups, "combinations of groups");
  const auto [entry, is_new] = known_sets_.try_emplace(numbers, GroupSet{set_count()});
  if (is_new) {
    for (const int number : numbers) group(number);
    sets_.push_back(std::move(numbers));
  }
  return entry->second;
}

GroupSet Groups::union_of(GroupSet a, GroupSet b) {
  if (a == b || a == GroupSet{0}) return b;
  std::vector<int> numbers = members(a);
  numbers.insert(numbers.end(), members(b).begin(), members(b).end());
  return set_of(std::move(numbers));
}

void Groups::drop_empty(const std::vector<std::int64_t>& elements_in_set) {
  std::set<int> kept;
  for (int set = 0; set < set_count(); ++set) {
    if (elements_in_set[set] > 0) kept.insert(sets_[set].begin(), sets_[set].end());
  }
  std::erase_if(groups_, [&](const Group& group) { return !kept.contains(group.number); });
}

void Groups::index() {
  memberships_.clear();
  for (int set = 0; set < set_count(); ++set) {
    for (const int number : sets_[set]) memberships_.push_back({number, set});
  }
  std::sort(memberships_.begin(), memberships_.end());
  names_.clear();
  for (const Group& group : groups_) {
    if (!group.name.empty()) names_.push_back({group.number, lower_case(group.name)});
  }
  std::ranges::stable_sort(names_, {}, &Group::name);
}

std::vector<GroupSet> Groups::sets_with(const std::vector<int>& numbers) const {
  std::vector<GroupSet> found;
  for (const int number : numbers) {
    for (const Membership& each : std::ranges::equal_range(memberships_, number, {}, &Membership::group)) {
      found.emplace_back(each.set);
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::vector<int> Groups::find(const GroupName& wanted, const std::string& kind) const {
  const auto* const name = std::get_if<std::string>(&wanted.number_or_name);
  const auto [first, last] =
      std::ranges::equal_range(names_, name != nullptr ? lower_case(*name) : "", {}, &Group::name);
  std::vector<int> exact;
  for (auto each = first; name != nullptr && each != last; ++each) {
    if (group_numbered(each->number)->name == *name) exact.push_back(each->number);
  }
  if (!exact.empty()) return exact;
  const auto number = name != nullptr ? to_integer(*name) : std::get<std::int64_t>(wanted.number_or_name);
  if (const Group* const numbered = number ? group_numbered(*number) : nullptr) return {numbered->number};
  if (last - first != 1) refuse(wanted, kind);
  return {first->number};
}

void Groups::refuse(const GroupName& wanted, const std::string& kind) const {
  std::vector<std::string> names;
  std::vector<std::string> descriptions;
  for (const Group& group : groups_) {
    names.push_back(group.name);
    descriptions.push_back(describe(group.number));
  }
  const auto* const name = std::get_if<std::string>(&wanted.number_or_name);
  const std::string shown = name != nullptr ? fmt::format("\"{}\"", excerpt(*name))
                                            : std::to_string(std::get<std::int64_t>(wanted.number_or_name));
  const std::string choices = groups_.empty()
                                  ? fmt::format("It has no {}s at all: name them in the mesher.", kind)
                                  : fmt::format("Its {}s are: {}.", kind, listed(descriptions, "and"));
  throw InputError(wanted.origin, fmt::format("the mesh has no {} {}.{} {}", kind, shown,
                                              name != nullptr ? suggestion(*name, names) : "", choices));
}

std::string Groups::describe(int number) const {
  const Group* const found = group_numbered(number);
  if (found == nullptr || found->name.empty()) {
    return number == 0 ? "0 (all that is in no group)" : std::to_string(number);
  }
  return fmt::format("\"{}\" ({})", excerpt(found->name), number);
}

std::string Groups::describe(GroupSet set) const {
  std::vector<std::string> descriptions;
  for (const int number : members(set)) descriptions.push_back(describe(number));
  return listed(descriptions, "and");
}

const Group* Groups::group_numbered(std::int64_t number) const {
  const auto place = std::ranges::lower_bound(groups_, number, {}, &Group::number);
  return place != groups_.end() && place->number == number ? &*place : nullptr;
}

Group& Groups::group(int number) {
  check_count(groups_.size(), most_groups, "regions or surfaces");
  const auto place = std::ranges::lower_bound(groups_, number, {}, &Group::number);
  return place != groups_.end() && place->number == number ? *place
                                                           : *groups_.insert(place, Group{number, ""});
}

}  // namespace curlew::mesh
