#include "monitors/wake/wake_path.hpp"

#include "signal/stencil.hpp"

namespace curlew::monitors {
namespace {

/// No line then lies in a plane at 30° or 45°, where a mesh may have faces.
constexpr int line_count = 16;

struct LinePoint {
  Barycentric weights;
  double z, length;
};

/// A quadrature of the part of a line along z that lies in an element. Ez jumps between elements, and only a
/// rule that ends at their faces lets the static fields cancel.
std::vector<LinePoint> points_in(const element::Shape& shape, const Bounds& bounds, Point line,
                                 const element::LineQuadrature& rule) {
  // Over each of these, the barycentric coordinates of a curved element are as good as linear.
  const int pieces = shape.is_curved() ? 32 : 1;
  const auto weights_at = [&](double z) { return shape.weights_of({line.x, line.y, z}); };
  std::vector<std::pair<double, double>> chords;
  Barycentric below = weights_at(bounds.min.z);
  for (int piece = 0; piece < pieces; ++piece) {
    const auto z_of = [&](double share) {
      return std::lerp(bounds.min.z, bounds.max.z, (piece + share) / pieces);
    };
    const Barycentric above = weights_at(z_of(1));
    double enters = 0, leaves = 1;
    for (int i = 0; i < 4; ++i) {
      if (below[i] < 0) enters = std::max(enters, above[i] > 0 ? below[i] / (below[i] - above[i]) : 1);
      if (above[i] < 0) leaves = std::min(leaves, below[i] > 0 ? below[i] / (below[i] - above[i]) : 0);
    }
    if (enters < leaves && !chords.empty() && chords.back().second == z_of(enters)) {
      chords.back().second = z_of(leaves);
    } else if (enters < leaves) {
      chords.emplace_back(z_of(enters), z_of(leaves));
    }
    below = above;
  }
  std::vector<LinePoint> points;
  for (const auto& [from, to] : chords) {
    for (std::size_t i = 0; i < rule.points.size(); ++i) {
      const double z = std::lerp(from, to, rule.points[i]);
      points.push_back({weights_at(z), z, rule.weights[i] * (to - from)});
    }
  }
  return points;
}

}  // namespace

WakePath::WakePath(const em::Bunch& bunch, const Point& offset, const Origin& origin,
                   const dg::Discretisation& space)
    : bunch_(bunch), space_(space) {
  const em::BunchSettings& settings = bunch.settings();
  const double room = bunch.room_around(offset, origin), top = settings.profile.top();
  // Below c the ring's mean is too high by the factor I0(k r / γ), whose first term `at_the_centre` takes
  // out.
  const double radius = std::min(room, 0.5 / (top * std::sqrt(1 - settings.beta * settings.beta)));
  blur_ = radius * radius * (1 - settings.beta * settings.beta) / 4;
  for (int i = 0; i < line_count; ++i) {
    const Complex way = std::polar(1.0, two_pi * (i + 0.5) / line_count);
    lines_.push_back(
        {fold(offset + radius * Point{way.real(), way.imag(), 0}, bunch.mirrors()),
         {1.0 / line_count, 2 * way.real() / (line_count * radius), 2 * way.imag() / (line_count * radius)}});
  }
  add_lines(0.7 / top);
  if (!bunch.is_as_fast_as_light()) {
    add_end(bunch.entrance().z(), -1);
    add_end(bunch.exit().z(), 1);
  }
  space.ranks.together([&] {
    add_known_fields();
    if (!bunch.is_as_fast_as_light()) return;
    add_pipe(bunch.entrance(), 1);
    add_pipe(bunch.exit(), -1);
  });
}

void WakePath::add_taps(const mesh::PointInElement& point, int station, const std::array<Point, 3>& weights) {
  for (int part = 0; part < 3; ++part) {
    taps_.push_back({3 * station + part, point, {1 / bunch_.settings().charge * weights[part], {}}});
  }
}

// A point is read at the times of the stations around it, which interpolate to the time when the charge is
// there.
void WakePath::add_lines(double spacing) {
  const double start = bunch_.entrance().z(), length = bunch_.exit().z() - start;
  const int gaps = std::max(signal::Stencil::size - 1, static_cast<int>(std::ceil(length / spacing)));
  for (int i = 0; i <= gaps; ++i) stations_.push_back(start + i * length / gaps);

  const auto add_point = [&](const Line& line, mesh::LocalElement element, const LinePoint& point) {
    const signal::Stencil stencil((point.z - start) / length * gaps, gaps + 1);
    for (int i = 0; i < signal::Stencil::size; ++i) {
      const Point along = -point.length * stencil.weights[i] * line.folding.for_e.z;
      add_taps({element, point.weights}, static_cast<int>(stencil.first) + i,
               {line.shares[0] * along, line.shares[1] * along, line.shares[2] * along});
    }
  };
  const element::LineQuadrature rule(space_.scheme.order);
  for (int index = 0; index < space_.part.size(); ++index) {
    const em::Known known = bunch_.tube().known_in(mesh::LocalElement{index});
    if (known == em::Known::nothing || space_.media.is_beam_pipe(space_.part.elements[index].regions)) {
      continue;
    }
    const element::Shape shape = space_.part.shape(space_.part.elements[index]);
    const Bounds bounds = shape.loose_bounds();
    for (Line& line : lines_) {
      if (!bounds.contains({line.folding.point.x, line.folding.point.y, bounds.min.z})) continue;
      for (const LinePoint& point : points_in(shape, bounds, line.folding.point, rule)) {
        if (known != em::Known::entrance) line.lengths[known == em::Known::bunch ? 0 : 1] += point.length;
        add_point(line, mesh::LocalElement{index}, point);
      }
    }
  }
  for (Line& line : lines_) space_.ranks.sum(line.lengths);
}

// The Panofsky-Wenzel theorem has the transverse E at the ends of the path beside the gradient.
void WakePath::add_end(double z, double sign) {
  std::vector<Point> points;
  points.reserve(lines_.size());
  for (const Line& line : lines_) {
    points.push_back({line.folding.point.x, line.folding.point.y, z + sign * 1e-6 * space_.scales.metres()});
  }
  const std::vector<mesh::Locator::Found> found = mesh::Locator(space_.part)(points, space_.ranks);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Tensor mean = sign / line_count * lines_[i].folding.for_e;
    if (found[i].own) add_taps(*found[i].own, static_cast<int>(stations_.size()), {Point{}, mean.x, mean.y});
  }
  stations_.push_back(z);
}

