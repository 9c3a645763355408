#include "mesh/topology/pipe_extension.hpp"

#include <utility>

#include "element/lattice.hpp"
#include "mesh/topology/connectivity.hpp"
#include "mesh/topology/named_sets.hpp"
#include "mesh/topology/triangle.hpp"

namespace curlew::mesh {
namespace {

FaceVertices vertices_of(const Tetrahedron& element, int face) {
  return {element.vertices[corner_of_face(face, 0)], element.vertices[corner_of_face(face, 1)],
          element.vertices[corner_of_face(face, 2)]};
}

GroupSet region_of_pipes(Groups& regions) {
  const auto known = std::ranges::find(regions.all(), pipe_region, &Group::name);
  const int number = known != regions.all().end() ? known->number : regions.all().back().number + 1;
  const GroupSet set = regions.set_of({number});
  regions.name(number, pipe_region);
  regions.index();
  return set;
}

class Extrusion {
 public:
  Extrusion(const GroupName& surface, Mesh& mesh)
      : mesh_(mesh), region_(region_of_pipes(mesh.outline.regions)) {
    double area = 0;
    for_each_face_on({surface}, mesh, [&](GlobalFace face, GlobalFace /*beyond*/) {
      faces_.push_back(face);
      area += triangle_of(face).area();
      for (const int vertex : vertices_of(mesh[face.element()], face.face())) places_[vertex] = 0;
    });
    const Triangle first = triangle_of(faces_.front());
    for (int place = 0; auto& [vertex, own] : places_) {
      own = place++;
      if (std::abs(dot(mesh.vertices[vertex] - first.corners[0], first.normal())) < 1e-4 * std::sqrt(area)) {
        continue;
      }
      throw InputError(
          surface.origin,
          "a beam pipe ends in one flat surface, and this is not flat. Give each end a surface of its own.");
    }
    // The PML needs a few layers, and evanescent fields need about a radius.
    const double height = 1.5 * std::sqrt(area / static_cast<double>(faces_.size()));
    layers_ = static_cast<int>(std::clamp(std::sqrt(area) / height, 4.0, 8.0));
    rise_ = height * first.normal();
    for (int layer = 1; layer <= layers_; ++layer) {
      for (const auto& [vertex, place] : places_) {
        mesh.vertices.push_back(mesh.vertices[vertex] + 1.0 * layer * rise_);
      }
    }
    for (const Tetrahedron& element : mesh.tetrahedra) last_tag_ = std::max(last_tag_, element.tag.value());
  }

  /// Returns the new faces that lie on surfaces.
  std::vector<SurfaceTriangle> run(const std::function<bool(GroupSet)>& goes_on) {
    std::vector<SurfaceTriangle> triangles;
    for (const GlobalFace face : faces_) {
      const auto [a, b, c] = vertices_of(mesh_[face.element()], face.face());
      triangles.push_back({{above(a, layers_), above(b, layers_), above(c, layers_)},
                           std::exchange(mesh_[face.element()].surfaces[face.face()], GroupSet{0})});
    }
    add_side_walls(goes_on, triangles);
    for (const GlobalFace face : faces_) {
      for (int layer = 0; layer < layers_; ++layer) {
        // Each side of the prism is cut from its lower-numbered foot, so neighbouring prisms fit.
        add_element(face, {{{0, layer}, {1, layer}, {2, layer}, {2, layer + 1}}});
        add_element(face, {{{0, layer}, {1, layer}, {1, layer + 1}, {2, layer + 1}}});
        add_element(face, {{{0, layer}, {0, layer + 1}, {1, layer + 1}, {2, layer + 1}}});
      }
    }
    return triangles;
  }

 private:
  struct Corner {
    int of_face, layer;
  };

  Triangle triangle_of(GlobalFace face) const {
    return Triangle::of_face(mesh_.corners(mesh_[face.element()]), face.face());
  }

  int above(int vertex, int layer) const {
    return layer == 0 ? vertex
                      : first_vertex_ + (layer - 1) * static_cast<int>(places_.size()) + places_.at(vertex);
  }

  void add_side_walls(const std::function<bool(GroupSet)>& goes_on,
                      std::vector<SurfaceTriangle>& triangles) const {
    for (const Tetrahedron& element : mesh_.tetrahedra) {
      for (int face = 0; face < faces_per_element; ++face) {
        if (element.neighbours[face].exists() || !goes_on(element.surfaces[face])) continue;
        std::vector<int> ends;
        std::ranges::copy_if(vertices_of(element, face), std::back_inserter(ends),
                             [&](int vertex) { return places_.contains(vertex); });
        for (int layer = 0; ends.size() == 2 && layer < layers_; ++layer) {
          const int foot = above(ends[0], layer), top = above(ends[1], layer + 1);
          triangles.push_back({{foot, above(ends[1], layer), top}, element.surfaces[face]});
          triangles.push_back({{foot, above(ends[0], layer + 1), top}, element.surfaces[face]});
        }
      }
    }
  }

  void add_element(GlobalFace face, const std::array<Corner, 4>& corners) {
    const Tetrahedron base = mesh_[face.element()];
    Tetrahedron element{{}, ElementTag{++last_tag_}, region_};
    for (int i = 0; i < 4; ++i) {
      element.vertices[i] = above(vertices_of(base, face.face())[corners[i].of_face], corners[i].layer);
    }
    if (const element::Shape shape = mesh_.shape(base); shape.is_curved()) {
      std::vector<Point> nodes;
      for (const Barycentric& at : element::Lattice::of_order(shape.order()).points()) {
        Barycentric foot{};
        double height = 0;
        for (int i = 0; i < 4; ++i) {
          foot[corner_of_face(face.face(), corners[i].of_face)] += at[i];
          height += at[i] * corners[i].layer;
        }
        nodes.push_back(shape.position(foot) + height * rise_);
      }
      if (element::CurvedShape curved(std::move(nodes)); curved.flatten_slight_bulges()) {
        element.curved_shape = static_cast<std::int32_t>(mesh_.curved_shapes.size());
        mesh_.curved_shapes.push_back(std::move(curved));
      }
    }
    mesh_.tetrahedra.push_back(element);
    MeshOutline& outline = mesh_.outline;
    for (const Point& corner : mesh_.corners(element)) outline.bounds.include(corner);
    outline.elements_in_set.resize(outline.regions.set_count());
    ++outline.elements_in_set[region_.value()];
    ++outline.element_count;
  }

  Mesh& mesh_;
  GroupSet region_;
  int first_vertex_ = static_cast<int>(mesh_.vertices.size());
  std::vector<GlobalFace> faces_;
  std::map<int, int> places_;  // of the surface's vertices within a layer, in their own order
  int layers_ = 0;
  Point rise_{};
  std::int64_t last_tag_ = 0;
};

}  // namespace

void extend_pipe(const GroupName& surface, const std::function<bool(GroupSet)>& goes_on, Mesh& mesh) {
  const std::vector<FaceCounts> before = mesh.outline.faces_in_set;
  connect(mesh, Extrusion(surface, mesh).run(goes_on));
  for (std::size_t set = 0; set < before.size(); ++set) {
    mesh.outline.faces_in_set[set].stray = before[set].stray;
  }
}

}  // namespace curlew::mesh
