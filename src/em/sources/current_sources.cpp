// Current sources: the point dipole and the volume current.
#include <algorithm>
#include <limits>

#include "device/launch.hpp"
#include "dg/access/field_formulas.hpp"
#include "dg/space/model_symmetry.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"
#include "em/sources/excitations.hpp"
#include "em/sources/source_case.hpp"
#include "mesh/search/locate.hpp"
#include "mesh/topology/named_sets.hpp"
#include "physics/driven_current.hpp"

namespace curlew::em {
namespace {

struct Dipole {
  Point position;       ///< in metres
  Vec3<double> moment;  ///< the current times the length, in A m
  Origin origin;
};

struct VolumeCurrent {
  std::vector<GroupName> regions;  ///< empty for the whole mesh
  std::vector<Formula> density;    ///< three components, in A/m²
};

using NodalVectors = std::vector<Vec3<double>>;

/// A source's contribution to dE/dt on this rank's elements, in the solver's units.
struct Pattern {
  std::vector<int> elements;
  NodalVectors rates;  // element after element
  double largest = 0;

  /// The pattern restricted to `run`, a contiguous range of `elements`, which are in ascending order.
  Pattern part_on(const std::vector<int>& run) const {
    const auto nodes = std::ssize(rates) / std::ssize(elements);
    const auto first =
        rates.begin() + nodes * (std::ranges::lower_bound(elements, run.front()) - elements.begin());
    return {run, {first, first + nodes * std::ssize(run)}, largest};
  }

  /// `density` is the current density on the affine element, in A/m².
  void add(const dg::Discretisation& space, int index, NodalVectors density) {
    const mesh::PartElement& element = space.part.elements[index];
    const element::Shape shape = space.part.shape(element);
    const Tensor response = -space.scales.metres() * si::z0 * inverse(space.media.permittivity(element));
    if (shape.is_curved()) {
      NodalVectors at_points = space.element.to_quadrature() * density;
      for (std::size_t i = 0; i < at_points.size(); ++i) {
        at_points[i] =
            dg::PiolaMap{shape.deformation(space.element.quadrature().points[i])}.weight(response) *
            at_points[i];
      }
      density = space.element.from_quadrature() * at_points;
    } else {
      for (Vec3<double>& value : density) value = response * value;
    }
    double own_largest = 0;
    for (const Vec3<double>& rate : density) own_largest = std::max(own_largest, norm(rate));
    if (own_largest == 0) return;
    largest = std::max(largest, own_largest);
    elements.push_back(index);
    rates.insert(rates.end(), density.begin(), density.end());
  }
};

/// A dipole on mirror planes is shared among the copies of the mesh that meet there.
int copies_at(const Point& point, const dg::Discretisation& space) {
  std::vector<MirrorPlane> through = symmetry_of(space).mirrors;
  std::erase_if(through, [&](const MirrorPlane& mirror) {
    return std::abs(mirror.kept.height_of(point)) > 1e-9 * space.scales.metres();
  });
  // Two planes that meet at 180° / n make 2 n copies, and a third is at right angles to both.
  double angle = std::numbers::pi;
  for (std::size_t a = 0; a < through.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      angle = std::min(angle, std::acos(-dot(through[a].kept.normal, through[b].kept.normal)));
    }
  }
  return through.empty() ? 1 : static_cast<int>(std::lround(two_pi / angle)) * (through.size() == 3 ? 2 : 1);
}

/// A dipole on a face, edge or vertex belongs to the element that comes first in the mesh.
Pattern pattern_of(const Dipole& dipole, const dg::Discretisation& space) {
  Pattern pattern;
  const std::optional<mesh::PointInElement> point =
      mesh::locate(dipole.position, dipole.origin, space.part, space.ranks);
  const double share = 1.0 / copies_at(dipole.position, space);
  if (!point) return pattern;
  const mesh::PartElement& holder = space.part[point->element];
  const element::Shape shape = space.part.shape(holder);
  const dg::PiolaMap map = dg::PiolaMap{shape.deformation(point->weights)}.thickened(holder.factors);
  const Vec3<double> moment = inverse(map.gradient) * dipole.moment;
  NodalVectors density;
  for (const double delta : space.element.delta_at(point->weights)) {
    density.push_back(share * delta / volume_of(shape.corners()) * moment);
  }
  pattern.add(space, point->element.value(), std::move(density));
  return pattern;
}

Pattern pattern_of(const VolumeCurrent& current, const dg::Discretisation& space) {
  return space.ranks.make_together([&] {
    const std::vector<bool> is_driven =
        mesh::sets_named(current.regions, space.part.outline.regions, "region");
    Pattern pattern;
    for (int index = 0; index < space.part.size(); ++index) {
      const mesh::PartElement& element = space.part.elements[index];
      if (!current.regions.empty() && !is_driven[element.regions.value()]) continue;
      const element::Shape shape = space.part.shape(element);
      const double share = dg::round_off_share(shape.corners());
      NodalVectors density;
      for (const Barycentric& node : space.element.nodes()) {
        const Vec3<double> value = dg::evaluate(current.density, dg::formula_point_at(shape, node, share),
                                                std::numeric_limits<double>::max());
        density.push_back(
            dg::PiolaMap{shape.deformation(node)}.thickened(element.factors).density_on_affine(value));
      }
      pattern.add(space, index, std::move(density));
    }
    return pattern;
  });
}

template <class T>
class SourceTerm final : public dg::Term<T> {
 public:
  SourceTerm(const dg::Discretisation& space, const Pattern& pattern, signal::Waveform waveform, int column)
      : device_(space.device),
        column_(column),
        items_{static_cast<int>(pattern.elements.size()), space.element.node_count()},
        elements_(device_, space.tiling.slots(pattern.elements)),
        scale_(pattern.largest),
        waveform_(std::move(waveform)) {
    std::vector<Vec3<T>> values(items_.count());
    auto rate = pattern.rates.begin();
    for (int entry = 0; entry < items_.entries; ++entry) {
      for (int node = 0; node < items_.nodes; ++node) {
        values[items_.number(entry, node)] = convert<T>(1 / scale_ * *rate++);
      }
    }
    pattern_ = device::Buffer<Vec3<T>>(device_, values);
  }