void WakePath::add_pipe(const em::PipeSection& pipe, double sign) {
  const element::FaceQuadrature rule(space_.scheme.order + 1);
  std::vector<em::SurfaceLaplacian::Load> loads;
  loads.reserve(lines_.size());
  for (const Line& line : lines_) loads.push_back(pipe.locate(line.folding.point));
  for (int part = 0; part < 3; ++part) {
    for (std::size_t i = 0; i < loads.size(); ++i) {
      loads[i].strength = lines_[i].shares[part] * lines_[i].folding.for_e.z.z;
    }
    const auto gradient_at = pipe.green(loads);
    // The wave that runs along z is known best on the side that it comes from.
    for (const auto& [face, number] : pipe.own_faces()) {
      for (std::size_t i = 0; i < rule.points.size(); ++i) {
        const auto [a, b] = pipe.shape(number).edges_at(rule.points[i]);
        const Point weight = -sign * rule.weights[i] * norm(cross(a, b)) / (2 * bunch_.settings().charge) *
                             gradient_at(number, rule.points[i]);
        taps_.push_back({3 * static_cast<int>(stations_.size()) + part,
                         {face.element, element::on_face(face.face, rule.points[i])},
                         {weight, cross(Point{0, 0, 1}, weight)}});
      }
    }
  }
  stations_.push_back(pipe.z());
}

// The wake is that of the field less the entrance's. Below c, a smooth pipe's space charge would otherwise
// count.
void WakePath::add_known_fields() {
  const em::BunchField& field = bunch_.field();
  known_.resize(field.row_count());
  for (const Line& line : lines_) {
    const auto image_in = [&](const em::PipeSection& pipe) {
      return field.patterns_of(pipe.image_at(line.folding.point));
    };
    const std::vector<EH<double>> first = image_in(bunch_.entrance()),
                                  last = bunch_.tube().is_smooth() ? first : image_in(bunch_.exit());
    const Tensor unfold = 1 / bunch_.settings().charge * line.folding.for_e;
    for (std::size_t row = 0; row < known_.size(); ++row) {
      const Point own = unfold * first[row].E, change = unfold * last[row].E - own;
      const double volts = line.lengths[1] * change.z - line.lengths[0] * own.z;
      for (int part = 0; part < 3; ++part) {
        known_[row][part] += (part > 0 ? change[part - 1] / line_count : 0) - line.shares[part] * volts;
      }
    }
  }
}

WakeParts WakePath::at_the_centre(const std::function<WakeParts(double)>& of_the_stations, double s,
                                  double step) const {
  const auto on_the_ring = [&](double place) {
    WakeParts parts = of_the_stations(place);
    for (int row = 0; row < std::ssize(known_); ++row) {
      for (int part = 0; part < 3; ++part) {
        parts[part] += known_[row][part] * bunch_.field().waveforms().at(row, place);
      }
    }
    return parts;
  };
  const WakeParts before = on_the_ring(s - step), after = on_the_ring(s + step);
  WakeParts parts = on_the_ring(s);
  for (int part = 0; part < 3; ++part) {
    parts[part] +=
        (part == 0 ? blur_ : blur_ / 2) * (before[part] - 2 * parts[part] + after[part]) / (step * step);
  }
  return parts;
}

}  // namespace curlew::monitors
