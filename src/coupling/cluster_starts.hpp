#pragma once

#include "coupling/cluster_store.hpp"
#include "particles/cluster_model.hpp"
#include "particles/random_stream.hpp"

namespace curlew {

/// This rank's: without a mesh a range of them, and in one those that start in its part. All ranks must call
/// it.
template <class T>
std::vector<Cluster<T>> start_clusters(const ClusterSettings& settings, const ClusterModel<T>& model,
                                       const ClusterRules<T>& rules, const RandomStream& random,
                                       const MeshPart* part, const Communicator& ranks);

}  // namespace curlew
