#include "element/nodes.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "element/node_counts.hpp"

namespace curlew::element {
namespace {

/// Point `i` of the `order + 1` Gauss-Lobatto points on [0, 1].
double lobatto_point(int order, int i) {
  if (i == 0) return 0;
  if (i == order) return 1;
  // Newton's method on (1 - x²) P'(x), from Chebyshev's point. It doubles the digits each time.
  constexpr int iterations = 8;
  double x = -std::cos(std::numbers::pi * i / order);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    double previous = 1;
    double legendre = x;
    for (int n = 2; n <= order; ++n) {
      const double next = ((2 * n - 1) * x * legendre - (n - 1) * previous) / n;
      previous = legendre;
      legendre = next;
    }
    x -= (x * legendre - previous) / ((order + 1) * legendre);
  }
  return (1 + x) / 2;
}

}  // namespace

std::vector<MultiIndex> multi_indices(int corners, int order) {
  if (corners == 1) return {{order}};
  std::vector<MultiIndex> indices;
  for (int last = 0; last <= order; ++last) {
    for (MultiIndex& index : multi_indices(corners - 1, order - last)) {
      index.push_back(last);
      indices.push_back(std::move(index));
    }
  }
  return indices;
}

int place_of(const std::array<int, 4>& index) {
  const int in_layer = index[0] + index[1] + index[2];
  const int layers_below = nodes_per_element(in_layer + index[3]) - nodes_per_element(in_layer);
  const int rows_before = nodes_per_face(in_layer) - nodes_per_face(in_layer - index[2]);
  return layers_below + rows_before + index[1];
}

std::array<int, 4> corner_nodes(int order) {
  return {0, order, nodes_per_face(order) - 1, nodes_per_element(order) - 1};
}

std::vector<double> node_position(const MultiIndex& index) {
  const int corners = static_cast<int>(index.size());
  if (corners == 1) return {1};
  const int order = std::accumulate(index.begin(), index.end(), 0);
  if (order == 0) return std::vector(index.size(), 1.0 / corners);

  // A weighted mean of the node's images on the facets.
  std::vector<double> position(corners);
  double total_weight = 0;
  for (int opposite = 0; opposite < corners; ++opposite) {
    const double weight = lobatto_point(order, order - index[opposite]);
    if (weight == 0) continue;
    MultiIndex on_facet = index;
    on_facet.erase(on_facet.begin() + opposite);
    std::vector<double> image = node_position(on_facet);
    image.insert(image.begin() + opposite, 0);
    for (int corner = 0; corner < corners; ++corner) position[corner] += weight * image[corner];
    total_weight += weight;
  }
  for (double& coordinate : position) coordinate /= total_weight;
  return position;
}

}  // namespace curlew::element
