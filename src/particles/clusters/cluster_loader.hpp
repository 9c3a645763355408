#pragma once

#include "mesh/search/locate.hpp"
#include "particles/clusters/cluster_model.hpp"
#include "particles/clusters/cluster_store.hpp"
#include "particles/random_stream.hpp"

namespace curlew::particles {

/// A uniformly distributed rotation, from a quaternion of normal deviates.
inline Tensor random_rotation(const RandomStream& random, std::int64_t id) {
  const auto [w, x] = random.normals(id, 3);
  const auto [y, z] = random.normals(id, 4);
  const Point axis{x, y, z};
  const double scale = 2 / (w * w + dot(axis, axis));
  const auto turned = [&, w = w](const Point& v) { return v + scale * cross(axis, cross(axis, v) + w * v); };
  return transposed(Tensor{turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})});
}

template <class T>
Cluster<T> initial_cluster(std::int64_t id, const ClusterSettings& settings, const ClusterModel<T>& model,
                           const ClusterRules<T>& rules, const RandomStream& random) {
  Point shift = settings.position;
  for (int axis = 0; axis < 3; ++axis) {
    if (settings.position_spread[axis] != 0) {
      shift[axis] += settings.position_spread[axis] * random.normals(id, axis)[0];
    }
  }
  const Tensor rotation = settings.turns_at_random ? random_rotation(random, id) : Tensor::identity();
  const auto arm_of = [&](const SiteSettings& site) { return rotation * (site.position - model.centre); };
  const Point anchor = arm_of(settings.sites[model.anchor]);
  Cluster<T> cluster{{.anchor = model.centre + shift + anchor,
                      .drift = rules.seconds / rules.metres * settings.velocity,
                      .id = id},
                     {}};
  for (const SiteSettings& site : settings.sites) {
    const Point velocity = rotation * site.velocity + cross(settings.angular_velocity, arm_of(site));
    const Vec3<T> own = convert<T>(rules.seconds / rules.metres * velocity);
    cluster.sites.push_back(
        {.offset = convert<T>(1 / rules.metres * (arm_of(site) - anchor)), .velocity = own, .move = own});
  }
  for (const VirtualSite<T>& site : model.virtual_sites) {
    cluster.sites[site.site].offset = site.place(model.parents.data(), cluster.sites.data());
  }
  return cluster;
}

/// Whether this rank owns a located cluster. The root owns those outside the mesh.
inline bool claim_cluster(const mesh::Locator::Found& found, ClusterHead& head,
                          const parallel::Communicator& ranks) {
  if (found.own) head.element = found.own->element.value();
  if (!found.is_in_the_mesh) head.status = ClusterStatus::started_outside;
  return found.is_in_the_mesh ? found.own.has_value() : ranks.is_root();
}

/// Makes this rank's clusters, collectively: those that start in its part of the mesh, or a range of ids if
/// there is no mesh.
template <class T>
std::vector<Cluster<T>> load_clusters(const ClusterSettings& settings, const ClusterModel<T>& model,
                                      const ClusterRules<T>& rules, const RandomStream& random,
                                      const mesh::MeshPart* part, const parallel::Communicator& ranks) {
  const std::int64_t count = settings.count;
  const std::int64_t end = part != nullptr ? count : count * (ranks.rank() + 1) / ranks.size();
  const std::optional<mesh::Locator> locator =
      part != nullptr ? std::optional(mesh::Locator(*part)) : std::nullopt;
  constexpr std::int64_t at_once = 1 << 16;
  std::vector<Cluster<T>> own;
  for (std::int64_t first = part != nullptr ? 0 : count * ranks.rank() / ranks.size(); first < end;
       first += at_once) {
    std::vector<Cluster<T>> some;
    std::vector<Point> anchors;
    for (std::int64_t id = first; id < std::min(end, first + at_once); ++id) {
      anchors.push_back(some.emplace_back(initial_cluster(id, settings, model, rules, random)).head.anchor);
    }
    const std::vector<mesh::Locator::Found> found =
        locator ? (*locator)(anchors, ranks) : std::vector<mesh::Locator::Found>{};
    for (std::size_t i = 0; i < some.size(); ++i) {
      if (!locator || claim_cluster(found[i], some[i].head, ranks)) own.push_back(std::move(some[i]));
    }
  }
  return own;
}

}  // namespace curlew::particles
