#pragma once

#include <functional>
#include <span>

#include "dg/space/discretisation.hpp"

namespace curlew::em {

/// Numbers the degrees of freedom (DOFs) of continuous polynomials on a rank's elements. Nodes are joined
/// through faces, and not by their vertices, which a short periodic cell repeats. Ranks that share a DOF each
/// have a copy. All ranks must make each call that communicates.
class ContinuousSpace {
 public:
  using Values = std::vector<double>;
  /// A loop over fewer DOFs is not worth waking the threads.
  static constexpr int least_for_threads = 20000;

  ContinuousSpace(const dg::Discretisation& space, int order);

  int node_count() const { return static_cast<int>(nodes_.size()); }
  const std::vector<Barycentric>& nodes() const { return nodes_; }
  /// The DOFs of this rank. Those that it owns come first.
  int size() const { return static_cast<int>(starts_.size()) - 1; }
  int owned() const { return owned_; }
  std::span<const int> dofs_of(int element) const {
    return std::span(dofs_).subspan(nodes_.size() * element, nodes_.size());
  }
  /// One place of a DOF, as an element and a node.
  std::pair<int, int> place_of(int dof) const {
    const std::int64_t place = places_[starts_[dof]];
    return {static_cast<int>(place / node_count()), static_cast<int>(place % node_count())};
  }

  /// Adds up values that are given as [element][node], over all ranks.
  Values assemble(const Values& by_element) const;
  /// Gives all copies of a DOF the result of joining their values.
  void combine(Values& values, const std::function<double(double, double)>& join) const;
  double dot(const Values& a, const Values& b) const;

 private:
  /// The DOFs shared with one rank, in an order that both agree on.
  struct Link {
    std::vector<int> borrowed, lent;
  };

  void send(std::vector<int> Link::*from, std::vector<int> Link::*to, Values& values,
            const std::function<double(double, double)>& join) const;

  const parallel::Communicator& ranks_;
  std::vector<Barycentric> nodes_;
  std::vector<int> dofs_;
  std::vector<std::int64_t> starts_, places_;  // the inverse of `dofs_`, in compressed rows
  int owned_ = 0;
  std::vector<int> peers_;
  std::vector<Link> links_;
};

}  // namespace curlew::em
