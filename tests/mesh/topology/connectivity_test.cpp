#include <rapidcheck.h>

#include <algorithm>

#include "mesh/partition/curve_order.hpp"
#include "mesh/partition/partition.hpp"
#include "mesh/topology/mesh_builder.hpp"
#include "support/environment.hpp"
#include "support/meshes.hpp"

namespace curlew::test {
namespace {

TestBox any_box() {
  return {.cells = {*rc::gen::inRange(1, 7), *rc::gen::inRange(1, 6), *rc::gen::inRange(1, 5)},
          .jitter = 0.15,
          .seed = *rc::gen::arbitrary<unsigned>()};
}

std::vector<std::int32_t> vertices_of(const Mesh& mesh, GlobalFace face) {
  std::vector vertices(mesh[face.element()].vertices.begin(), mesh[face.element()].vertices.end());
  vertices.erase(vertices.begin() + face.face());
  return vertices;
}

TEST(Connectivity, PairsEveryInnerFaceAndNamesEveryOuterOne) {
  EXPECT_TRUE(rc::check([] {
    const TestBox box = any_box();
    const Mesh mesh = box();
    RC_ASSERT(std::abs(volume_of(mesh) - 1) < 1e-12);
    const auto [x, y, z] = box.cells;
    RC_ASSERT(outer_face_count(mesh) == std::int64_t{4} * (x * y + y * z + z * x));
    for (int element = 0; element < mesh.size(); ++element) {
      for (int face = 0; face < faces_per_element; ++face) {
        const GlobalFace own(GlobalElement{element}, face);
        const GlobalFace other = mesh[own.element()].neighbours[face];
        const std::vector<int>& surfaces = mesh.outline.surfaces.members(mesh[own.element()].surfaces[face]);
        RC_ASSERT(surfaces.size() == (other.exists() ? 0U : 1U));
        if (other.exists()) {
          RC_ASSERT((mesh[other.element()].neighbours[other.face()] == own));
          RC_ASSERT(vertices_of(mesh, own) == vertices_of(mesh, other));
        } else {
          const int side = surfaces[0] - 1;
          for (const int vertex : vertices_of(mesh, own)) {
            RC_ASSERT(mesh.vertices[vertex][side / 2] == side % 2);
          }
        }
      }
    }
  }));
}

std::string refusal_of(const Point& apex) {
  MeshBuilder builder("two elements", 1);
  NodeTag tag = 0;
  for (const Point& corner : {Point{0, 0, 0}, Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}, apex}) {
    builder.add_node(tag++, corner);
  }
  builder.add_tetrahedron(ElementTag{7}, std::array{0, 1, 2, 3}, {});
  builder.add_tetrahedron(ElementTag{8}, std::array{0, 1, 2, 4}, {});
  Log log;
  return input_error_of([&] { std::move(builder).finish(log); });
}

TEST(Connectivity, RefusesFlatAndOverlappingElements) {
  EXPECT_EQ(refusal_of({0.2, 0.2, -1}), "(no error)");
  EXPECT_THAT(refusal_of({0.2, 0.2, 0}), testing::HasSubstr("element 8 at (0.3, 0.3, 0) m has no volume"));
  EXPECT_THAT(refusal_of({0.2, 0.2, 2}), testing::HasSubstr("elements 7 and 8 overlap"));
}

/// Two boxes in one mesh, each with nodes of its own.
std::vector<std::string> warnings_for(const TestBox& first, const TestBox& second) {
  MeshBuilder builder("two boxes", 1);
  int offset = 0;
  for (const Mesh& mesh : {first(), second()}) {
    for (int i = 0; i < std::ssize(mesh.vertices); ++i) builder.add_node(offset + i, mesh.vertices[i]);
    for (Tetrahedron element : mesh.tetrahedra) {
      for (std::int32_t& vertex : element.vertices) vertex += offset;
      builder.add_tetrahedron(element.tag, element.vertices, {});
    }
    offset += static_cast<int>(mesh.vertices.size());
  }
  Log log;
  std::move(builder).finish(log);
  return log.warnings();
}

TEST(Connectivity, WarnsOfVolumesThatTouchButAreNotJoined) {
  using testing::ElementsAre;
  using testing::HasSubstr;
  const TestBox cube{.cells = {2, 2, 2}};
  EXPECT_THAT(warnings_for(cube, {{2, 2, 2}, {{1, 0, 0}, {2, 1, 1}}}),
              ElementsAre(HasSubstr("16 outer faces have more mesh")));
  EXPECT_THAT(warnings_for(cube, {{1, 3, 3}, {{1, 0, 0}, {2, 1, 1}}}),
              ElementsAre(HasSubstr("first at (1.0000")));
  EXPECT_THAT(warnings_for(cube, {{1, 1, 1}, {{0.2, 0.2, 0.2}, {0.4, 0.4, 0.4}}}),
              ElementsAre(HasSubstr("12 outer faces")));
  EXPECT_THAT(warnings_for(cube, {{2, 2, 2}, {{1.001, 0, 0}, {2, 1, 1}}}), testing::IsEmpty());
}

TEST(Partition, IsBalancedForAnyNumberOfRanks) {
  EXPECT_TRUE(rc::check([] {
    const Mesh mesh = any_box()();
    const int ranks = *rc::gen::inRange(1, 40);
    std::vector<int> sizes(ranks);
    for (const int owner : partition(mesh, ranks)) ++sizes.at(owner);
    RC_ASSERT(*std::max_element(sizes.begin(), sizes.end()) <= 1.1 * mesh.size() / ranks + 1);
  }));
}

TEST(CurveOrder, NeverJumps) {
  const Mesh mesh = TestBox{.cells = {8, 8, 8}}();
  const std::vector<GlobalElement> order = curve_order(mesh);
  ASSERT_EQ(std::ssize(order), mesh.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    EXPECT_LT(norm(centroid_of(mesh.corners(mesh[order[i]])) - centroid_of(mesh.corners(mesh[order[i - 1]]))),
              2.0 / 8);
  }
}

}  // namespace
}  // namespace curlew::test
