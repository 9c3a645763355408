#include "monitors/resonance/wall_meter.hpp"

#include "element/reference_face.hpp"
#include "em/pml/pml_shape.hpp"
#include "monitors/resonance/surface_peak.hpp"

namespace curlew::monitors {
namespace {

/// A mode's fields at the quadrature points of a wall's face, from one side.
struct WallSide {
  std::vector<EH<double>> real, imaginary;
  double admittance;  // of the medium there, in S
};

/// The surface current that a perfect conductor would carry on one side, from the upwind flux. That is more
/// accurate than the element's own H. The normal points out of the side.
Vec3<Complex> shorted_current(const WallSide& side, std::size_t point, const Point& normal) {
  const auto current = [&](const EH<double>& q) {
    return cross(q.H, normal) + side.admittance * (q.E - dot(q.E, normal) * normal);
  };
  const Point real = current(side.real[point]), imaginary = current(side.imaginary[point]);
  return {{real.x, imaginary.x}, {real.y, imaginary.y}, {real.z, imaginary.z}};
}

/// At a point of a wall, seen from its first side.
struct WallLoad {
  double watts_per_area, squared_current;
};

/// For a wall with one E on all its sides, each of which gets an equal share of the heat.
WallLoad load_of(const std::vector<WallSide>& sides, std::size_t point, Point normal, Complex impedance) {
  Vec3<Complex> current{};
  double admittance = 0;
  for (const WallSide& side : sides) {
    current = current + shorted_current(side, point, normal);
    admittance += side.admittance;
    normal = -normal;
  }
  const double square = (std::norm(current.x) + std::norm(current.y) + std::norm(current.z)) /
                        std::norm(1.0 + impedance * admittance);
  return {impedance.real() * square / 2 / static_cast<double>(sides.size()), square};
}

/// For a sheet whose sides are coupled. The first impedances hold along `tangent`, and the second across it.
WallLoad load_of(const std::vector<WallSide>& sides, std::size_t point, const Point& normal, Point tangent,
                 const std::array<dg::SheetImpedance, 2>& impedances) {
  WallLoad load{};
  for (const auto& [even, odd] : impedances) {
    const auto drive_of = [&](const WallSide& side, const Point& outward) {
      const Vec3<Complex> current = shorted_current(side, point, outward);
      return (tangent.x * current.x + tangent.y * current.y + tangent.z * current.z) / side.admittance;
    };
    const Complex own = (even + odd) / 2.0, mutual = (even - odd) / 2.0;
    const Complex first = own + 1 / sides[0].admittance, second = own + 1 / sides[1].admittance;
    const Complex here = drive_of(sides[0], normal), there = drive_of(sides[1], -normal),
                  determinant = first * second - mutual * mutual;
    const Complex near = (second * here - mutual * there) / determinant,
                  far = (first * there - mutual * here) / determinant;
    load.watts_per_area += (even.real() * std::norm(near + far) + odd.real() * std::norm(near - far)) / 8;
    load.squared_current += std::norm(near);
    tangent = cross(normal, tangent);
  }
  return load;
}

/// Along a rim and across it, if the wall has a thickness. `metric` is that of its widening.
std::optional<std::array<dg::SheetImpedance, 2>> sheet_impedances(
    const dg::Boundary& wall, double hertz, const std::optional<dg::SheetRims::Rim>& rim,
    const dg::PiolaMap::FaceMetric& metric) {
  if (!wall.sheet_impedance) return std::nullopt;
  const dg::SheetImpedance across = wall.sheet_impedance(hertz, {}),
                           along = rim ? wall.sheet_impedance(hertz, rim->face) : across;
  return std::array<dg::SheetImpedance, 2>{
      {{metric.aa * along.even, metric.aa * along.odd}, {metric.bb * across.even, metric.bb * across.odd}}};
}

/// Evaluates a mode at the quadrature points of faces.
class FaceReader {
 public:
  FaceReader(const dg::PhasorField& field, const dg::Discretisation& space)
      : rule(space.scheme.order + 1), field_(field), space_(space) {
    for (int face = 0; face < faces_per_element; ++face) {
      for (const element::FacePoint& point : rule.points) {
        points_[face].push_back(element::on_face(face, point));
      }
      resamplers_.emplace_back(space, points_[face]);
    }
  }

  WallSide side_of(const mesh::LocalFace& side) const {
    const int element = side.element.value();
    return {resamplers_[side.face].in_the_mesh(side.element, field_.real[element]),
            resamplers_[side.face].in_the_mesh(side.element, field_.imaginary[element]),
            1 / (si::z0 * space_.media.impedance(space_.part[side.element]))};
  }

  /// The sample has no value yet. The tensor is the deformation there.
  std::pair<WallSample, Tensor> place_of(const mesh::LocalFace& face, std::size_t point) const {
    const element::Shape shape = space_.part.shape(space_.part[face.element]);
    const Tensor bend = shape.deformation(points_[face.face][point]);
    const Point area = dg::PiolaMap{bend}.true_area(space_.part.triangle(face).area_vector());
    return {
        {shape.position(points_[face.face][point]), 1 / norm(area) * area, rule.weights[point] * norm(area)},
        bend};
  }

  element::FaceQuadrature rule;

