#include "maxwell/initial_fields.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <limits>

#include "core/text.hpp"
#include "device/launch.hpp"
#include "maxwell/pipeline.hpp"
#include "physics/field_operations.hpp"

namespace curlew {
namespace {

/// The share of the way to the centre that takes a node clear of the round-off in its element's faces.
double inward_share(const Corners& corners) {
  constexpr double clearance = 32 * std::numeric_limits<double>::epsilon();
  const double farthest = std::max({norm(corners[0]), norm(corners[1]), norm(corners[2]), norm(corners[3])});
  return clearance * farthest / inradius_of(corners);
}

/// Evaluates the elements from `first` on into `chunk`. Of several errors, the first element's is thrown.
template <class T>
void evaluate(const Discretisation& space, std::vector<FieldFunction>& functions, int first, int count,
              FieldView<T> chunk) {
  std::vector<std::exception_ptr> faults(functions.size());
#pragma omp parallel for schedule(static)
  for (int i = 0; i < count; ++i) {
    const int thread = omp_get_thread_num();
    if (faults[thread]) continue;
    try {
      const Corners& corners = space.part.elements[first + i].corners;
      const Point centre = centroid_of(corners);
      const double share = inward_share(corners);
      for (int node = 0; node < chunk.layout.nodes; ++node) {
        const Point position = position_in(corners, space.element.nodes()[node]);
        const EH<double> fields = functions[thread](position, position + share * (centre - position));
        chunk.write(i, node, convert<T>(Scales::from_si(fields)));
      }
    } catch (...) {
      faults[thread] = std::current_exception();
    }
  }
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

template <class T>
void upload(const Discretisation& space, const Storage<T>& storage, const FieldFunction& function) {
  constexpr int chunk_tiles = 1024;  // so that the host never holds a whole copy
  const FieldLayout& layout = storage.fields.layout;
  std::vector<FieldFunction> functions(omp_get_max_threads(), function);
  std::vector<T> chunk;
  for (int tile = 0; tile < storage.tiles; tile += chunk_tiles) {
    chunk.assign(layout.tile_start(std::min(chunk_tiles, storage.tiles - tile)), 0);
    const int first = tile * tile_size;
    evaluate<T>(space, functions, first, std::min(chunk_tiles * tile_size, space.part.size() - first),
                {chunk.data(), layout});
    space.device.stream().copy(storage.fields.values + layout.tile_start(tile), chunk.data(),
                               chunk.size() * sizeof(T));
    space.device.stream().synchronize();
  }
}

Vec3<double> evaluate(std::vector<Formula>& components, const Point& position, const Point& just_inside,
                      double largest) {
  Vec3<double> field{};
  for (int axis = 0; axis < std::ssize(components); ++axis) {
    // A pole on a node would pass for a huge value just inside, so it is looked for on the node itself.
    field[axis] = components[axis](position, 0);
    if (!std::isinf(field[axis])) field[axis] = components[axis](just_inside, 0);
    if (std::abs(field[axis]) <= largest) continue;
    throw InputError(components[axis].origin(),
                     fmt::format("the formula gives {} at {} m, which {}",
                                 std::isnan(field[axis]) ? NAN : field[axis], format_point(position),
                                 std::isfinite(field[axis])
                                     ? "is too large for the solver's precision. Scale the fields down."
                                     : "is not finite. It must have a value everywhere in the mesh."));
  }
  return field;
}

}  // namespace

void set_fields(Solver& solver, const FieldFunction& function) {
  std::visit([&](const auto& storage) { upload(solver.space(), storage, function); },
             solver.pipeline().storage());
}

void set_fields(Solver& solver, const InitialFields& formulas) {
  const double largest = solver.space().scheme.precision == Precision::float32
                             ? std::numeric_limits<float>::max()
                             : std::numeric_limits<double>::max();
  set_fields(solver, [own = formulas, largest](const Point& node, const Point& just_inside) mutable {
    return EH<double>{evaluate(own.E, node, just_inside, largest),
                      evaluate(own.H, node, just_inside, largest * Scales::h_unit)};
  });
}

void set_noise(Solver& solver, const std::function<double(const PartElement&)>& amplitude) {
  const Discretisation& space = solver.space();
  std::visit(
      [&]<class T>(const Storage<T>& storage) {
        // The residual holds nothing between steps, so the table borrows its memory.
        using Element = typename FillWithNoise<T>::Element;
        std::vector<Element> elements;
        elements.reserve(space.part.elements.size());
        for (const PartElement& element : space.part.elements) {
          const double e = amplitude(element);
          const double h = e / space.media.material(element.regions).impedance();
          elements.push_back(
              {static_cast<std::uint64_t>(element.number.value()), static_cast<T>(e), static_cast<T>(h)});
        }
        void* const table = storage.residual.values;
        space.device.stream().copy(table, elements.data(), elements.size() * sizeof(Element));
        for_each(space.device, std::int64_t{space.part.size()} * space.element.node_count(),
                 FillWithNoise<T>{storage.fields, static_cast<const Element*>(table)});
        space.device.stream().fill(table, 0, elements.size() * sizeof(Element));
        space.device.stream().synchronize();
      },
      solver.pipeline().storage());
}

}  // namespace curlew
