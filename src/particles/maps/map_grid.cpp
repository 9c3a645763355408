#include "particles/maps/map_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/text.hpp"

namespace curlew::particles {
namespace {

/// The largest rounding error expected in a coordinate, as a fraction of the grid step.
constexpr double rounding = 2e-3;

[[noreturn]] void refuse(const MapTable& table, std::int64_t row, const std::string& problem) {
  throw InputError(Origin{fmt::format("{}:{}", table.file, table.lines[row])}, problem);
}

std::vector<double> distinct_values(const MapTable& table, int column) {
  std::vector<double> values(table.rows());
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    values[row] = table.at(row, column);
    if (std::isnan(values[row])) refuse(table, row, "a coordinate is NaN. Mend the row, or remove it.");
  }
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

double widest_gap(const std::vector<double>& values) {
  double widest = 0;
  for (std::size_t i = 1; i < values.size(); ++i) widest = std::max(widest, values[i] - values[i - 1]);
  return widest;
}

/// Merges values that differ only by their rounding, or by `noise`.
std::vector<double> merged(const std::vector<double>& values, double noise) {
  const double least_gap = std::max(rounding * widest_gap(values), noise);
  const auto gap_before = [&](std::size_t i) {
    return i > 0 && i < values.size() ? values[i] - values[i - 1] : Bounds::infinity;
  };
  std::vector<double> nodes;
  for (std::size_t first = 0, end = 1; first < values.size(); first = end++) {
    // A group is one node if it is narrow compared with the gaps around it. Otherwise it is a fine region.
    for (std::size_t last = first + 1; gap_before(last) <= least_gap; ++last) {
      const double room = std::min(gap_before(first), gap_before(last + 1));
      if (values[last] - values[first] <= std::max(noise, 2 * rounding * room)) end = last + 1;
    }
    nodes.push_back(values[(first + end) / 2]);
  }
  return nodes;
}

/// Makes the nodes exactly uniform, if they are so within rounding.
std::vector<double> evened(const std::vector<double>& nodes) {
  std::vector<double> even(nodes.size());
  const double step = (nodes.back() - nodes.front()) / std::max(1.0, static_cast<double>(nodes.size()) - 1);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    even[i] = i + 1 == nodes.size() ? nodes.back() : nodes.front() + step * static_cast<double>(i);
    if (std::abs(even[i] - nodes[i]) > rounding * step) return nodes;
  }
  return even;
}

std::int64_t nearest(const std::vector<double>& nodes, double x) {
  const auto above = std::lower_bound(nodes.begin(), nodes.end() - 1, x);
  return above - nodes.begin() - (above != nodes.begin() && x - above[-1] < *above - x ? 1 : 0);
}

std::size_t stride_along(const MapGrid& grid, int axis) {
  return axis == 0 ? grid.axes[1].size() * grid.axes[2].size() : axis == 1 ? grid.axes[2].size() : 1;
}

/// One layer of nodes of an unfolded map.
struct Layer {
  double place;
  std::size_t source;
  double sign;  // the factor for components that the mirror flips
};

std::vector<Layer> with_images(const std::vector<double>& nodes, double mirror, double slack) {
  std::vector<Layer> layers;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const bool is_on_it = std::abs(nodes[i] - mirror) <= slack;
    layers.push_back({is_on_it ? mirror : nodes[i], i, is_on_it ? 0.0 : 1.0});
    if (!is_on_it) layers.push_back({2 * mirror - nodes[i], i, -1});
  }
  std::ranges::sort(layers, {}, &Layer::place);
  return layers;
}

std::optional<Vec3<double>> vector_in(const MapTable& table, std::int64_t row,
                                      const ThreeColumns& components) {
  Vec3<double> value{};
  for (int i = 0; i < 3; ++i) {
    value[i] = components[i] < 0 ? 0 : table.at(row, components[i]) * table.columns[components[i]].factor;
  }
  return std::isnan(value.x + value.y + value.z) ? std::nullopt : std::optional(value);
}