 private:
  const dg::PhasorField& field_;
  const dg::Discretisation& space_;
  std::array<std::vector<Barycentric>, faces_per_element> points_;
  std::vector<dg::Resampler> resamplers_;
};

std::vector<mesh::LocalFace> walls_that(const auto& question, const dg::Discretisation& space) {
  return faces_where(space.part, [&](const mesh::PartElement& own, const mesh::FaceNeighbour& neighbour) {
    return space.media.material(own.regions).is_physical() && space.media.wall_is(question, neighbour);
  });
}

/// The mean power through a face per area, by the upwind flux. Beyond an absorbing wall there is no side.
double outflow_at(const WallSide& own, const std::optional<WallSide>& beyond, std::size_t point,
                  const Point& normal) {
  const Vec3<Complex> leaving = shorted_current(own, point, normal),
                      returning = beyond ? shorted_current(*beyond, point, -normal) : Vec3<Complex>{};
  const double admittance = own.admittance + (beyond ? beyond->admittance : own.admittance);
  double watts = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Complex e = (leaving[axis] + returning[axis]) / admittance;
    watts += std::real(e * std::conj(leaving[axis] - own.admittance * e)) / 2;
  }
  return watts;
}

}  // namespace

WallFigures measure_walls(const dg::PhasorField& field, double hertz, const dg::SheetRims& rims,
                          const dg::Discretisation& space) {
  const FaceReader reader(field, space);
  const auto is_real = [](const dg::Boundary& wall) {
    return (wall.is_conductor || wall.is_lossy()) && !wall.is_symmetry_plane;
  };
  const bool has_lossy_metal = space.media.has_walls_that(
      [](const dg::Boundary& wall) { return wall.is_conductor && wall.is_lossy(); });
  double watts = 0, squared_current = 0;
  std::vector<WallSample> electric, magnetic;
  for (const mesh::LocalFace& face : walls_that(is_real, space)) {
    const mesh::FaceNeighbour& neighbour = space.part.neighbour(face);
    const dg::Boundary& wall = *space.media.wall(neighbour);
    const Complex impedance = wall.is_lossy() ? wall.surface_impedance(hertz) : 0;
    std::vector<WallSide> sides{reader.side_of(face)};
    if (wall.joins_its_sides() && neighbour.kind == mesh::FaceNeighbour::Kind::own_element) {
      sides.push_back(reader.side_of(space.part.other_side(face)));
    }
    const mesh::Triangle triangle = space.part.triangle(face);
    const std::optional<dg::SheetRims::Rim> rim = rims.of(triangle);
    const Point along = rim ? rim->along : triangle.tangents()[0];
    const dg::PiolaMap widening =
        dg::PiolaMap{Tensor::identity()}.widened(space.part[face.element].factors, triangle.normal());
    const auto sheet =
        sides.size() == 2
            ? sheet_impedances(wall, hertz, rim, widening.face_metric(along, cross(triangle.normal(), along)))
            : std::nullopt;
    for (std::size_t i = 0; i < reader.rule.points.size(); ++i) {
      const auto [at, bend] = reader.place_of(face, i);
      const Point tangent = bend * along;
      const WallLoad load = sheet ? load_of(sides, i, at.normal, 1 / norm(tangent) * tangent, *sheet)
                                  : load_of(sides, i, at.normal, impedance);
      watts += at.area * load.watts_per_area;
      if (!wall.is_conductor) continue;
      if (wall.is_lossy() == has_lossy_metal) squared_current += at.area * load.squared_current;
      magnetic.emplace_back(at).value = std::sqrt(load.squared_current);
      electric.emplace_back(at).value =
          std::hypot(dot(sides[0].real[i].E, at.normal), dot(sides[0].imaginary[i].E, at.normal));
    }
  }
  const auto peak_of = [&](const std::vector<WallSample>& samples) {
    return surface_peak(samples, static_cast<int>(reader.rule.points.size()), space.scheme.order,
                        two_pi * hertz / si::c0, space.ranks);
  };
  return {space.ranks.sum(watts), space.ranks.sum(squared_current), peak_of(electric), peak_of(magnetic)};
}

std::vector<Complex> wall_currents(const dg::PhasorField& field, const dg::Discretisation& space) {
  const FaceReader reader(field, space);
  const auto is_metal = [](const dg::Boundary& wall) { return wall.is_conductor && !wall.is_symmetry_plane; };
  std::vector<Complex> currents;
  for (const mesh::LocalFace& face : walls_that(is_metal, space)) {
    const WallSide side = reader.side_of(face);
    for (std::size_t i = 0; i < reader.rule.points.size(); ++i) {
      const WallSample at = reader.place_of(face, i).first;
      const Vec3<Complex> current = shorted_current(side, i, at.normal);
      for (int axis = 0; axis < 3; ++axis) currents.push_back(std::sqrt(at.area) * current[axis]);
    }
  }
  return currents;
}

double radiated_power(const dg::PhasorField& field, const dg::Discretisation& space) {
  const FaceReader reader(field, space);
  double watts = 0;
  const auto add = [&](const mesh::LocalFace& face, const std::optional<WallSide>& beyond) {
    const WallSide own = reader.side_of(face);
    for (std::size_t i = 0; i < reader.rule.points.size(); ++i) {
      const WallSample at = reader.place_of(face, i).first;
      watts += at.area * outflow_at(own, beyond, i, at.normal);
    }
  };
  for (const mesh::LocalFace& face : walls_that(&dg::Boundary::is_open, space)) add(face, std::nullopt);
  for (const mesh::LocalFace& face : em::faces_into_pml(space.part, space.media)) {
    const bool is_here = space.part.neighbour(face).kind == mesh::FaceNeighbour::Kind::own_element;
    add(face, is_here ? std::optional(reader.side_of(space.part.other_side(face))) : std::nullopt);
  }
  // The PML may give a little to a field that only reaches into it.
  return std::max(space.ranks.sum(watts), 0.0);
}

}  // namespace curlew::monitors
