#include "particles/device_fields.hpp"

#include "particles/shape_series.hpp"

namespace curlew {
namespace {

/// Six samples of a step then see every cell.

bool is_plain_solenoid(const AppliedFields& fields) {
  if (fields.maps.size() != 1 || !fields.formulas.empty() || fields.has_e || fields.uniform.B != Point{}) {
    return false;
  }
  const FieldMap& map = fields.maps[0];
  const auto is_meridional = [](const Vec3<double>& value) { return value.y == 0; };
  return map.is_cylindrical && !map.is_cubic && map.frequency == 0 && map.rotation == Tensor::identity() &&
         map.grid.is_even(0) && map.grid.is_even(2) && map.grid.axes[0].size() % 2 == 1 &&
         std::all_of(map.grid.values.begin(), map.grid.values.end(), is_meridional);
}

/// A step may go halfway to any cell, and a few of that cell's widths further.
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

}  // namespace

DeviceFields::DeviceFields(const AppliedFields& fields, bool in_double, Device& device,
                           bool may_be_a_solenoid)
    : device_(&device),
      view_(in_double ? build<double>(fields, may_be_a_solenoid) : build<float>(fields, may_be_a_solenoid)) {}

template <class T>
PlacedMap<T> DeviceFields::place(const FieldMap& map) {
  const auto axis = [&](int i) {
    return map.grid.axis_view(i, keep(std::vector<T>(map.grid.axes[i].begin(), map.grid.axes[i].end())));
  };
  std::vector<MapNode<T>> nodes;
  nodes.reserve(map.grid.values.size());
  for (const Vec3<double>& value : map.grid.values) nodes.push_back({convert<T>(value)});
  return {{{axis(0), axis(1), axis(2)}, map.is_cubic, keep(nodes)},
          map.is_electric,
          map.is_cylindrical,
          convert<T>(map.offset),
          convert<T>(map.rotation),
          two_pi * map.frequency / si::c0,
          map.phase,
          {keep(reaches_along<T>(map.grid.axes[0])), keep(reaches_along<T>(map.grid.axes[1])),
           keep(reaches_along<T>(map.grid.axes[2]))}};
}

template <class T>
SolenoidField<T> DeviceFields::as_solenoid(const FieldMap& map) {
  const MapGrid& grid = map.grid;
  const std::size_t heights = grid.axes[2].size();
  std::vector<typename SolenoidField<T>::Cell> cells;
  for (std::size_t i = grid.axes[0].size() / 2; i + 1 < grid.axes[0].size(); ++i) {
    for (std::size_t k = 0; k + 1 < heights; ++k) {
      const Vec3<double>* const inner = &grid.values[i * heights + k];
      const Vec3<double>* const outer = inner + heights;
      const std::array terms{inner[0], outer[0] - inner[0], inner[1] - inner[0],
                             outer[1] - outer[0] - inner[1] + inner[0]};
      auto& cell = cells.emplace_back();
      for (int term = 0; term < 4; ++term) {
        cell.radial[term] = static_cast<T>(terms[term].x);
        cell.axial[term] = static_cast<T>(terms[term].z);
      }
    }
  }
  cells.emplace_back();
  const auto axis = [](double first, double last, std::size_t count, double offset) {
    const auto per_length = static_cast<double>(count) / (last - first);
    const double slack = 4 * std::numeric_limits<T>::epsilon() *
                         (std::abs(first) + std::abs(last) + std::abs(offset)) * per_length;
    return typename SolenoidField<T>::Axis{static_cast<T>(per_length), static_cast<T>(-slack),
                                           static_cast<T>(static_cast<double>(count) + slack),
                                           static_cast<int>(count)};
  };
  return {axis(0, grid.axes[0].back(), grid.axes[0].size() / 2, 0),
          axis(grid.axes[2].front(), grid.axes[2].back(), heights - 1, map.offset.z),
          convert<T>(map.offset + Point{0, 0, grid.axes[2].front()}),
          static_cast<T>(cells_a_step *
                         std::min(grid.axes[0][1] - grid.axes[0][0], grid.axes[2][1] - grid.axes[2][0])),
          keep(cells)};
}

template <class T>
ModeField<T> DeviceFields::place(const SavedMode& mode) {
  std::vector<ModeCell<T>> cells;
  cells.reserve(mode.cells.size());
  for (const ModeCell<double>& cell : mode.cells) {
    cells.push_back({convert<T>(cell.origin), convert<T>(cell.gradients), cell.curved});
  }
  return {tables_.keep(mode.tree),
          keep(cells),
          keep(converted<T>(mode.shapes)),
          keep(converted<T>(mode.series)),
          mode.order,
          static_cast<int>(mode.series.size() / cells.size()),
          static_cast<int>(cells.size()),
          two_pi * mode.frequency / si::c0,
          static_cast<T>(mode.cell_size)};
}

template <class T>
DeviceFields::View DeviceFields::build(const AppliedFields& fields, bool may_be_a_solenoid) {
  const EB<T> uniform{convert<T>(fields.uniform.E), convert<T>(fields.uniform.B)};
  if (fields.maps.empty() && fields.formulas.empty() && fields.modes.empty()) return UniformField<T>{uniform};
  if (may_be_a_solenoid && fields.modes.empty() && is_plain_solenoid(fields)) {
    return as_solenoid<T>(fields.maps[0]);
  }
  std::vector<PlacedMap<T>> maps;
  maps.reserve(fields.maps.size());
  for (const FieldMap& map : fields.maps) maps.push_back(place<T>(map));
  std::vector<ModeField<T>> modes;
  modes.reserve(fields.modes.size());
  for (const SavedMode& mode : fields.modes) modes.push_back(place<T>(mode));
  return GeneralField<T>{keep(std::vector{
      FieldSum<T>{uniform, keep(fields.formulas), static_cast<int>(fields.formulas.size()), keep(maps),
                  static_cast<int>(maps.size()), keep(modes), static_cast<int>(modes.size())}})};
}

std::vector<EB<double>> sample(const AppliedFields& fields, const std::vector<Point>& points) {
  const std::unique_ptr<Device> host = open_cpu();
  const DeviceFields on_host(fields, true, *host);
  std::vector<EB<double>> values;
  std::visit(
      [&](auto field) {
        for (const Point& point : points) {
          const auto value = field(convert<typename decltype(field)::Real>(point), 0);
          values.push_back({convert<double>(value.E), convert<double>(value.B)});
        }
      },
      on_host.view());
  return values;
}

}  // namespace curlew
