#include "monitors/network/mode_pictures.hpp"

#include <fmt/format.h>

#include <map>

#include "core/text.hpp"
#include "element/lattice.hpp"
#include "em/modes/floquet_modes.hpp"
#include "io/vtk/polylines.hpp"

namespace curlew::monitors {
namespace {

using Corners = std::array<std::int64_t, 3>;

/// The small triangles between the nodes of some faces.
std::vector<Corners> triangles_between(std::int64_t first_node, std::int64_t node_count, int order) {
  const int per_face = element::nodes_per_face(order);
  std::map<std::pair<int, int>, std::int64_t> nodes;
  for (int node = 0; node < per_face; ++node) {
    const element::MultiIndex& index = element::Lattice::of_order(order).indices()[node];
    nodes[{index[1], index[2]}] = node;
  }
  std::vector<Corners> all;
  for (std::int64_t first = first_node; first < first_node + node_count; first += per_face) {
    const auto at = [&](int i, int j) { return first + nodes.at({i, j}); };
    for (const auto& [place, node] : nodes) {
      const auto [i, j] = place;
      if (i + j < order) all.push_back({at(i, j), at(i + 1, j), at(i, j + 1)});
      if (i + j + 1 < order) all.push_back({at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)});
    }
  }
  return all;
}

/// One arrow for each square of a grid, whose length goes as the root of the field.
results::Drawing drawing_of(const em::PortModel& model, int mode, int order) {
  const std::vector<Corners> triangles = triangles_between(0, std::ssize(model.positions), order);
  const auto triangle_of = [&](const Corners& own) {
    return mesh::Triangle{{model.positions[own[0]], model.positions[own[1]], model.positions[own[2]]}};
  };
  const std::array<Point, 2> axes = em::floquet_axes(triangle_of(triangles.front()).normal());
  const auto flat = [&](const Point& at) {
    return results::Drawing::Place{dot(at, axes[0]), dot(at, axes[1])};
  };
  Bounds bounds;
  for (const Point& at : model.positions) bounds.include(at);
  const double spacing = bounds.longest_side() / 30;

  struct Square {
    double area = 0;
    Point moment{}, field{};
  };
  std::map<std::pair<long, long>, Square> squares;
  results::Drawing::Layer section{"the port"}, arrows{"E"};
  const std::int64_t per_face = element::nodes_per_face(order);
  for (std::int64_t first = 0; first < std::ssize(model.positions); first += per_face) {
    const auto [a, b, c] = triangle_of({first, first + order, first + per_face - 1}).corners;
    section.triangles.push_back({flat(a), flat(b), flat(c)});
  }
  for (const Corners& corners : triangles) {
    const mesh::Triangle triangle = triangle_of(corners);
    const auto [x, y] = flat(triangle.centre());
    Square& own = squares[{std::lround(x / spacing), std::lround(y / spacing)}];
    own.area += triangle.area();
    own.moment = own.moment + triangle.area() * triangle.centre();
    for (const std::int64_t node : corners) {
      own.field = own.field + triangle.area() * model.fields[mode][0][node];
    }
  }
  double strongest = 0;
  for (const auto& [place, own] : squares) strongest = std::max(strongest, norm(own.field) / own.area);
  for (const auto& [place, own] : squares) {
    if (norm(own.field) < 0.01 * strongest * own.area) continue;
    const Point half = 0.7 * spacing / std::sqrt(strongest * own.area * norm(own.field)) * own.field;
    const Point centre = 1 / own.area * own.moment, barb = 0.3 * cross(cross(axes[0], axes[1]), half);
    for (const Point& from : {-half, 0.3 * half + barb, 0.3 * half - barb}) {
      arrows.edges.push_back({flat(centre + from), flat(centre + half)});
    }
  }
  return {
      fmt::format("E of its {} mode at {}", model.modes[mode].name, format_quantity(model.shown_hertz, "Hz")),
      {section, arrows}};
}

}  // namespace

void write_port_modes(const std::vector<em::Port>& ports, int order, const std::filesystem::path& path) {
  io::Polylines surface;
  for (const em::Port& port : ports) {
    const em::PortModel& model = port.model();
    const std::int64_t first = std::ssize(surface.points) / 3;
    for (const Point& at : model.positions) surface.points.insert(surface.points.end(), {at.x, at.y, at.z});
    std::ranges::copy(triangles_between(first, std::ssize(model.positions), order),
                      std::back_inserter(surface.triangles));
    for (std::size_t i = 0; i < 2 * model.fields.size(); ++i) {
      if (i == surface.point_arrays.size()) {
        surface.point_arrays.push_back({fmt::format("{}_mode{}", "EH"[i % 2], i / 2 + 1), 3});
      }
      std::vector<double>& values = surface.point_arrays[i].values;
      values.resize(3 * first);
      for (const Point& value : model.fields[i / 2][i % 2]) {
        values.insert(values.end(), {value.x, value.y, value.z});
      }
    }
  }
  for (io::Polylines::Array& array : surface.point_arrays) array.values.resize(surface.points.size());
  if (!surface.points.empty()) io::write_polylines(surface, path);
}

std::vector<results::Figure> mode_drawings(const std::vector<em::Port>& ports, int order) {
  constexpr std::size_t most = 8;
  std::vector<results::Figure> figures;
  for (int number = 0; const em::Port& port : ports) {
    ++number;
    if (port.settings().kind != em::PortSettings::Kind::waveguide) continue;
    for (int mode = 0; mode < std::ssize(port.model().fields) && figures.size() < most; ++mode) {
      results::Drawing drawing = drawing_of(port.model(), mode, order);
      drawing.caption = fmt::format("port {}: {}", number, drawing.caption);
      figures.emplace_back(std::move(drawing));
    }
  }
  return figures;
}

}  // namespace curlew::monitors
