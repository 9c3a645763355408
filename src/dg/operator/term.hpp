#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "checkpoint/row_layout.hpp"
#include "core/immovable.hpp"
#include "dg/operator/graph_parameters.hpp"
#include "mesh/partition/mesh_part.hpp"
#include "physics/bulk_terms.hpp"
#include "physics/term_views.hpp"

namespace curlew::device {
class Summation;
}

namespace curlew::dg {

template <class T>
struct TermInput {
  kernels::StageTime time;  ///< in seconds
  int columns;
  kernels::FieldView<const T> fields;  ///< of the first column
  kernels::TermState<T> state;
  bool is_driven;  ///< false for the homogeneous operator, in which every source is off
  GraphParameters* parameters;
  const std::vector<kernels::TileRange>* window;  ///< the only tiles that advance, or null for all

  /// A source's function of the time, or `off` in the homogeneous operator. Whatever a kernel's arguments
  /// take from the time must come through here; see GraphParameters::add.
  kernels::StepValue varying(const auto& function, double off = 0) const {
    if (!is_driven) return {off};
    return parameters != nullptr ? parameters->add(time, function) : kernels::StepValue{function(time)};
  }

  /// The same for as many numbers as `room` holds, which `function` adds to a span of zeros. Returns where
  /// they are on the device, or null in the homogeneous operator.
  const double* varying(device::Device& device, const device::Buffer<double>& room,
                        const auto& function) const {
    if (!is_driven) return nullptr;
    const auto fill = [function](const kernels::StageTime& now, std::span<double> values) {
      std::ranges::fill(values, 0);
      function(now, values);
    };
    if (parameters != nullptr) {
      if (const double* address = parameters->add(time, static_cast<int>(room.size()), fill)) return address;
    }
    std::vector<double> values(room.size());
    fill(time, values);
    device.stream().copy(room.data(), values.data(), room.bytes());  // pageable memory is read at once
    return room.data();
  }

  /// Queues `function(item, column)` for every item below `items`, in all columns. It needs
  /// device/launch.hpp.
  template <class Function>
  void launch(device::Device& device, std::int64_t items, const Function& function) const {
    for_each(device, items * columns, kernels::InColumns<Function>{items, function});
  }

  /// Calls `visit(first, end)` for each run of the ascending slots that lies in the window.
  void for_each_run_in_window(std::span<const int> slots, const auto& visit) const {
    if (window == nullptr) return visit(0, static_cast<int>(slots.size()));
    const auto first_in = [&](int tile) {
      return static_cast<int>(std::ranges::lower_bound(slots, tile * kernels::tile_size) - slots.begin());
    };
    for (const kernels::TileRange& tiles : *window) visit(first_in(tiles.begin), first_in(tiles.end));
  }
};

/// A face whose outside fields, its ghost values, are set by a term.
struct GhostFace {
  mesh::LocalFace face;
  bool is_wall;  ///< whether the kernel is to see a perfect conductor there, with the ghost's E along it
};

/// The checkpoint layout of a term's state. Terms with like rows share a name, on all ranks and levels.
struct StateTable {
  std::string name;
  checkpoint::RowLayout layout;
};

template <class T>
struct Bulk {
  kernels::BulkTerm<T> term;
  std::span<const int> slots;  ///< of its entries, in ascending order
};

/// Physics beyond curl, flux and lift, on its own elements or faces, which are all of one time level. A stage
/// calls each hook once, with the same input, and the term advances its state in one of them. One term serves
/// all columns of a batch.
template <class T>
class Term : Immovable {
 public:
  virtual ~Term() = default;

  /// How many auxiliary variables it has in each column. Each FieldState holds them, and they start at zero.
  virtual std::int64_t state_size() const { return 0; }
  /// Every term with auxiliary variables must give their checkpoint layout.
  virtual StateTable state_table() const { return {}; }

  /// The spectral radius of the operator with this term, from that without, in the solver's units.
  virtual double radius_with(double bare_radius) const { return bare_radius; }

  /// If it models its elements' medium, a main kernel may apply it from this, and not call `add_rates`. No
  /// two such terms share an element.
  virtual std::optional<Bulk<T>> bulk() const { return {}; }

  /// Whether its state holds energy that counts with the fields'.
  virtual bool stores_energy() const { return false; }
  /// Queues the inner product of two columns' states, which is that energy if they are the same.
  virtual void energy_product(const T* /*a*/, const T* /*b*/, const device::Summation& /*summation*/,
                              double* /*joules*/) const {}
  /// The diagonal of that product, relative to E in vacuum. Its `state_table` must be [variable][node].
  virtual std::vector<double> energy_weights() const { return {}; }

  /// For a term that may hold nearly all of a mode's energy: the size of its variables at which they give the
  /// fields a norm of about 1, in the solver's units. It is empty for any other.
  virtual std::vector<double> noise_amplitudes() const { return {}; }

  /// In the order of its ghosts.
  virtual std::vector<GhostFace> ghost_faces() const { return {}; }

  /// Queues the fields beyond its faces, for the main kernel to read.
  virtual void set_ghosts(const TermInput<T>& /*input*/, const kernels::Ghosts<T>& /*ghosts*/) const {}
  /// Queues its share of the rates.
  virtual void add_rates(const TermInput<T>& /*input*/, const kernels::RateSink<T>& /*rates*/) const {}
};

}  // namespace curlew::dg
