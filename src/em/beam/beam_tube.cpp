#include "em/beam/beam_tube.hpp"

#include "parallel/gather.hpp"

namespace curlew::em {
namespace {

double distance_across(const Point& a, const Point& b) { return std::hypot(a.x - b.x, a.y - b.y); }

/// Ports and sheets that let fields through act on the total field.
bool may_scatter(const mesh::PartElement& element, const dg::Media& media) {
  return media.material(element.regions) == dg::Material{} &&
         std::ranges::all_of(element.faces, [&](const mesh::FaceNeighbour& neighbour) {
           const dg::Boundary* const wall = media.wall(neighbour);
           const bool is_outer = neighbour.kind == mesh::FaceNeighbour::Kind::nothing;
           return !media.is_port(neighbour.surfaces) &&
                  (wall == nullptr || wall->is_symmetry_plane ||
                   (wall->is_conductor && (is_outer || !wall->joins_its_sides())));
         });
}

/// Whether a face has no wall, or only the pipe's own.
bool fits(const PipeSection& pipe, const mesh::PartElement& element, int face, const dg::Media& media) {
  const dg::Boundary* const wall = media.wall(element.faces[face]);
  if (wall == nullptr || wall->is_symmetry_plane) return true;
  const mesh::Triangle own = mesh::Triangle::of_face(element.corners, face);
  return std::abs(own.normal().z) < 0.5 &&
         std::ranges::all_of(own.corners, [&](const Point& corner) { return pipe.has_on_its_wall(corner); });
}

bool fits(const PipeSection& pipe, const mesh::PartElement& element, const dg::Media& media) {
  return std::ranges::all_of(std::array{0, 1, 2, 3},
                             [&](int face) { return fits(pipe, element, face, media); });
}

}  // namespace

BeamTube::BeamTube(const dg::Discretisation& space, const std::vector<BunchField::Image>& images,
                   const PipeSection& entrance, const PipeSection& exit) {
  const mesh::MeshPart& part = space.part;
  const double radius = std::max(entrance.distances_from(images[0].offset).second,
                                 exit.distances_from(images[0].offset).second);
  for (const mesh::PartElement& element : part.elements) {
    const Point centre = centroid_of(element.corners);
    double width = 0, nearest = Bounds::infinity, furthest = 0;
    for (const Point& corner : element.corners) width = std::max(width, distance_across(corner, centre));
    for (const BunchField::Image& image : images) {
      nearest = std::min(nearest, distance_across(centre, image.offset));
      furthest = std::max(furthest, distance_across(centre, image.offset));
    }
    // The total field goes as 1 / r, which a wide element can follow only from further out.
    const bool is_inside = nearest < std::max(radius, 2 * width) && may_scatter(element, space.media);
    known_.push_back(is_inside ? Known::bunch : Known::nothing);
    if (is_inside) reach_ = std::max(reach_, furthest + width);
  }
  reach_ = space.ranks.max(reach_);
  mark_pipes(entrance, exit, space);
  share(space);
}

void BeamTube::mark_pipes(const PipeSection& entrance, const PipeSection& exit,
                          const dg::Discretisation& space) {
  const double rounding = 1e-7 * space.scales.metres(), first_end = end_of(entrance, 1, space) + rounding,
               last_start = -end_of(exit, -1, space) - rounding;
  is_smooth_ = std::isinf(first_end);
  pipe_lengths_ = {first_end - entrance.z(), exit.z() - last_start};
  for (auto known = known_.begin(); const mesh::PartElement& element : space.part.elements) {
    const auto [lowest, highest] = std::ranges::minmax(element.corners, {}, &Point::z);
    if (space.media.is_beam_pipe(element.regions)) {
      // A pipe in another direction holds the total field.
      if (lowest.z > exit.z() - rounding) *known = is_smooth_ ? Known::entrance : Known::exit;
      if (highest.z < entrance.z() + rounding) *known = Known::entrance;
    } else if (highest.z < first_end && fits(entrance, element, space.media)) {
      *known = Known::entrance;
    } else if (lowest.z > last_start && fits(exit, element, space.media)) {
      *known = Known::exit;
    }
    ++known;
  }
}

double BeamTube::end_of(const PipeSection& pipe, double way, const dg::Discretisation& space) const {
  double end = Bounds::infinity;
  for (auto known = known_.begin(); const mesh::PartElement& element : space.part.elements) {
    const bool is_in_the_tube = *known++ != Known::nothing;
    for (int face = 0; face < faces_per_element && !space.media.is_beam_pipe(element.regions); ++face) {
      const std::array corners = mesh::Triangle::of_face(element.corners, face).corners;
      const double start = std::min({way * corners[0].z, way * corners[1].z, way * corners[2].z});
      if (start < end && !(is_in_the_tube && fits(pipe, element, face, space.media))) end = start;
    }
  }
  return -space.ranks.max(-end);
}

void BeamTube::share(const dg::Discretisation& space) {
  const mesh::MeshPart& part = space.part;
  std::vector<std::vector<int>> flags(space.ranks.size());
  auto face = part.shared_faces.begin();
  for (const mesh::HaloPeer& peer : part.peers) {
    for (int i = 0; i < peer.faces; ++i) {
      flags[peer.rank].push_back(static_cast<int>(known_in(face++->own.element)));
    }
  }
  beyond_shared_faces_ = parallel::concatenated(all_to_all(space.ranks, std::move(flags)));
}

Known BeamTube::known_beyond(const mesh::FaceNeighbour& neighbour) const {
  return neighbour.kind == mesh::FaceNeighbour::Kind::other_rank
             ? static_cast<Known>(beyond_shared_faces_[neighbour.index])
             : known_[neighbour.index];
}

}  // namespace curlew::em
