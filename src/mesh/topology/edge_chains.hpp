#pragma once

#include <set>
#include <vector>

#include "core/bounds.hpp"
#include "mesh/topology/triangle.hpp"

namespace curlew::mesh {

/// Splits edges into connected chains, sorted by the size of their bounding boxes, smallest first.
std::vector<std::vector<EdgeKey>> chains_of(const std::set<EdgeKey>& edges);

/// The edges of all the chains but one.
std::vector<EdgeKey> all_but(std::size_t left_out, const std::vector<std::vector<EdgeKey>>& chains);

Bounds bounds_of(const std::vector<EdgeKey>& edges);

/// The centroid of the edges, weighted by length.
Point centre_of(const std::vector<EdgeKey>& edges);

/// Whether the bounding box of `inner` lies in that of `outer`, clear of both its sides on some axis, or of
/// one side on each of two axes.
bool lies_between(const std::vector<EdgeKey>& inner, const std::vector<EdgeKey>& outer);

}  // namespace curlew::mesh