  void add_rates(const dg::TermInput<T>& input, const kernels::RateSink<T>& rates) const override {
    const kernels::StepValue strength =
        input.varying([this](const kernels::StageTime& time) { return scale_ * time.of(waveform_); });
    if (strength.address == nullptr && strength.value == 0) return;
    for_each(device_, items_.count(),
             kernels::DrivenCurrent<T>{items_, elements_.data(), pattern_.data(), strength,
                                       rates.column(column_)});
  }

 private:
  device::Device& device_;
  int column_;
  kernels::NodeItems items_;
  device::Buffer<int> elements_;
  double scale_;  // factored out of the pattern, so that only scale × waveform must fit in T
  signal::Waveform waveform_;
  device::Buffer<Vec3<T>> pattern_;
};

void add_current(const Pattern& pattern, const SourceSettings& source, Excitations& excitations,
                 dg::Solver& solver, Log& log) {
  const dg::Discretisation& space = solver.space();
  const double largest = space.ranks.max(pattern.largest);
  space.ranks.together([&] {
    if (largest == 0) {
      throw InputError(
          source.origin,
          "this current is zero at every node, so it drives nothing. Check its formulas, which are in SI.");
    }
    for (const auto& [level, elements] : by_level(space.part, pattern.elements, std::identity{})) {
      add_term<SourceTerm>(solver, level, space, pattern.part_on(elements), source.waveform,
                           solver.column_index());
    }
  });
  ++excitations.current_count;
  excitations.driven_elements.insert(excitations.driven_elements.end(), pattern.elements.begin(),
                                     pattern.elements.end());
  const bool is_absorbed = std::ranges::any_of(pattern.elements, [&](int element) {
    return !space.media.material(space.part.elements[element].regions).is_physical();
  });
  if (space.ranks.max(is_absorbed ? 1 : 0) == 0) return;
  log.warn(source.origin.text +
           ": this current flows in the PML, where the fields are not physical. Keep it out.");
}

SourceSettings current_source(const config::Table& table, const auto& shape) {
  return {read_waveform(table), table.origin(),
          [shape](const SourceSettings& source, Excitations& excitations, dg::Solver& solver, Log& log) {
            add_current(pattern_of(shape, solver.space()), source, excitations, solver, log);
          }};
}

SourceSettings read_dipole(const config::Table& table, const EmSettings& /*em*/) {
  const double amplitude = table["amplitude"].quantity(quantity::current_moment);
  if (amplitude == 0) {
    table["amplitude"].fail("such a dipole drives nothing. Give it an amplitude, or leave it out.");
  }
  const Dipole dipole{table["position"].point(), amplitude * table["direction"].direction(),
                      table["position"].origin()};
  SourceSettings source = current_source(table, dipole);
  source.requirements.position = dipole.position;
  return source;
}

SourceSettings read_current(const config::Table& table, const EmSettings& /*em*/) {
  VolumeCurrent current{.density = table["density"].three_formulas(quantity::current_density)};
  if (const auto regions = table.find("regions")) current.regions = regions->group_names();
  for (const Formula& component : current.density) {
    if (!component.depends_on_time()) continue;
    throw InputError(component.origin(),
                     "the density is a formula in x, y and z. Put what depends on t in \"waveform\"; a sum "
                     "of sources makes a wave that travels.");
  }
  return current_source(table, current);
}

}  // namespace

SourceType dipole_source() {
  return {"dipole",
          "A current at a point: a Hertzian dipole.",
          {{"position", "3 lengths",
            "The dipole's position. On a face, it belongs to the element that comes first in the mesh."},
           {"direction", "3 numbers", "The current's direction, as a vector of any length."},
           {"amplitude", "current × length", "The peak current times the length, in A m.", "1"}},
          read_dipole};
}

SourceType volume_current_source() {
  return {"current",
          "A current density in a volume.",
          {{"density", "3 formulas", "The peak current density, in A/m², as formulas in `x`, `y` and `z`."},
           {"regions", "names or numbers", "The regions in which the current flows. By default, all."}},
          read_current};
}

}  // namespace curlew::em
