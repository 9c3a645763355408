#include "dg/space/surface.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "mesh/topology/named_sets.hpp"
#include "parallel/gather.hpp"

namespace curlew::dg {
namespace {

/// A face, seen from the one of its elements that comes first in the mesh.
struct Listed {
  mesh::GlobalFace number;
  mesh::Triangle triangle;
  int rank;
  mesh::LocalFace local;
  std::array<int, 2> materials;
  bool is_outer;
  bool has_wall;
};

bool is_shut(const mesh::FaceNeighbour& neighbour, const Media& media) {
  return neighbour.kind == mesh::FaceNeighbour::Kind::nothing &&
         media.wall_is(&Boundary::is_perfect, neighbour);
}

std::vector<Listed> list_faces(const Origin& origin, const std::vector<bool>& sets,
                               const Discretisation& space) {
  const mesh::MeshPart& part = space.part;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    if (!sets[set] || part.outline.faces_in_set[set].stray == 0) continue;
    throw InputError(origin,
                     "some of this surface's triangles are no face of any tetrahedron, so it would have "
                     "holes. Mesh the surface and the volume together.");
  }
  std::vector<Listed> listed;
  for (const mesh::LocalFace& face :
       faces_where(part, [&](const mesh::PartElement& /*element*/, const mesh::FaceNeighbour& neighbour) {
         return sets[neighbour.surfaces.value()] && !is_shut(neighbour, space.media);
       })) {
    const mesh::PartElement& element = part[face.element];
    const mesh::FaceNeighbour& neighbour = part.neighbour(face);
    const bool is_outer = neighbour.kind == mesh::FaceNeighbour::Kind::nothing;
    if (!is_outer && neighbour.kind != mesh::FaceNeighbour::Kind::own_element) {
      throw InputError(origin, "this surface has faces on a periodic boundary. Leave them out of its group.");
    }
    if (!is_outer && space.media.wall_is(&Boundary::is_penetrable, neighbour)) {
      throw InputError(origin,
                       "this surface lies on a sheet, whose sides have different fields. Use one beside it.");
    }
    if (!is_outer && part.elements[neighbour.index].number < element.number) continue;
    listed.push_back({{element.number, face.face},
                      part.triangle(face),
                      space.ranks.rank(),
                      face,
                      {space.media.material_number(element.regions),
                       space.media.material_number(is_outer ? element.regions : neighbour.regions)},
                      is_outer,
                      space.media.wall(neighbour) != nullptr || space.media.is_port(neighbour.surfaces)});
  }
  return listed;
}

}  // namespace

Surface::Surface(const std::vector<GroupName>& names, const Discretisation& space,
                 const std::optional<Point>& if_flat)
    : origin_(names.front().origin) {
  std::vector<Listed> all = gathered(space.ranks, space.ranks.make_together([&] {
    sets_ = mesh::sets_named(names, space.part.outline.surfaces, "surface");
    return list_faces(origin_, sets_, space);
  }));
  std::ranges::sort(all, {}, &Listed::number);
  space.ranks.together([&] {
    if (all.empty()) {
      throw InputError(origin_,
                       "this surface has no faces but those of pec and pmc walls, where nothing passes. "
                       "Check its group, and the [[boundary]] tables.");
    }
    std::vector<mesh::Triangle> triangles(all.size());
    std::ranges::transform(all, triangles.begin(), &Listed::triangle);
    sheet_.emplace(std::move(triangles), if_flat, origin_);
  });

  outer_count_ = std::ranges::count_if(all, &Listed::is_outer);
  medium_ = space.media.materials()[all.front().materials[0]].material;
  for (int index = 0; const Listed& face : all) {
    const bool faces_out = !sheet().was_flipped(index++) || !has_interior_faces();
    has_walls_ = has_walls_ || face.has_wall;
    for (const int material : face.materials) {
      if (medium_ != space.media.materials()[material].material) medium_.reset();
    }
    if (face.rank != space.ranks.rank()) continue;
    own_faces_.push_back(faces_out && !face.is_outer ? SurfaceFace{space.part.other_side(face.local), false}
                                                     : SurfaceFace{face.local, faces_out});
  }
  find_contacts(space);
}

