#include "mesh/model/flaws.hpp"

#include <regex>
#include <set>

#include "core/box_tree.hpp"
#include "core/text.hpp"

namespace curlew::mesh::model {
namespace {

/// Blames the two smallest parts that reach the place.
[[noreturn]] void refuse_at(const Point& place, double reach, const std::string& problem,
                            const std::vector<Piece>& pieces, const Origin& model) {
  std::vector<const Piece*> near;
  for (const Piece& piece : pieces) {
    if (piece.survey.bounds.widened(reach).contains(place)) near.push_back(&piece);
  }
  std::ranges::stable_sort(
      near, {}, [](const Piece* piece) { return norm(piece->survey.bounds.max - piece->survey.bounds.min); });
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min<std::size_t>(near.size(), 2); ++i) {
    names.push_back(excerpt(near[i]->part.name));
  }
  throw InputError(near.empty() ? model : near.front()->part.origin,
                   fmt::format("at {} m{}, {}", format_point(place),
                               near.empty() ? "" : ", on " + listed(enclosed(names, '"'), "or"), problem));
}

}  // namespace

void refuse_slivers(const EntityMesh& mesh, double scale, const std::vector<Piece>& pieces,
                    const Origin& model) {
  const double least = 2e-4 * scale;
  std::vector<Bounds> boxes;
  std::set<int> corners;
  for (const EntityMesh::Cell& cell : mesh.triangles) {
    boxes.push_back(mesh.bounds_of({cell}).widened(least));
    corners.insert(cell.nodes.begin(), cell.nodes.begin() + 3);
  }
  const BoxTree tree(boxes);
  double thinnest = least;
  Point place{};
  for (const int corner : corners) {
    const Point& at = mesh.nodes[corner];
    tree.for_each_around(at, [&](int index) {
      const EntityMesh::Cell& cell = mesh.triangles[index];
      const double distance = norm(nearest_on(mesh.triangle(cell), at) - at);
      if (distance >= thinnest || std::ranges::count(cell.nodes, corner) > 0) return;
      thinnest = distance;
      place = at;
    });
  }
  if (thinnest == least) return;
  refuse_at(
      place, 0.01 * scale,
      fmt::format("a face or a gap is only {} across, and the time step would have to follow it. This "
                  "model's least is {}. "
                  "Remove the sliver, make the parts meet exactly, or draw thin metal as a [[model.sheet]].",
                  format_quantity(thinnest, "m"), format_quantity(least, "m")),
      pieces, model);
}

void refuse_unmeshable(const std::string& error, const EntityMesh& mesh, const std::vector<Piece>& pieces,
                       const Origin& model) {
  const std::string problem = fmt::format(
      "Gmsh cannot mesh the model: {}. Look for faces that cross or touch in a point, and let parts overlap "
      "or stand clear instead.",
      error);
  static const std::regex citation("([Ss]urface|[Cc]urve) ([0-9]{1,9})");
  if (std::smatch match; std::regex_search(error, match, citation)) {
    const std::vector<EntityMesh::Cell>& cells = match[1].length() == 5 ? mesh.lines : mesh.triangles;
    const auto cell = std::ranges::find(cells, to_integer(match[2].str()), &EntityMesh::Cell::entity);
    if (cell != cells.end()) {
      refuse_at(mesh.nodes[cell->nodes[0]], mesh.bounds_of({*cell}).longest_side(), problem, pieces, model);
    }
  }
  throw InputError(pieces.size() == 1 ? pieces.front().part.origin : model, problem);
}

}  // namespace curlew::mesh::model