/// Whether a layer's kinks far exceed those of the layers around it, as at the edge of a weak magnet that
/// lies in a smooth field.
bool stands_out(std::span<const double> kinks, std::size_t layer) {
  constexpr std::size_t reach = 5;
  constexpr double times_the_median = 10;
  std::vector around(kinks.begin() + static_cast<std::ptrdiff_t>(layer - std::min(layer, reach)),
                     kinks.begin() + static_cast<std::ptrdiff_t>(std::min(layer + reach + 1, kinks.size())));
  std::ranges::sort(around);
  return kinks[layer] > times_the_median * around[around.size() / 2];
}

}  // namespace

bool MapGrid::is_even(int axis) const {
  const std::vector<double>& nodes = axes[axis];
  constexpr double round_off = 1e-9;
  return widest_gap(nodes) * (static_cast<double>(nodes.size()) - 1) <=
         (1 + round_off) * (nodes.back() - nodes.front());
}

bool MapGrid::has_gaps() const {
  return std::ranges::any_of(values, [](const Vec3<double>& value) { return std::isnan(value.x); });
}

std::vector<double> MapGrid::creases(int axis) const {
  double peak = 0;
  for (const Vec3<double>& value : values) peak = std::fmax(peak, norm(value));
  const std::vector<double>& nodes = axes[axis];
  const std::size_t run = stride_along(*this, axis);
  // Along a coarse axis there are so few kinks that steps can stop at all of them.
  constexpr std::size_t coarse = 17;
  const bool is_coarse = nodes.size() <= coarse;
  const double least_kink = (is_coarse ? 1e-9 : 0.1) * peak;
  std::vector<double> mean_kinks(nodes.size());
  std::vector<bool> is_crease(nodes.size());
  for (std::size_t layer = 1; layer + 1 < nodes.size(); ++layer) {
    const double before = nodes[layer] - nodes[layer - 1], after = nodes[layer + 1] - nodes[layer];
    std::size_t sharp = 0, changing = 0;
    for (std::size_t block = layer * run; block < values.size(); block += run * nodes.size()) {
      for (std::size_t i = block; i < block + run; ++i) {
        const Vec3<double> first = values[i] - values[i - run], second = values[i + run] - values[i];
        const Vec3<double> kink = 1 / after * second - 1 / before * first;
        changing += norm(first) + norm(second) > least_kink / 1000 ? 1 : 0;
        const double size = std::fmax(norm(kink) * std::max(before, after), 0);  // a missing node has none
        sharp += size > least_kink ? 1 : 0;
        mean_kinks[layer] += size * static_cast<double>(nodes.size()) / static_cast<double>(values.size());
      }
    }
    // An iron yoke has scattered sharp kinks in most layers, and stopping at them all would be slow.
    const bool is_an_edge = 2 * sharp * nodes.size() >= values.size() || 4 * sharp >= 3 * changing;
    is_crease[layer] = sharp > 0 && (is_coarse || is_an_edge);
  }

  const double rounding_of_values = 3e-4 * peak;
  std::vector<double> levels;
  for (std::size_t layer = 0; layer < nodes.size(); ++layer) {
    if (is_crease[layer] || (mean_kinks[layer] > rounding_of_values && stands_out(mean_kinks, layer))) {
      levels.push_back(nodes[layer]);
    }
  }
  return levels;
}

void MapGrid::unfold(int axis, double position, const std::array<bool, 3>& flips, const Origin& origin) {
  const std::vector<double>& old_nodes = axes[axis];
  const std::size_t edge =
      position > old_nodes.front() + (old_nodes.back() - old_nodes.front()) / 2 ? old_nodes.size() - 1 : 1;
  const double slack = old_nodes.size() < 2 ? 0 : rounding * (old_nodes[edge] - old_nodes[edge - 1]);
  if (old_nodes.size() < 2 || (position > old_nodes.front() + slack && position < old_nodes.back() - slack)) {
    throw InputError(
        origin, fmt::format("the map must lie on one side of its mirror across {}, and vary along that axis.",
                            "xyz"[axis]));
  }
  const std::vector<Layer> layers = with_images(old_nodes, position, slack);
  const std::size_t run = stride_along(*this, axis);
  std::vector<Vec3<double>> unfolded;
  for (std::size_t block = 0; block < values.size(); block += run * old_nodes.size()) {
    for (const Layer& layer : layers) {
      const Tensor signs =
          Tensor::diagonal(flips[0] ? layer.sign : 1, flips[1] ? layer.sign : 1, flips[2] ? layer.sign : 1);
      for (std::size_t i = 0; i < run; ++i) {
        unfolded.push_back(signs * values[block + layer.source * run + i]);
      }
    }
  }
  values = std::move(unfolded);
  axes[axis].clear();
  for (const Layer& layer : layers) axes[axis].push_back(layer.place);
}

