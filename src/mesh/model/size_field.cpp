#include "mesh/model/size_field.hpp"

#include <queue>

namespace curlew::mesh::model {
namespace {

/// Away from the surfaces, Gmsh's edges are this many times the size that it was given.
constexpr double edge_over_size = 1.35;

/// The mean length of the edges at a vertex.
struct MeanEdge {
  double sum = 0, count = 0;

  void add(double length) { *this = {sum + length, count + 1}; }
};

/// The sizes that Gmsh was given. The edges across a thin layer say nothing of them, so a surface's own count
/// first.
std::vector<double> sizes_at_vertices(const Mesh& mesh) {
  std::vector<MeanEdge> on_surfaces(mesh.vertices.size()), all(mesh.vertices.size());
  for (const Tetrahedron& element : mesh.tetrahedra) {
    const auto is_surface = [&](int face) {
      const GlobalFace beyond = element.neighbours[face];
      return !beyond.exists() || element.surfaces[face] != GroupSet{0} ||
             mesh[beyond.element()].regions != element.regions;
    };
    for (const auto& [a, b, c, d] :
         {std::array{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 1, 2}, {1, 2, 0, 3}, {1, 3, 0, 2}, {2, 3, 0, 1}}) {
      const double length = norm(mesh.vertices[element.vertices[a]] - mesh.vertices[element.vertices[b]]);
      for (const int end : {a, b}) {
        (is_surface(c) || is_surface(d) ? on_surfaces : all)[element.vertices[end]].add(length);
      }
    }
  }
  std::vector<double> sizes(all.size());
  std::ranges::transform(on_surfaces, all, sizes.begin(), [](const MeanEdge& surface, const MeanEdge& inner) {
    return surface.count > 0 ? 1.1 * surface.sum / surface.count
                             : inner.sum / std::max(inner.count, 1.0) / edge_over_size;
  });
  return sizes;
}

}  // namespace

SizeField SizeField::of(const Mesh& mesh, std::span<const double> factors) {
  SizeField field{mesh.vertices, {}, sizes_at_vertices(mesh)};
  for (const Tetrahedron& element : mesh.tetrahedra) {
    const Corners corners = mesh.corners(element);
    Cell& cell = field.cells.emplace_back(Cell{element.vertices});
    const bool is_outer = !std::ranges::all_of(element.neighbours, &GlobalFace::exists);
    if (const element::CurvedShape* shape = mesh.curved_shape(element); shape != nullptr && is_outer) {
      for (const Point& node : shape->nodes()) {
        cell.swell = std::max(cell.swell, 1 + 5 * overshoot(weights_in(corners, node)));
      }
    }
  }
  std::ranges::transform(field.sizes, factors, field.sizes.begin(), std::multiplies());
  return field;
}

void SizeField::grade() {
  std::vector<std::vector<int>> cells_at(vertices.size());
  for (int index = 0; const Cell& cell : cells) {
    for (const int vertex : cell.vertices) cells_at[vertex].push_back(index);
    ++index;
  }
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> smallest;
  for (int vertex = 0; vertex < std::ssize(vertices); ++vertex) smallest.emplace(sizes[vertex], vertex);
  while (!smallest.empty()) {
    const auto [size, vertex] = smallest.top();
    smallest.pop();
    if (size > sizes[vertex]) continue;
    for (const int cell : cells_at[vertex]) {
      for (const int other : cells[cell].vertices) {
        const double most = size + size_slope * norm(vertices[other] - vertices[vertex]);
        if (most < sizes[other]) smallest.emplace(sizes[other] = most, other);
      }
    }
  }
}

double SizeField::element_count() const {
  double count = 0;
  for (const auto& [v, swell] : cells) {
    const double edge = edge_over_size * (sizes[v[0]] + sizes[v[1]] + sizes[v[2]] + sizes[v[3]]) / 4;
    constexpr double volume_over_cube = 0.1;
    count += volume_of({vertices[v[0]], vertices[v[1]], vertices[v[2]], vertices[v[3]]}) /
             (volume_over_cube * std::pow(edge, 3));
  }
  return count;
}

std::string SizeField::as_view(const GeoScript& script) const {
  std::string view = "View \"sizes\" {\n";
  const auto out = std::back_inserter(view);
  for (const auto& [v, swell] : cells) {
    const Point centre = 0.25 * (vertices[v[0]] + vertices[v[1]] + vertices[v[2]] + vertices[v[3]]);
    for (int i = 0; i < 4; ++i) {
      const Point at = 1 / script.unit() * (centre + swell * (vertices[v[i]] - centre));
      fmt::format_to(out, "{}{:.9g},{:.9g},{:.9g}", i == 0 ? "SS(" : ",", at.x, at.y, at.z);
    }
    for (int i = 0; i < 4; ++i) {
      fmt::format_to(out, "{}{:.4g}", i == 0 ? "){" : ",", sizes[v[i]] / script.unit());
    }
    view += "};\n";
  }
  return view + "};\n";
}

}  // namespace curlew::mesh::model
