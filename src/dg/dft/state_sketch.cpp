#include "dg/dft/state_sketch.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/constants.hpp"
#include "device/launch.hpp"
#include "dg/dft/add_rows.hpp"
#include "dg/dft/random_projection.hpp"
#include "dg/time/system.hpp"

namespace curlew::dg {
namespace {

/// An array that holds energy, with a row for each of some elements.
struct EnergyArray {
  std::vector<checkpoint::RowLayout::Row> rows;
  std::vector<SketchedVariable> variables;
  std::int64_t node_stride;
  RelativeConstant Material::*constant = nullptr;  ///< a further weight, if any
};

/// A small mesh's elements are cut into several entries, so that the channels are independent of each other.
int entries_per_element(const Discretisation& space) {
  constexpr std::int64_t fewest = std::int64_t{4} * StateSketch::channels;
  return static_cast<int>(
      std::min<std::int64_t>(1 + fewest / space.part.outline.element_count, space.element.node_count()));
}

/// One thread adds up a slice, and another all the slices of a channel. This many balance their times.
int entries_per_slice(const Discretisation& space) {
  return std::clamp(space.part.size() / (100 * StateSketch::channels), 1, 8);
}

std::vector<SketchEntry> entries_of(const EnergyArray& array, int salt, const Discretisation& space) {
  std::vector<std::vector<SketchEntry>> by_channel(StateSketch::channels);
  for (const auto& [owner, start] : array.rows) {
    const mesh::PartElement& element = space.part[owner.element];
    const Material& material = space.media.material(element.regions);
    if (!material.is_physical()) continue;
    const double joules = si::eps0 / 2 * (array.constant != nullptr ? (material.*array.constant).mean() : 1) *
                          volume_of(element.corners) / space.element.node_count();
    for (int node = 0; node < entries_per_element(space); ++node) {
      const std::uint64_t bits = hashed(hashed(hashed(element.number.value()) + salt) + node);
      by_channel[bits % StateSketch::channels].push_back(
          {start, static_cast<std::uint32_t>(bits >> 32), node, std::sqrt(joules)});
    }
  }

  const auto longest = std::ranges::max_element(by_channel, {}, &std::vector<SketchEntry>::size);
  const std::size_t rows = padded_to(entries_per_slice(space), static_cast<int>(longest->size()));
  std::vector<SketchEntry> entries(rows * StateSketch::channels);
  for (std::size_t channel = 0; channel < by_channel.size(); ++channel) {
    for (std::size_t i = 0; i < by_channel[channel].size(); ++i) {
      entries[i * StateSketch::channels + channel] = by_channel[channel][i];
    }
  }
  return entries;
}

EnergyArray array_of_field(const kernels::FieldLayout& layout, bool is_h, const Discretisation& space) {
  EnergyArray array{{}, {}, layout.node_stride, is_h ? &Material::permeability : &Material::permittivity};
  for (const mesh::LocalFace& owner : checkpoint::all_elements_of(space.part)) {
    array.rows.push_back({owner, layout.offset(space.tiling.slot(owner.element), 0)});
  }
  for (int axis = 0; axis < 3; ++axis) {
    array.variables.push_back({(is_h ? layout.e_to_h : 0) + axis * layout.axis_stride, 1});
  }
  return array;
}

EnergyArray array_of_term(const checkpoint::RowLayout& layout, const std::vector<double>& weights) {
  EnergyArray array{layout.rows, {}, layout.axes.back().stride};
  for (std::int64_t number = 0; const double weight : weights) {
    array.variables.push_back({number++ * layout.axes.front().stride, std::sqrt(weight)});
  }
  return array;
}

}  // namespace

StateSketch::StateSketch(const Solver& solver) : device_(&solver.space().device), tables_(*device_) {
  const Discretisation& space = solver.space();
  solver.visit([&]<class T>(const System<T>& system) {
    // A step may move the arrays, so each sample asks for them anew.
    const auto add = [&](const EnergyArray& array, int salt, const std::function<const T*()>& values) {
      const std::span<const SketchEntry> entries = tables_.keep(entries_of(array, salt, space));
      const ProjectEntries<T> unbound{.entries = entries.data(),
                                      .channels = channels,
                                      .entries_per_slice = entries_per_slice(space),
                                      .variables = tables_.keep(array.variables).data(),
                                      .variable_count = static_cast<int>(array.variables.size()),
                                      .nodes = space.element.node_count(),
                                      .node_step = entries_per_element(space),
                                      .node_stride = array.node_stride};
      const std::int64_t items = std::ssize(entries) / unbound.entries_per_slice;
      // NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes there
      parts_.push_back({items / channels, [=, device = device_](double* sums) {
                          ProjectEntries<T> project = unbound;
                          project.values = values();
                          project.sums = sums;
                          for_each(*device, items, project);
                        }});
    };

    for (const int is_h : {0, 1}) {
      add(array_of_field(system.fields().layout, is_h == 1, space), is_h,
          [&system] { return system.fields().values; });
    }
    for (int level = 0; level < system.op.level_count(); ++level) {
      for (int i = 0; i < system.op.terms(level).size(); ++i) {
        const Term<T>& term = system.op.terms(level)[i];
        if (!term.stores_energy()) continue;
        add(array_of_term(term.state_table().layout, term.energy_weights()), 2,
            [&system, level, i] { return system.auxiliary(level, i).data(); });
      }
    }
  });

  std::int64_t rows = 0;
  for (const Part& part : parts_) rows += part.rows;
  partial_sums_ = device::Buffer<double>(*device_, rows * channels);
}

void StateSketch::sample(double* row) const {  // NOLINT(readability-non-const-parameter)
  std::int64_t rows = 0;
  for (const Part& part : parts_) {
    part.project(partial_sums_.data() + rows * channels);
    rows += part.rows;
  }
  for_each(*device_, channels, AddRows{partial_sums_.data(), static_cast<int>(rows), channels, row});
}

}  // namespace curlew::dg
