#include "em/beam/pipe_section.hpp"

#include <fmt/format.h>

#include "parallel/gather.hpp"

namespace curlew::em {
namespace {

struct SentFace {
  std::int32_t element, face;
  Corners corners;
  std::vector<Point> nodes;  // of a curved element

  friend void serialize(auto& archive, SentFace& own) {
    archive(own.element, own.face, own.corners, own.nodes);
  }
};

/// Both sides of a face list its corners in the same order.
std::array<mesh::EdgeKey, 2> key_of(const dg::FaceShape& face) { return {face.edge(0), face.edge(1)}; }

double distance_to(const mesh::EdgeKey& edge, const Point& point) {
  const Point start = edge.end(0) - point, span = edge.end(1) - edge.end(0);
  return norm(start + std::clamp(-dot(start, span) / dot(span, span), 0.0, 1.0) * span);
}

}  // namespace

PipeSection::PipeSection(End end, const dg::Discretisation& space, std::vector<MirrorPlane> mirrors,
                         const Origin& origin)
    : mirrors_(std::move(mirrors)) {
  const dg::Media& media = space.media;
  const double outward = end == End::entrance ? -1 : 1;
  std::vector<mesh::LocalFace> own =
      faces_where(space.part, [&](const mesh::PartElement& element, const mesh::FaceNeighbour& beyond) {
        return beyond.kind != mesh::FaceNeighbour::Kind::nothing &&
               media.is_beam_pipe(element.regions) != media.is_beam_pipe(beyond.regions);
      });
  std::erase_if(own, [&](const mesh::LocalFace& face) {
    return (media.is_beam_pipe(space.part[face.element].regions) ? -outward : outward) *
               space.part.triangle(face).normal().z <
           1 - 1e-6;
  });
  std::vector<SentFace> sent;
  for (const mesh::LocalFace& face : own) {
    const mesh::PartElement& element = space.part[face.element];
    if (media.is_beam_pipe(element.regions)) continue;
    sent.push_back({element.number.value(), face.face, element.corners,
                    element.curved_shape < 0 ? std::vector<Point>()
                                             : space.part.curved_shapes[element.curved_shape].nodes()});
  }
  sent = gathered(space.ranks, sent);
  std::ranges::sort(sent, {}, &SentFace::element);
  space.ranks.together([&] {
    if (!sent.empty()) return;
    throw InputError(
        origin,
        fmt::format(
            R"(the bunch moves along +z, and has no way {}. Give the pipe's flat end towards {}z a [[boundary]] of type "beam_pipe".)",
            end == End::entrance ? "in" : "out", end == End::entrance ? '-' : '+'));
  });

  std::map<std::array<mesh::EdgeKey, 2>, int> numbers;
  for (const SentFace& face : sent) {
    faces_.push_back(
        {{face.corners, face.nodes.empty() ? nullptr : &curved_.emplace_back(face.nodes)}, face.face});
    numbers[key_of(faces_.back())] = static_cast<int>(faces_.size()) - 1;
  }
  for (const mesh::LocalFace& face : own) {
    if (space.part.triangle(face).normal().z < 0) continue;
    own_faces_.push_back({face, numbers.at(key_of({space.part.shape(space.part[face.element]), face.face}))});
  }
  std::vector<Bounds> boxes(faces_.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    for (int corner = 0; corner < 3; ++corner) boxes[i].include(faces_[i].corner(corner));
    boxes[i] = boxes[i].widened(boxes[i].longest_side() / 2);
  }
  tree_ = BoxTree(boxes);
  find_walls(1e-6 * space.scales.metres());
  find_centre(space.scheme.order);
  laplacian_.emplace(faces_, space.scheme.order + 2, std::set<mesh::EdgeKey>());
}

Point PipeSection::point_on(const WallEdge& edge, double share) const {
  element::FacePoint at{};
  at[edge.from] = 1 - share;
  at[(edge.from + 1) % 3] = share;
  return faces_[edge.face].element.position(element::on_face(faces_[edge.face].face, at));
}

void PipeSection::find_walls(double tolerance) {
  std::multimap<mesh::EdgeKey, WallEdge> edges;
  for (int face = 0; face < std::ssize(faces_); ++face) {
    for (int i = 0; i < 3; ++i) edges.emplace(faces_[face].edge(i), WallEdge{face, i, faces_[face].edge(i)});
  }
  for (auto& [chord, edge] : edges) {
    if (edges.count(chord) > 1) continue;
    const auto mirror = std::ranges::find_if(mirrors_, [&, &chord = chord](const MirrorPlane& each) {
      return std::max(each.kept.height_of(chord.end(0)), each.kept.height_of(chord.end(1))) < tolerance;
    });
    if (mirror == mirrors_.end() || mirror->is_electric) grounded_.insert(chord);
    if (mirror != mirrors_.end()) continue;
    // A parabola through three points of a circle misses it by the cube of the bulge, over the square of the
    // chord.
    const double length = norm(chord.end(1) - chord.end(0));
    edge.bulge = distance_to(chord, point_on(edge, 0.5));
    edge.tolerance = 1e-6 * length + 3 * std::pow(edge.bulge, 3) / (length * length);
    walls_.push_back(edge);
  }
}

bool PipeSection::has_on_its_wall(const Point& point) const {
  const Point own{point.x, point.y, z()};
  return std::ranges::any_of(walls_, [&](const WallEdge& edge) {
    if (distance_to(edge.chord, own) > 2 * edge.bulge + edge.tolerance) return false;
    double low = 0, high = 1;
    for (constexpr double fine_enough = 1e-7; high - low > fine_enough;) {
      const double first = std::lerp(low, high, 0.45), second = std::lerp(low, high, 0.55);
      norm(point_on(edge, first) - own) < norm(point_on(edge, second) - own) ? high = second : low = first;
    }
    return norm(point_on(edge, low) - own) < edge.tolerance;
  });
}

void PipeSection::find_centre(int order) {
  const element::FaceQuadrature rule(order);
  double area = 0;
  for (const dg::FaceShape& face : faces_) {
    for (std::size_t i = 0; i < rule.points.size(); ++i) {
      const auto [a, b] = face.edges_at(rule.points[i]);
      area += rule.weights[i] * norm(cross(a, b));
      centre_ = centre_ + rule.weights[i] * norm(cross(a, b)) *
                              face.element.position(element::on_face(face.face, rule.points[i]));
    }
  }
  const std::vector<BunchField::Image> images =
      BunchField::images_of(1 / area * centre_, mirrors_, 1e-6 * std::sqrt(area));
  centre_ = {};
  for (const BunchField::Image& image : images) {
    centre_ = centre_ + std::abs(image.share) * Point{image.offset.x, image.offset.y, 0};
  }
}

std::pair<double, double> PipeSection::distances_from(const Point& point) const {
  const Point own = fold({point.x, point.y, z()}, mirrors_).point;
  double least = Bounds::infinity, most = 0;
  for (const WallEdge& edge : walls_) {
    least = std::min(least, distance_to(edge.chord, own));
    most = std::max({most, norm(edge.chord.end(0) - own), norm(edge.chord.end(1) - own)});
  }
  return {least, most};
}

void PipeSection::find_image_field(const BunchField& field) {
  for (std::size_t term = 0; term < field.kappas().size(); ++term) {
    const auto on_walls = [&](const Point& point) { return -field.potentials_at(point)[term].value; };
    images_.push_back(laplacian_->solution(field.kappas()[term], grounded_, on_walls, {}));
  }
}

std::vector<Potential> PipeSection::image_at(const Point& point) const {
  const SurfaceLaplacian::Load at = locate(point);
  std::vector<Potential> all;
  all.reserve(images_.size());
  for (const SurfaceLaplacian::Function& image : images_) {
    all.push_back(
        {laplacian_->value(image, at.face, at.point), laplacian_->gradient(image, at.face, at.point)});
  }
  return all;
}

SurfaceLaplacian::Load PipeSection::locate(const Point& point) const {
  const Point own{point.x, point.y, z()};
  SurfaceLaplacian::Load best{0, {3, -1, -1}, 1};
  double deepest = -Bounds::infinity;
  tree_.for_each_around(own, [&](int number) {
    const dg::FaceShape& face = faces_[number];
    const Barycentric at = face.element.weights_of(own);
    const element::FacePoint on_it{at[corner_of_face(face.face, 0)], at[corner_of_face(face.face, 1)],
                                   at[corner_of_face(face.face, 2)]};
    if (const double depth = std::ranges::min(on_it) - std::abs(at[face.face]); depth > deepest) {
      deepest = depth;
      best = {number, on_it, 1};
    }
  });
  return best;
}

std::function<Point(int, const element::FacePoint&)> PipeSection::green(
    const std::vector<SurfaceLaplacian::Load>& loads) const {
  return
      [this, potential = laplacian_->solution(
                 0, grounded_, [](const Point& /*point*/) { return 0.0; }, loads)](
          int face, const element::FacePoint& point) { return laplacian_->gradient(potential, face, point); };
}

}  // namespace curlew::em
