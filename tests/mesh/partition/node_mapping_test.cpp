#include "mesh/partition/node_mapping.hpp"

#include <numeric>
#include <random>
#include <set>

#include "support/environment.hpp"
#include "support/meshes.hpp"

namespace curlew::test {
namespace {

// The parts are 24 slices of a rod, numbered at random. The best mapping cuts it only between nodes.
TEST(NodeMapping, KeepsNeighbouringPartsOnOneNode) {
  constexpr int parts = 24;
  const Mesh rod = TestBox{.cells = {parts, 2, 2}}();
  for (unsigned seed = 1; seed <= 20; ++seed) {
    std::mt19937 random(seed);
    std::vector<int> number_of_slice(parts), nodes(parts), owners;
    std::iota(number_of_slice.begin(), number_of_slice.end(), 0);
    std::ranges::shuffle(number_of_slice, random);
    const int node_count = 2 + static_cast<int>(seed % 4);
    for (int rank = 0; rank < parts; ++rank) {
      nodes[rank] = rank % node_count;  // as `--map-by node` deals them
      for (const Tetrahedron& element : rod.tetrahedra) {
        owners.push_back(number_of_slice[static_cast<int>(centroid_of(rod.corners(element)).x * parts)]);
      }
    }

    const std::vector<int> mapped = mapped_to_nodes(owners, rod, nodes);
    std::map<int, int> rank_of_part;
    for (int i = 0; i < rod.size(); ++i) {
      EXPECT_EQ(rank_of_part.try_emplace(owners[i], mapped[i]).first->second, mapped[i]);
    }
    EXPECT_EQ(std::set(mapped.begin(), mapped.end()).size(), parts);
    int cuts = 0;
    for (int slice = 1; slice < parts; ++slice) {
      cuts += nodes[rank_of_part[number_of_slice[slice]]] != nodes[rank_of_part[number_of_slice[slice - 1]]]
                  ? 1
                  : 0;
    }
    EXPECT_EQ(cuts, node_count - 1) << seed;
  }
}

}  // namespace
}  // namespace curlew::test
