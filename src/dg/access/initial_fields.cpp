#include "dg/access/initial_fields.hpp"

#include <omp.h>

#include <algorithm>
#include <limits>

#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"
#include "element/lattice.hpp"
#include "mesh/read/saved_fields.hpp"
#include "physics/field_operations.hpp"

namespace curlew::dg {
namespace {

/// The points of each element at which a field function is evaluated.
struct Sampling {
  std::vector<Barycentric> points;
  std::optional<Matrix> to_nodes;  // empty if the points are the nodes
  double least_inward_share = 0;
};

/// The points at which the interpolation error is measured. None is a node at any order.
constexpr std::array<Barycentric, 6> check_points{{{0.61, 0.13, 0.17, 0.09},
                                                   {0.09, 0.55, 0.08, 0.28},
                                                   {0.19, 0.07, 0.63, 0.11},
                                                   {0.12, 0.15, 0.14, 0.59},
                                                   {0.37, 0.41, 0.15, 0.07},
                                                   {0.16, 0.21, 0.34, 0.29}}};

void add(const InterpolationError& part, InterpolationError& sum) {
  sum.energy += part.energy;
  sum.missed_energy += part.missed_energy;
  if (part.worst_missed <= sum.worst_missed) return;
  sum.worst_missed = part.worst_missed;
  sum.worst_element = part.worst_element;
}

/// Also gets the site's place in the list of `field_sites`.
using SiteFunction = std::function<EH<double>(const FormulaPoint& site, std::size_t place)>;

SiteFunction by_position(FieldFunction function) {
  return [function = std::move(function)](const FormulaPoint& site, std::size_t /*place*/) {
    return function(site);
  };
}

/// Evaluates the slots from `first` on into `chunk`. If several elements fail, it throws the first's error.
template <class T>
void evaluate(const Discretisation& space, std::vector<SiteFunction>& functions, const Sampling& sampling,
              int first, int count, kernels::FieldView<T> chunk, std::vector<InterpolationError>& errors) {
  const Matrix to_checks = space.element.interpolation_to(check_points);
  std::vector<std::exception_ptr> faults(functions.size());
#pragma omp parallel for schedule(static)
  for (int i = 0; i < count; ++i) {
    const int thread = omp_get_thread_num();
    const mesh::PartElement* const element = space.tiling.element_in(first + i);
    if (faults[thread] || element == nullptr) continue;
    try {
      const element::Shape shape = space.part.shape(*element);
      const double share = std::max(sampling.least_inward_share, round_off_share(shape.corners()));
      const auto index = static_cast<int>(element - space.part.elements.data());
      std::size_t place = index * (sampling.points.size() + check_points.size());
      const auto stored_at = [&](const Barycentric& point) {
        return PiolaMap{shape.deformation(point)}.thickened(element->factors).to_stored() *
               Scales::from_si(functions[thread](formula_point_at(shape, point, share), place++));
      };
      std::vector<EH<double>> values;
      values.reserve(sampling.points.size());
      for (const Barycentric& point : sampling.points) values.push_back(stored_at(point));
      if (sampling.to_nodes) values = *sampling.to_nodes * values;
      for (int node = 0; node < chunk.layout.nodes; ++node) chunk.write(i, node, convert<T>(values[node]));

      const Material& medium = space.media.material(element->regions);
      const auto energy_of = [&](const EH<double>& q) {
        return volume_of(element->corners) *
               (medium.permittivity.mean() * dot(q.E, q.E) + medium.permeability.mean() * dot(q.H, q.H));
      };
      InterpolationError own{.worst_element = index};
      for (std::size_t point = 0; const EH<double>& interpolated : to_checks* values) {
        const EH<double> exact = stored_at(check_points[point++]);
        own.energy += energy_of(exact);
        own.worst_missed = own.missed_energy += energy_of(interpolated - exact);
      }
      add(own, errors[thread]);
    } catch (...) {
      faults[thread] = std::current_exception();
    }
  }
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

template <class T>
InterpolationError upload(const Discretisation& space, const System<T>& system, const SiteFunction& function,
                          const Sampling& sampling) {
  constexpr int chunk_tiles = 1024;  // so that the host never holds a whole copy
  const kernels::FieldLayout layout = system.op.layout().with_tile_stride(1);
  std::vector<SiteFunction> functions(omp_get_max_threads(), function);
  std::vector<InterpolationError> errors(functions.size());
  std::vector<T> chunk;
  for (int tile = 0; tile < system.op.tile_count(); tile += chunk_tiles) {
    const kernels::TileRange tiles{tile, std::min(tile + chunk_tiles, system.op.tile_count())};
    chunk.assign(layout.tile_start(tiles.size()), 0);
    const int first = tile * kernels::tile_size;
    evaluate<T>(space, functions, sampling, first,
                std::min(chunk_tiles * kernels::tile_size, space.tiling.slot_count() - first),
                {chunk.data(), layout}, errors);
    system.state.upload(system.column, tiles, chunk.data());
    space.device.stream().synchronize();
  }
  InterpolationError sum;
  for (const InterpolationError& part : errors) add(part, sum);
  return sum;
}

InterpolationError sample(Solver& solver, const SiteFunction& function, const Sampling& sampling) {
  return solver.visit([&](const auto& system) { return upload(solver.space(), system, function, sampling); });
}

InitialFieldsReport set_from(Solver& solver, const FieldFormulas& formulas) {
  const double largest = solver.space().scheme.precision == Precision::float32
                             ? std::numeric_limits<float>::max()
                             : std::numeric_limits<double>::max();
  const auto function = [&](const FormulaPoint& site) {
    return EH<double>{evaluate(formulas.E, site, largest),
                      evaluate(formulas.H, site, largest * Scales::h_unit)};
  };
  return {.error = solver.space().ranks.make_together(
              [&] { return sample(solver, by_position(function), {solver.space().element.nodes()}); })};
}

InitialFieldsReport set_from(Solver& solver, const mesh::SavedFrame& frame) {
  const Discretisation& space = solver.space();
  Bounds wanted;
  for (const mesh::PartElement& element : space.part.elements) {
    const Bounds own = space.part.shape(element).loose_bounds();
    wanted.include(own.min);
    wanted.include(own.max);
  }
  const mesh::SavedFields saved(frame, wanted, space.ranks);
  // Sample at the file's own points, so that the same mesh and order recover the saved fields, even on curved
  // elements.
  const std::vector<Barycentric>& points = element::Lattice::of_order(space.scheme.order).points();
  constexpr double clear_of_the_search = 1e-6;
  const InterpolationError error = space.ranks.make_together([&] {
    return sample(solver, by_position([&](const FormulaPoint& site) {
                    return saved.at(site.position, site.just_inside);
                  }),
                  {points, space.element.interpolation_from(points), clear_of_the_search});
  });
  return {saved.time(), saved.overshoot_so_far(), error};
}

}  // namespace

InterpolationError set_fields(Solver& solver, const FieldFunction& function) {
  return sample(solver, by_position(function), {solver.space().element.nodes()});
}

std::vector<Point> field_sites(const Discretisation& space) {
  std::vector<Point> sites;
  for (const mesh::PartElement& element : space.part.elements) {
    const element::Shape shape = space.part.shape(element);
    for (const Barycentric& node : space.element.nodes()) sites.push_back(shape.position(node));
    for (const Barycentric& point : check_points) sites.push_back(shape.position(point));
  }
  return sites;
}

InterpolationError set_fields_at_sites(Solver& solver, const std::vector<EH<double>>& values) {
  return sample(solver, [&](const FormulaPoint& /*site*/, std::size_t place) { return values.at(place); },
                {solver.space().element.nodes()});
}

InitialFieldsReport set_fields(Solver& solver, const InitialFields& initial) {
  return std::visit([&](const auto& source) { return set_from(solver, source); }, initial);
}

}  // namespace curlew::dg