RowPlaces::RowPlaces(const MapTable& table, const ThreeColumns& coordinates)
    : table_(&table), nodes_(table.rows()) {
  double widest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int column = coordinates[axis];
    axes_[axis] = column < 0           ? std::vector{0.0}
                  : table.axes.empty() ? distinct_values(table, column)
                                       : table.axes.at(column);
    widest = std::max(widest, widest_gap(axes_[axis]));
  }
  double count = 1;
  for (std::vector<double>& nodes : axes_) {
    // The floor for a coordinate that is constant apart from noise, and so has no step to compare with.
    constexpr double noise = 1e-6;
    nodes = evened(merged(nodes, noise * widest));
    count *= static_cast<double>(nodes.size());
  }
  // A file that states its grid may leave out the nodes without a field.
  const auto rows = static_cast<double>(table.rows());
  if (count > (table.axes.empty() ? 20 * rows : 1e6 + 1000 * rows)) {
    throw InputError(
        Origin{table.file},
        fmt::format("its {} lie on no grid: their coordinates would make one of {} × {} × {} nodes. Export "
                    "the field on a grid, and check the columns.",
                    counted(table.rows(), "row", "rows"), axes_[0].size(), axes_[1].size(), axes_[2].size()));
  }
  node_count_ = static_cast<std::int64_t>(count);

  for (int axis = 0; axis < 3; ++axis) {
    const double slack = 0.1 * widest_gap(axes_[axis]);
    for (std::int64_t row = 0; coordinates[axis] >= 0 && row < table.rows(); ++row) {
      const double x = table.at(row, coordinates[axis]);
      const std::int64_t index = nearest(axes_[axis], x);
      if (!table.axes.empty() && !(std::abs(x - axes_[axis][index]) <= slack)) {
        refuse(table, row, "this point is no node of the grid that the file states. Mend one of the two.");
      }
      nodes_[row] = nodes_[row] * std::ssize(axes_[axis]) + index;
    }
  }
}

MapGrid RowPlaces::grid_of(const ThreeColumns& components) const {
  constexpr Vec3<double> unknown{NAN, NAN, NAN};
  MapGrid grid{axes_, std::vector(node_count_, table_->axes.empty() ? unknown : Vec3<double>{})};
  std::vector<std::int64_t> sources(node_count_, -1);
  for (std::int64_t row = 0; row < table_->rows(); ++row) {
    const std::optional<Vec3<double>> value = vector_in(*table_, row, components);
    const std::int64_t node = nodes_[row];
    if (!value && sources[node] < 0) grid.values[node] = unknown;
    if (!value) continue;
    constexpr double same = 1e-6;
    if (sources[node] >= 0 && norm(*value - grid.values[node]) > same * norm(*value)) {
      refuse(*table_, row,
             fmt::format(
                 "line {} gives another field at the same node. Keep one of the two, or check the columns.",
                 table_->lines[sources[node]]));
    }
    sources[node] = row;
    grid.values[node] = *value;
  }
  return grid;
}

std::int64_t RowPlaces::missing_nodes(const std::vector<ThreeColumns>& components) const {
  std::vector<bool> is_there(node_count_);
  for (std::int64_t row = 0; row < table_->rows(); ++row) {
    const auto is_given = [&](const ThreeColumns& each) { return vector_in(*table_, row, each).has_value(); };
    if (std::ranges::all_of(components, is_given)) is_there[nodes_[row]] = true;
  }
  return std::count(is_there.begin(), is_there.end(), false);
}

}  // namespace curlew::particles
