#include "mesh/draft/draft_mesh.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <unordered_map>

#include "element/lattice.hpp"
#include "mesh/draft/msh_text.hpp"

namespace curlew::mesh::model {
namespace {

/// Gmsh's numbers for the simplices of 1 to 3 corners, and for the tetrahedra of each order.
constexpr std::array marker_types{15, 1, 2};
constexpr std::array tetrahedron_types{4, 11, 29, 30, 31};

/// A node by the vertices and weights that place it, which all of its elements agree on.
using NodeKey = std::array<std::pair<int, int>, 4>;

NodeKey key_of(const element::MultiIndex& index, const std::array<int, 4>& vertices) {
  NodeKey key{};
  for (int corner = 0; corner < 4; ++corner) {
    if (index[corner] > 0) key[corner] = {vertices[corner], index[corner]};
  }
  std::ranges::sort(key);
  return key;
}

}  // namespace

std::optional<DraftMesh> DraftMesh::parse(const std::string& content) {
  const MshText file(content);
  DraftMesh mesh{file.heading};
  std::unordered_map<int, int> vertex_of;
  const auto vertex_at = [&](int node) {
    const auto [place, is_new] = vertex_of.try_emplace(node, mesh.vertices.size());
    if (is_new) mesh.vertices.push_back(file.nodes[node]);
    return place->second;
  };
  std::vector<int> places;
  for (const MshText::Cell& cell : file.cells) {
    if (cell.shape <= GmshShape::triangle) {
      const int dimension = static_cast<int>(cell.shape);
      Marker& marker = mesh.markers.emplace_back(Marker{marker_types.at(dimension), cell.group, cell.entity});
      for (int i = 0; i <= dimension; ++i) marker.vertices.push_back(vertex_at(cell.nodes[i]));
      continue;
    }
    const std::optional<int> order = element::CurvedShape::order_with(static_cast<int>(cell.nodes.size()));
    if (cell.shape != GmshShape::tetrahedron || !order) return std::nullopt;
    if (places.empty()) places = gmsh_node_places(mesh.order = *order);
    if (order != mesh.order) return std::nullopt;
    Element own{{}, cell.entity, {cell.group}, std::vector<Point>(places.size())};
    for (int corner = 0; corner < 4; ++corner) own.vertices[corner] = vertex_at(cell.nodes[corner]);
    for (std::size_t i = 0; i < places.size(); ++i) own.nodes[places[i]] = file.nodes[cell.nodes[i]];
    // The file repeats an element for each of its groups.
    if (!mesh.elements.empty() && mesh.elements.back().vertices == own.vertices) {
      mesh.elements.back().groups.push_back(cell.group);
    } else {
      mesh.elements.push_back(std::move(own));
    }
  }
  return mesh;
}

std::string DraftMesh::text() const {
  std::vector<Point> nodes = vertices;
  std::map<NodeKey, int> numbers;
  const std::vector<int> places = gmsh_node_places(order);
  std::string cells;
  std::int64_t count = 0;
  const auto add = [&](int type, int group, int entity, std::vector<int> own) {
    for (int& node : own) ++node;
    fmt::format_to(std::back_inserter(cells), "{} {} 2 {} {} {}\n", ++count, type, group, entity,
                   fmt::join(own, " "));
  };
  for (const Element& element : elements) {
    const bool is_curved = element::CurvedShape(element.nodes).flatten_slight_bulges();
    std::vector own(element.vertices.begin(), element.vertices.end());
    for (std::size_t i = 4; is_curved && i < places.size(); ++i) {
      const NodeKey key = key_of(element::Lattice::of_order(order).indices()[places[i]], element.vertices);
      const auto [place, is_new] = numbers.try_emplace(key, nodes.size());
      if (is_new) nodes.push_back(element.nodes[places[i]]);
      own.push_back(place->second);
    }
    for (const int group : element.groups) {
      add(tetrahedron_types.at(is_curved ? order - 1 : 0), group, element.entity, own);
    }
  }
  for (const Marker& marker : markers) add(marker.type, marker.group, marker.entity, marker.vertices);

  std::string all = fmt::format("{}$Nodes\n{}\n", heading, nodes.size());
  for (int number = 0; const Point& at : nodes) {
    fmt::format_to(std::back_inserter(all), "{} {} {} {}\n", ++number, at.x, at.y, at.z);
  }
  return all + fmt::format("$EndNodes\n$Elements\n{}\n{}$EndElements\n", count, cells);
}

}  // namespace curlew::mesh::model
