#include "particles/fields/device_fields.hpp"

#include "particles/fields/shape_series.hpp"

namespace curlew::particles {
namespace {

bool is_plain_solenoid(const AppliedFields& fields) {
  if (fields.maps.size() != 1 || !fields.formulas.empty() || fields.has_e || fields.uniform.B != Point{}) {
    return false;
  }
  const FieldMap& map = fields.maps[0];
  // SolenoidField takes positions rounded to T, which would blur a thin lens far from the origin.
  const std::vector<double>& heights = map.grid.axes[2];
  const bool is_near =
      std::abs(map.offset.z) + std::abs(heights.front()) < 30 * (heights.back() - heights.front());
  const bool fills_a_stencil = !map.is_cubic || std::min(map.grid.axes[0].size(), heights.size()) >= 4;
  return is_near && map.is_cylindrical && fills_a_stencil && map.frequency == 0 &&
         map.rotation == Tensor::identity() && map.grid.is_even(0) && map.grid.is_even(2) &&
         map.grid.axes[0].size() % 2 == 1 && !map.grid.has_gaps();
}

/// The map's centre, which as an origin gives its coordinates the most precision.
Point middle_of(const FieldMap& map) {
  Point middle{};
  for (int axis = map.is_cylindrical ? 2 : 0; axis < 3; ++axis) {
    middle[axis] = (map.grid.axes[axis].front() + map.grid.axes[axis].back()) / 2;
  }
  return middle;
}

/// Whether the formulas are not polynomials, and so may have features between samples.
bool may_hide_something(const std::vector<Instruction>& program) {
  return std::ranges::any_of(program, [](const Instruction& each) {
    const Operation operation = each.operation;
    return operation > Operation::negate && (operation < Operation::add || operation > Operation::multiply);
  });
}

/// Each node's step limit: the least, over all cells, of half the distance to it plus a few of its widths.
template <class T>
std::vector<T> reaches_along(const std::vector<double>& nodes) {
  std::vector<T> reaches(nodes.size(), endless<T>);
  const auto pass_on = [&](std::size_t from, std::size_t to) {
    const auto width = static_cast<T>(std::abs(nodes[to] - nodes[from]));
    reaches[to] = std::min({reaches[to], cells_a_step * width, reaches[from] + width / 2});
  };
  for (std::size_t i = 1; i < nodes.size(); ++i) pass_on(i - 1, i);
  for (std::size_t i = nodes.size() - 1; i > 0; --i) pass_on(i, i - 1);
  return reaches;
}

/// The map's seams, relative to `origin` in the map's own frame.
template <class T>
MapSeams<T> seams_of(const FieldMap& map, const Point& origin, device::DeviceTables& tables) {
  MapSeams<T> seams{{}, map.is_cylindrical};
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& nodes = map.grid.axes[axis];
    if (nodes.size() == 1) continue;
    const double first = map.is_cylindrical && axis == 0 ? 0 : nodes.front();
    std::vector<T> levels{static_cast<T>(first - origin[axis])};
    for (const double crease : map.grid.creases(axis)) {
      if (crease > first) levels.push_back(static_cast<T>(crease - origin[axis]));
    }
    levels.push_back(static_cast<T>(nodes.back() - origin[axis]));
    seams.axes[axis] = {tables.keep(levels).data(), static_cast<int>(levels.size())};
  }
  return seams;
}

template <class T>
PlacedMap<T> place(const FieldMap& map, device::DeviceTables& tables) {
  const Point middle = middle_of(map);
  MapGrid centred{map.grid.axes, {}};
  for (int i = 0; i < 3; ++i) {
    for (double& node : centred.axes[i]) node -= middle[i];
  }
  const auto axis = [&](int i) {
    return centred.axis_view(
        i, tables.keep(std::vector<T>(centred.axes[i].begin(), centred.axes[i].end())).data());
  };
  const auto reaches = [&](int i) { return tables.keep(reaches_along<T>(map.grid.axes[i])).data(); };
  std::vector<MapNode<T>> nodes;
  nodes.reserve(map.grid.values.size());
  for (const Vec3<double>& value : map.grid.values) nodes.push_back({convert<T>(value)});
  return {{{axis(0), axis(1), axis(2)}, map.is_cubic, tables.keep(nodes).data()},
          map.is_electric,
          map.is_cylindrical,
          map.offset + map.rotation * middle,
          convert<T>(map.rotation),
          two_pi * map.frequency / si::c0,
          map.phase,
          {reaches(0), reaches(1), reaches(2)},
          seams_of<T>(map, middle, tables)};
}

/// The Lagrange polynomials of the stencil that serves one cell of an even axis, in that cell's coordinate.
template <int degree>
struct CellStencil {
  std::size_t first;
  double coefficients[degree + 1][degree + 1] = {};  ///< by the node, and then by the power

