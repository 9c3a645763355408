#include "mesh/read/netgen_reader.hpp"

#include <algorithm>
#include <sstream>

#include "core/text.hpp"
#include "mesh/read/file_nodes.hpp"

namespace curlew::mesh {
namespace {

template <std::size_t Corners>
struct NetgenElement {
  GroupSet group;
  std::array<std::int32_t, Corners> vertices;
};

/// A line has the element's group, and then its nodes.
template <std::size_t Corners>
NetgenElement<Corners> read_netgen_element(Scanner& scanner, const MeshBuilder& builder, ElementTag tag,
                                           Groups& groups) {
  const int number = scanner.narrowed(scanner.integer("the number of a group"));
  NetgenElement<Corners> element{number > 0 ? groups.set_of({number}) : GroupSet{0}, {}};
  for (std::int32_t& vertex : element.vertices) {
    vertex = cited_vertex(builder, scanner, tag, scanner.integer("a node number"));
  }
  if (!scanner.at_end_of_line()) {
    scanner.fail(
        "curlew reads only straight tetrahedra and triangles from Netgen's neutral format. Export others in "
        "its "
        "Gmsh2 format.");
  }
  return element;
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

void read_netgen(Scanner& scanner, MeshBuilder& builder) {
  scanner.enter("its points");
  const std::int64_t points = scanner.checked_count(scanner.integer("the number of points"));
  for (NodeTag tag = 1; tag <= points; ++tag) {
    Point position{};
    for (int axis = 0; axis < 3; ++axis) position[axis] = scanner.real("a coordinate");
    define_node(builder, scanner, tag, position);
  }
  scanner.enter("its tetrahedra");
  const std::int64_t tetrahedra = scanner.checked_count(scanner.integer("the number of tetrahedra"));
  for (std::int64_t tag = 1; tag <= tetrahedra; ++tag) {
    const auto element = read_netgen_element<4>(scanner, builder, ElementTag{tag}, builder.regions());
    builder.add_tetrahedron(ElementTag{tag}, element.vertices, element.group);
  }
  scanner.enter("its triangles");
  const std::int64_t triangles = scanner.checked_count(scanner.integer("the number of triangles"));
  for (std::int64_t tag = 1; tag <= triangles; ++tag) {
    const auto element = read_netgen_element<3>(scanner, builder, ElementTag{tag}, builder.surfaces());
    builder.add_triangle(element.vertices, element.group);
  }
}

}  // namespace curlew::mesh
