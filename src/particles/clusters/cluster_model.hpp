#pragma once

#include "particles/clusters/cluster_settings.hpp"
#include "particles/clusters/constraints.hpp"
#include "particles/clusters/virtual_sites.hpp"

namespace curlew::particles {

/// A cluster's sites and constraints as its kernel takes them, in units of its size and its mass.
template <class T>
struct ClusterModel {
  /// Throws an InputError if the constraints or a virtual site are singular where the sites start.
  explicit ClusterModel(const ClusterSettings& settings);

  double metres = 0, kilograms = 0;
  Point centre{};  ///< the centre of mass, in metres
  int anchor = 0;
  int degrees_of_freedom = 0;
  std::vector<SiteKind<T>> kinds;
  std::vector<VirtualSite<T>> virtual_sites;
  std::vector<Parent<T>> parents;
  std::vector<Settle> triangles;
  std::vector<ConstraintGroup> groups;
  std::vector<Constraint<T>> constraints;
  std::vector<MatrixEntry<T>> entries;
};

}  // namespace curlew::particles