void Surface::find_contacts(const Discretisation& space) {
  const Media& media = space.media;
  std::vector<Contact> own;
  for (const mesh::LocalFace& face : faces_where(
           space.part, [&](const mesh::PartElement& /*element*/, const mesh::FaceNeighbour& neighbour) {
             const bool is_own = sets_[neighbour.surfaces.value()] && !is_shut(neighbour, media);
             return !is_own && (media.wall(neighbour) != nullptr || media.boundary(neighbour.surfaces) ||
                                media.is_port(neighbour.surfaces));
           })) {
    const mesh::GroupSet surfaces = space.part.neighbour(face).surfaces;
    const mesh::Triangle triangle = space.part.triangle(face);
    for (int i = 0; i < 3; ++i) {
      if (sheet().has_edge(triangle.edge(i))) own.push_back({triangle.edge(i), surfaces, triangle.normal()});
    }
  }
  contacts_ = gathered(space.ranks, own);
  for (Contact& contact : contacts_) {
    const std::optional<Boundary>& named = media.boundary(contact.surfaces);
    if (!media.is_port(contact.surfaces)) contact.boundary = named ? &*named : &Media::default_boundary();
  }
  std::ranges::stable_sort(contacts_, {}, &Contact::edge);
}

std::set<mesh::EdgeKey> Surface::edges_where(const std::function<bool(const Contact&)>& question) const {
  std::set<mesh::EdgeKey> edges;
  for (const Contact& contact : contacts_) {
    if (question(contact)) edges.insert(contact.edge);
  }
  return edges;
}

std::set<mesh::EdgeKey> Surface::magnetic_edges() const {
  std::set<mesh::EdgeKey> edges = edges_where(&Contact::is_magnetic);
  for (const mesh::EdgeKey& edge : metal_edges()) edges.erase(edge);
  return edges;
}

void Surface::refuse(const std::string& fault, const std::string& purpose, const std::string& remedy) const {
  throw InputError(origin_, fmt::format("this surface {}, so it cannot {}. {}", fault, purpose, remedy));
}

void Surface::require_closed_in_one_medium(const std::string& purpose) const {
  if (!medium_ || !medium_->is_transparent()) {
    refuse(medium_ && medium_->is_pml ? "lies in the PML"
           : medium_                  ? "lies in a lossy, dispersive or anisotropic medium"
                                      : "touches two different media, or the PML",
           purpose,
           medium_ && !medium_->is_pml
               ? "The background must have a constant permittivity, with no table and no loss, and the "
                 "surface must lie in it."
               : "Put it in the background medium, clear of the objects and of the PML.");
  }
  require_closed(purpose);
}

void Surface::require_closed(const std::string& purpose) const {
  if (sheet().has_nested_pieces()) {
    refuse("has one piece inside another", purpose, "Keep only the outer one in its group.");
  }
  if (const std::optional<mesh::EdgeKey> edge = open_edge()) {
    refuse(fmt::format("is open at {} m", format_point(edge->end(0))), purpose,
           "It must be closed, by itself or by pec and pmc walls.");
  }
}

std::optional<mesh::EdgeKey> Surface::open_edge() const {
  const std::set<mesh::EdgeKey> walled = edges_where(
      [](const Contact& own) { return own.is_metal() || own.is_magnetic() || own.is_periodic(); });
  for (const mesh::EdgeKey& edge : sheet().rim()) {
    if (!walled.contains(edge)) return edge;
  }
  return std::nullopt;
}

std::vector<Mirror> Surface::mirrors() const {
  constexpr double within = 1e-4;
  std::vector<Mirror> mirrors;
  for (const Contact& contact : contacts_) {
    if (!sheet().is_on_rim(contact.edge)) continue;
    const bool faces_away =
        dot(contact.normal, contact.edge.end(0) - sheet().triangles().front().centre()) > 0;
    const Point normal = faces_away ? contact.normal : -contact.normal;
    const Mirror own{normal, dot(normal, contact.edge.end(0)), contact.is_metal(),
                     contact.boundary != nullptr && contact.boundary->is_symmetry_plane};
    const auto is_own = [&](const Mirror& other) {
      return norm(cross(own.normal, other.normal)) < within && own.is_electric == other.is_electric &&
             std::abs(dot(other.normal, contact.edge.end(0)) - other.offset) <
                 within * sheet().bounds().longest_side();
    };
    if (std::ranges::any_of(mirrors, is_own)) continue;
    const auto is_square = [&](const Mirror& other) {
      return std::abs(dot(own.normal, other.normal)) < within;
    };
    if ((!contact.is_metal() && !contact.is_magnetic()) || !std::ranges::all_of(mirrors, is_square)) {
      throw InputError(origin_,
                       fmt::format("this surface ends on a wall at {} m that has no simple image. For far "
                                   "fields it must be closed, by itself or by up to three flat pec "
                                   "or pmc walls at right angles.",
                                   format_point(contact.edge.end(0))));
    }
    mirrors.push_back(own);
  }
  return mirrors;
}

}  // namespace curlew::dg