  CellStencil(std::size_t cell, std::size_t nodes)
      : first(std::min(cell - std::min<std::size_t>(cell, degree / 2), nodes - degree - 1)) {
    for (int node = 0; node <= degree; ++node) {
      double* const own = coefficients[node];
      own[0] = 1;
      for (int other = 0; other <= degree; ++other) {
        const double root = static_cast<double>(first + other) - static_cast<double>(cell);
        for (int power = degree; power >= 0 && other != node; --power) {
          own[power] = ((power > 0 ? own[power - 1] : 0) - root * own[power]) / (node - other);
        }
      }
    }
  }
};

/// The coefficient of r^`i` z^`k` in a cell.
template <int degree>
Point term_of(const MapGrid& grid, const CellStencil<degree>& r, const CellStencil<degree>& z, int i, int k) {
  Point sum{};
  for (int a = 0; a <= degree; ++a) {
    for (int b = 0; b <= degree; ++b) {
      sum = sum + r.coefficients[a][i] * z.coefficients[b][k] *
                      grid.values[(r.first + a) * grid.axes[2].size() + z.first + b];
    }
  }
  return sum;
}

/// The distance from each of the last `cells` cells of an axis to the nearest crease or end.
template <class T>
std::vector<T> clearances_along(const MapGrid& grid, int axis, std::size_t cells) {
  const std::vector<double>& nodes = grid.axes[axis];
  std::vector<double> seams = grid.creases(axis);
  std::erase_if(seams, [&](double level) { return axis == 0 && level <= 0; });
  seams.insert(seams.end(), {nodes.front(), nodes.back()});
  std::vector<T> clearances;
  for (std::size_t cell = nodes.size() - 1 - cells; cell + 1 < nodes.size(); ++cell) {
    double least = Bounds::infinity;
    for (const double level : seams) {
      least = std::min(least, std::max(nodes[cell] - level, level - nodes[cell + 1]));
    }
    clearances.push_back(static_cast<T>(0.99 * least));
  }
  return clearances;
}

template <class T, int degree>
PolynomialSolenoidField<T, degree> as_solenoid(const FieldMap& map, device::DeviceTables& tables) {
  using Field = PolynomialSolenoidField<T, degree>;
  const MapGrid& grid = map.grid;
  const std::size_t radii = grid.axes[0].size(), heights = grid.axes[2].size();
  std::vector<typename Field::Cell> cells(radii / 2 * (heights - 1) + 1);
  std::vector<typename Field::Polynomial> twists(cells.size());
  for (std::size_t cell = 0; cell + 1 < cells.size(); ++cell) {
    const CellStencil<degree> r(radii / 2 + cell / (heights - 1), radii), z(cell % (heights - 1), heights);
    for (int k = 0; k <= degree; ++k) {
      for (int i = 0; i <= degree; ++i) {
        const Vec3<T> term = convert<T>(term_of(grid, r, z, i, k));
        cells[cell].radial.coefficients[k][i] = term.x;
        twists[cell].coefficients[k][i] = term.y;
        cells[cell].axial.coefficients[k][i] = term.z;
      }
    }
  }
  const bool has_twist = std::ranges::any_of(grid.values, [](const Point& value) { return value.y != 0; });
  const Point corner{0, 0, grid.axes[2].front()};
  const auto axis = [&](int index, std::size_t count, double offset) {
    const double first = index == 0 ? 0 : grid.axes[index].front(), last = grid.axes[index].back();
    const auto per_length = static_cast<double>(count) / (last - first);
    const double slack = 4 * std::numeric_limits<T>::epsilon() *
                         (std::abs(first) + std::abs(last) + std::abs(offset)) * per_length;
    return typename Field::Axis{static_cast<T>(per_length), static_cast<T>(-slack),
                                static_cast<T>(static_cast<double>(count) + slack), static_cast<int>(count),
                                tables.keep(clearances_along<T>(grid, index, count)).data()};
  };
  return {axis(0, radii / 2, 0),
          axis(2, heights - 1, map.offset.z),
          convert<T>(map.offset + corner),
          static_cast<T>(cells_a_step *
                         std::min(grid.axes[0][1] - grid.axes[0][0], grid.axes[2][1] - grid.axes[2][0])),
          tables.keep(cells).data(),
          has_twist ? tables.keep(twists).data() : nullptr,
          tables.keep(std::vector{seams_of<T>(map, corner, tables)}).data()};
}

template <class T>
ModeField<T> place(const SavedMode& mode, device::DeviceTables& tables) {
  std::vector<ModeCell<T>> cells;
  cells.reserve(mode.cells.size());
  for (const ModeCell<double>& cell : mode.cells) {
    cells.push_back({convert<T>(cell.origin), convert<T>(cell.gradients), cell.curved});
  }
  return {mode.offset,
          tables.keep(mode.tree),
          tables.keep(cells).data(),
          tables.keep(converted<T>(mode.shapes)).data(),
          tables.keep(converted<T>(mode.series)).data(),
          mode.order,
          static_cast<int>(mode.series.size() / cells.size()),
          static_cast<int>(cells.size()),
          two_pi * mode.frequency / si::c0,
          static_cast<T>(mode.cell_size),
          tables.keep(mode.mirrors),
          tables.keep(mode.cuts),
          mode.surroundings,
          tables.keep(mode.walls),
          mode.offset + 0.5 * (mode.bounds.min + mode.bounds.max)};
}

template <class T>
DeviceFields::View view_of(const AppliedFields& fields, bool may_be_a_solenoid,
                           const device::Buffer<double>& mode_counts, device::DeviceTables& tables) {
  const EB<T> uniform{convert<T>(fields.uniform.E), convert<T>(fields.uniform.B)};
  if (fields.maps.empty() && fields.formulas.empty() && fields.modes.empty()) return UniformField<T>{uniform};
  if (may_be_a_solenoid && fields.modes.empty() && is_plain_solenoid(fields)) {
    if (fields.maps[0].is_cubic) return as_solenoid<T, 3>(fields.maps[0], tables);
    return as_solenoid<T, 1>(fields.maps[0], tables);
  }
  std::vector<PlacedMap<T>> maps;
  maps.reserve(fields.maps.size());
  for (const FieldMap& map : fields.maps) maps.push_back(place<T>(map, tables));
  std::vector<ModeField<T>> modes;
  modes.reserve(fields.modes.size());
  for (const SavedMode& mode : fields.modes) modes.push_back(place<T>(mode, tables));
  const FormulaField formulas{tables.keep(fields.formulas).data(), static_cast<int>(fields.formulas.size()),
                              may_hide_something(fields.formulas)};
  const FieldSum<T> sum{uniform,
                        formulas,
                        tables.keep(maps).data(),
                        static_cast<int>(maps.size()),
                        tables.keep(modes).data(),
                        static_cast<int>(modes.size()),
                        mode_counts.data(),
                        fields.formulas_use_time};
  return GeneralField<T>{tables.keep(std::vector{sum}).data()};
}

}  // namespace

DeviceFields::DeviceFields(const AppliedFields& fields, bool in_double, device::Device& device,
                           bool may_be_a_solenoid)
    : device_(&device) {
  if (!fields.modes.empty()) {
    mode_counts_ = device::Buffer<double>::zeros(device, fields.modes.size() * ModeCount::entries);
  }
  view_ = (in_double ? view_of<double> : view_of<float>)(fields, may_be_a_solenoid, mode_counts_, tables_);
}

std::vector<EB<double>> sample(const AppliedFields& fields, const std::vector<Point>& points) {
  const std::unique_ptr<device::Device> host = device::open_cpu();
  const DeviceFields on_host(fields, true, *host);
  std::vector<EB<double>> values;
  std::visit(
      [&](auto field) {
        for (const Point& point : points) {
          const auto value = field(convert<typename decltype(field)::Real>(point), 0);
          if (std::isnan(value.E.x + value.B.x)) refuse_a_gap_at(fields, point, "a sample");
          values.push_back({convert<double>(value.E), convert<double>(value.B)});
        }
      },
      on_host.view());
  return values;
}

}  // namespace curlew::particles
