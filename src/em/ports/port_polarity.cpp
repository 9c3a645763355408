#include "em/ports/port_polarity.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "mesh/topology/edge_chains.hpp"

namespace curlew::em {
namespace {

/// All of a port's contacts of one sign.
struct Terminal {
  Terminal(const PortBranches& branches, std::vector<mesh::EdgeKey> PortBranch::*side,
           const mesh::Conductors& metal) {
    for (const PortBranch& branch : branches) {
      edges.insert(edges.end(), (branch.*side).begin(), (branch.*side).end());
    }
    for (const mesh::EdgeKey& edge : edges) conductors.insert(metal.conductor_of(edge));
    for (const int conductor : conductors) extent += metal.extent(conductor);
  }

  bool meets(const Terminal& other) const {
    return std::ranges::find_first_of(conductors, other.conductors) != conductors.end();
  }

  std::vector<mesh::EdgeKey> edges;
  std::set<int> conductors;
  mesh::Conductors::Extent extent;
};

std::optional<bool> is_clearly_less(double a, double b, double factor) {
  return a * factor < b || b * factor < a ? std::optional(a < b) : std::nullopt;
}

bool is_lower(const Point& a, const Point& b) { return points_along_an_axis(b - a).value_or(true); }

/// A port's two terminals. Each test answers whether the positive one should stay positive.
class TerminalPair {
 public:
  TerminalPair(const PortBranches& branches, const mesh::Conductors& metal)
      : metal_(&metal),
        positive_(branches, &PortBranch::positive, metal),
        negative_(branches, &PortBranch::negative, metal) {}

  void swap() { std::swap(positive_, negative_); }

  std::optional<bool> is_inner() const {
    const bool is_inside = lies_between(positive_.edges, negative_.edges);
    return is_inside != lies_between(negative_.edges, positive_.edges) ? std::optional(is_inside)
                                                                       : std::nullopt;
  }

  std::optional<bool> agrees_with(const TerminalPair& other) const {
    const bool is_alike = positive_.meets(other.positive_) && negative_.meets(other.negative_);
    const bool is_crossed = positive_.meets(other.negative_) && negative_.meets(other.positive_);
    return is_alike != is_crossed ? std::optional(is_alike) : std::nullopt;
  }

  bool is_smaller_or_lower() const { return positive_.meets(negative_) ? near_the_port() : as_a_whole(); }

 private:
  bool as_a_whole() const {
    constexpr double beyond_faceting = 1.03;
    return is_clearly_less(positive_.extent.area, negative_.extent.area, beyond_faceting)
        .value_or(is_lower(positive_.extent.centre(), negative_.extent.centre()));
  }

  /// For terminals that metal joins: compares the metal's area within half the path's length of each. Only
  /// whole triangles count, so the measure is rough.
  bool near_the_port() const {
    const double reach = metal_->distance(positive_.edges, negative_.edges) / 2;
    constexpr double beyond_doubt = 2;
    return is_clearly_less(metal_->area_within(reach, positive_.edges),
                           metal_->area_within(reach, negative_.edges), beyond_doubt)
        .value_or(is_lower(centre_of(positive_.edges), centre_of(negative_.edges)));
  }

  const mesh::Conductors* metal_;
  Terminal positive_, negative_;
};

/// The grounds for a port's polarity, strongest first. Ports that are decided later follow the earlier ones.
enum class Reason { direction, inner_conductor, size };

std::optional<bool> follow_or_judge(const TerminalPair& own, const std::vector<TerminalPair>& examples,
                                    Reason reason) {
  for (const TerminalPair& other : examples) {
    if (const std::optional<bool> agrees = own.agrees_with(other)) return agrees;
  }
  return reason == Reason::inner_conductor ? own.is_inner() : own.is_smaller_or_lower();
}

}  // namespace

void reverse(PortBranches& branches) {
  for (PortBranch& branch : branches) std::swap(branch.positive, branch.negative);
}

std::vector<PortBranches> settle_polarities(std::vector<UnsignedPort> ports, const mesh::Conductors& metal) {
  std::vector<PortBranches> settled(ports.size());
  std::vector<TerminalPair> examples;
  for (const Reason reason : {Reason::direction, Reason::inner_conductor, Reason::size}) {
    for (std::size_t i = 0; i < ports.size(); ++i) {
      if (ports[i].branches.empty()) continue;
      TerminalPair own(ports[i].branches, metal);
      const std::optional<bool> stays =
          reason == Reason::direction ? ports[i].is_as_directed : follow_or_judge(own, examples, reason);
      if (!stays) continue;
      settled[i] = std::exchange(ports[i].branches, {});
      if (!*stays) {
        reverse(settled[i]);
        own.swap();
      }
      examples.push_back(std::move(own));
    }
  }
  return settled;
}

}  // namespace curlew::em
