#include <algorithm>
#include <functional>
#include <sstream>

#include "core/text.hpp"
#include "mesh/read/readers.hpp"

namespace curlew::mesh {
namespace {

/// A count, and then a line for each element with its group and its nodes. Calls `add(tag, vertices, group)`.
template <std::size_t Corners>
void read_netgen_elements(const std::string& shapes, Scanner& scanner, const MeshBuilder& builder,
                          Groups& groups, const auto& add) {
  scanner.enter("its " + shapes);
  const std::int64_t count = scanner.checked_count(scanner.integer("the number of " + shapes));
  for (std::int64_t tag = 1; tag <= count; ++tag) {
    const int number = scanner.narrowed(scanner.integer("the number of a group"));
    const GroupSet group = number > 0 ? groups.set_of({number}) : GroupSet{0};
    std::array<std::int32_t, Corners> vertices{};
    for (std::int32_t& vertex : vertices) {
      vertex = cited_vertex(builder, scanner, ElementTag{tag}, scanner.integer("a node number"));
    }
    if (!scanner.at_end_of_line()) {
      scanner.fail(
          "curlew reads only straight tetrahedra and triangles from Netgen's neutral format. Export others "
          "in its Gmsh2 format.");
    }
    add(ElementTag{tag}, vertices, group);
  }
}

}  // namespace

bool starts_like_netgen(std::string_view head) {
  std::istringstream lines(std::string(head.substr(0, head.rfind('\n'))));
  std::string line;
  std::getline(lines, line);
  const std::int64_t points = to_integer(trim(line)).value_or(0);
  std::int64_t seen = 0;
  for (; seen < points && std::getline(lines, line); ++seen) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() != 3 || !std::all_of(words.begin(), words.end(), to_real)) return false;
  }
  constexpr int corners = 4;
  if (seen < corners) return false;
  return std::getline(lines, line) ? to_integer(trim(line)).has_value() : seen < points;
}

void read_netgen(std::string_view content, MeshBuilder& builder, Log& /*log*/) {
  Scanner scanner(content, builder.source());
  scanner.enter("its points");
  const std::int64_t points = scanner.checked_count(scanner.integer("the number of points"));
  for (NodeTag tag = 1; tag <= points; ++tag) {
    Point position{};
    for (int axis = 0; axis < 3; ++axis) position[axis] = scanner.real("a coordinate");
    define_node(builder, scanner, tag, position);
  }
  const auto add_tetrahedron = std::bind_front(&MeshBuilder::add_tetrahedron, &builder);
  read_netgen_elements<4>("tetrahedra", scanner, builder, builder.regions(), add_tetrahedron);
  read_netgen_elements<3>("triangles", scanner, builder, builder.surfaces(),
                          [&](ElementTag /*tag*/, const FaceVertices& vertices, GroupSet group) {
                            builder.add_triangle(vertices, group);
                          });
}

}  // namespace curlew::mesh
