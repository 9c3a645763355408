// Volumes that touch, but were meshed apart.
#include "core/constants.hpp"
#include "dg/space/media.hpp"
#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/mesh_builder.hpp"
#include "support/environment.hpp"
#include "support/meshes.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

struct Block {
  std::array<int, 3> cells;
  std::function<Point(const Point&)> place;  ///< of the unit cube's points
};

/// The surfaces of the first are 1 to 6, and those of the second 11 to 16.
Mesh side_by_side(const std::array<Block, 2>& blocks) {
  Log log;
  MeshBuilder builder("two blocks", 1);
  std::int32_t first = 0;
  std::int64_t tag = 0;
  for (const int index : {0, 1}) {
    const Mesh own = load_mesh({Box{{{0, 0, 0}, {1, 1, 1}}, blocks[index].cells}, {}}, log);
    for (NodeTag node = first; const Point& vertex : own.vertices) {
      builder.add_node(node++, blocks[index].place(vertex));
    }
    for (const Tetrahedron& element : own.tetrahedra) {
      std::array<std::int32_t, 4> v = element.vertices;
      for (std::int32_t& vertex : v) vertex += first;
      builder.add_tetrahedron(ElementTag{++tag}, v, builder.regions().set_of({index + 1}));
      for (int face = 0; face < faces_per_element; ++face) {
        for (const int number : own.outline.surfaces.members(element.surfaces[face])) {
          builder.add_triangle({v[(face + 1) % 4], v[(face + 2) % 4], v[(face + 3) % 4]},
                               builder.surfaces().set_of({number + 10 * index}));
        }
      }
    }
    first += static_cast<std::int32_t>(own.vertices.size());
  }
  return std::move(builder).finish(log);
}

Mesh cubes(double gap) {
  return side_by_side(
      {Block{{1, 1, 1}, [](const Point& at) { return at; }}, Block{{1, 2, 3}, [=](const Point& at) {
                                                                     return at + Point{1 + gap, 0, 0};
                                                                   }}});
}

void prepare(Mesh mesh, const std::vector<std::int64_t>& walls,
             const Boundary& wall = Media::default_boundary()) {
  std::vector<BoundarySettings> boundaries;
  boundaries.reserve(walls.size());
  for (const std::int64_t number : walls) {
    boundaries.push_back({{GroupName{number, {}}}, wall, {}});
  }
  Log log;
  prepare_mesh(mesh, {}, boundaries, log);
}

TEST(UnjoinedVolumes, AreRefusedAtASheetThatWavesShouldCross) {
  const Boundary film{.flux_share = 0, .is_penetrable = true};
  EXPECT_THAT(input_error_of([&] { prepare(cubes(0), {2, 11}, film); }), HasSubstr("not joined"));
}

TEST(UnjoinedVolumes, AreRefusedUnlessTheirFacesAreNamed) {
  EXPECT_THAT(input_error_of([] { prepare(cubes(0), {}); }), HasSubstr("not joined"));
  EXPECT_THAT(input_error_of([] { prepare(cubes(-0.1), {1, 12}); }), HasSubstr("BooleanFragments"));
  EXPECT_THAT(input_error_of([] { prepare(cubes(0), {2}); }), HasSubstr("12 outer faces have"));
  EXPECT_NO_THROW(prepare(cubes(0), {2, 11}));
  EXPECT_NO_THROW(prepare(cubes(1e-3), {}));
}

TEST(UnjoinedVolumes, AreFoundWhereFacetsLeaveAGapBetweenThem) {
  const auto arc = [](double radius) {
    return [=](const Point& at) {
      return Point{(radius + at.x) * std::cos(at.y), (radius + at.x) * std::sin(at.y), at.z};
    };
  };
  EXPECT_FALSE(side_by_side({Block{{1, 2, 1}, arc(1)}, Block{{1, 7, 1}, arc(2)}}).unjoined_faces.empty());
}

TEST(UnjoinedVolumes, AreNotFoundInASoundCurvedMesh) {
  EXPECT_THAT(curved_ball(2, 2).unjoined_faces, IsEmpty());
  EXPECT_THAT(swirled(TestBox{{3, 3, 3}})().unjoined_faces, IsEmpty());
}

}  // namespace
}  // namespace curlew::test
