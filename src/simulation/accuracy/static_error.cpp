#include "simulation/accuracy/static_error.hpp"

#include <fmt/format.h>

#include "dg/edges/wedge.hpp"
#include "element/reference_face.hpp"
#include "particles/sources/surface_points.hpp"

namespace curlew::simulation {
namespace {

using Indicators = std::vector<ErrorIndicator>;

/// Media beside electrodes have no poles.
constexpr double any_hertz = 1;

/// The errors of one field. The constants are fitted to cases with known answers; see the manual.
class StaticField {
 public:
  StaticField(const em::Poisson::Fields& fields, const dg::Discretisation& space,
              const std::vector<double>& displacements, const std::vector<bool>& is_singular)
      : fields_(fields),
        space_(space),
        displacements_(displacements),
        is_singular_(is_singular),
        energies_(dg::ModalContent::of(fields, any_hertz, space)) {
    for (int index = 0; index < space.part.size(); ++index) {
      energy_ += energies_[index].all;
      volume_ += volume_of(space.part.elements[index].corners);
    }
    energy_ = space.ranks.sum(energy_);
    volume_ = space.ranks.sum(volume_);
  }

  bool is_zero() const { return !(energy_ > 0); }

  Indicators in_the_capacitance() const {
    Indicators all(space_.part.size());
    for (int index = 0; index < space_.part.size(); ++index) {
      const auto [top, whole] = energies_[index];
      // The edge correction misses by a share of what it changes.
      const double change = 1 - 1 / space_.part.elements[index].factors.without_thickening().speed_up();
      const double scheme =
          4 *
          (is_singular_[index] ? 0.15 * top + 0.36 * whole * change / (1 + 18 * change) : missing(index)) /
          energy_;
      all[index] = {scheme, 4 * displacements_[index] * whole / energy_, decay(index) * scheme};
    }
    return all;
  }

  /// What a sharp edge does to the field further away is of the size of its error in the capacitance.
  Indicators in_the_volume() const {
    Indicators all = in_the_capacitance();
    double square = 0;
    for (int index = 0; index < space_.part.size(); ++index) {
      square += is_singular_[index] ? 0 : missing(index);
    }
    const double scale = std::sqrt(space_.ranks.sum(square) * energy_);
    for (int index = 0; scale > 0 && index < space_.part.size(); ++index) {
      if (is_singular_[index]) continue;
      all[index].scheme = missing(index) / scale;
      all[index].at_next_order = std::sqrt(decay(index)) * all[index].scheme;
    }
    return all;
  }

  /// No element at a sharp edge has the right field at a point, so such a probe counts by its energy alone.
  Indicators at(const mesh::Locator::Found& probe) const {
    Indicators all = in_the_capacitance();
    if (!probe.own || is_singular_[probe.own->element.value()]) return all;
    const int index = probe.own->element.value();
    // A field that is next to nothing counts on a tenth of the rms value.
    const double density = energies_[index].all / volume_of(space_.part.elements[index].corners);
    all[index].add(locally(index, std::min(1.0, 10 * std::sqrt(density * volume_ / energy_))));
    return all;
  }

  /// Also gives the share of the current that leaves from sharp edges.
  std::pair<Indicators, double> in_the_current(const std::vector<particles::WallEmitter>& emitters) const {
    Indicators all(space_.part.size());
    std::array<double, 2> amperes{};  // of all faces, and of those at sharp edges
    for (const particles::WallEmitter& emitter : emitters) {
      for (const mesh::LocalFace& face :
           space_.ranks.make_together([&] { return particles::faces_on(emitter.surfaces, space_.part); })) {
        const auto [current, change] = current_from(face, emitter.current_density);
        const int index = face.element.value();
        amperes[0] += current;
        is_singular_[index] ? static_cast<void>(amperes[1] += current)
                            : all[index].add(locally(index, change));
      }
    }
    space_.ranks.sum(amperes);
    if (!(amperes[0] > 0)) return {Indicators(all.size()), 0};
    for (ErrorIndicator& own : all) {
      own = {own.scheme / amperes[0], own.geometry / amperes[0], own.at_next_order / amperes[0]};
    }
    return {all, amperes[1] / amperes[0]};
  }

 private:
  /// The factor by which each degree holds less energy than the one before.
  double decay(int index) const {
    const auto [top, all] = energies_[index];
    return top > 0 ? std::min(std::pow(top / all, 1.0 / space_.scheme.order), 0.5) : 0;
  }
  /// The energy of the error, which is about the next term of the series.
  double missing(int index) const { return 4 * decay(index) * energies_[index].top; }

  /// The relative error of the field at a point, times a weight.
  ErrorIndicator locally(int index, double weight) const {
    if (!(energies_[index].all > 0)) return {};
    const double scheme = weight * std::sqrt(missing(index) / energies_[index].all);
    return {scheme, weight * displacements_[index], std::sqrt(decay(index)) * scheme};
  }

  /// Returns a face's current, and its change for each relative change of the field.
  std::pair<double, double> current_from(const mesh::LocalFace& face,
                                         const std::function<double(double)>& current_density) const {
    // Ever weaker currents are ever more sensitive, and nobody could measure them.
    constexpr double least_density = 1e-9, nudge = 1e-4;
    std::vector<Barycentric> points;
    points.reserve(rule_.points.size());
    for (const auto& [a, b, c] : rule_.points) {
      points.push_back(particles::weights_of(particles::place_on(face.face, {a, b, c})));
    }
    const int index = face.element.value();
    double current = 0, change = 0;
    for (std::size_t i = 0;
         const EH<double>& value : dg::Resampler(space_, points)(face.element, fields_[index])) {
      const Point area =
          particles::inward_area(space_.part, index, face.face, {points[i][1], points[i][2], points[i][3]});
      const double field = dot(value.E, area) / norm(area), density = current_density(field),
                   weight = rule_.weights[i++] * norm(area);
      if (density < least_density) continue;
      current += weight * density;
      change += weight * (current_density((1 + nudge) * field) - density) / nudge;
    }
    return {current, change};
  }

  const em::Poisson::Fields& fields_;
  const dg::Discretisation& space_;
  const std::vector<double>& displacements_;
  const std::vector<bool>& is_singular_;
  std::vector<dg::ModalContent::Energies> energies_;
  element::FaceQuadrature rule_{space_.scheme.order};
  double energy_ = 0, volume_ = 0;
};

em::Poisson::Fields whole_field_of(const em::Electrodes& electrodes, const dg::Discretisation& space) {
  em::Poisson::Fields sum(space.part.size(), dg::ElementFields(space.element.node_count()));
  for (auto unit = electrodes.unit_fields.begin(); const double volts : electrodes.volts_over_the_last()) {
    for (std::size_t index = 0; index < sum.size(); ++index) {
      std::ranges::transform(
          sum[index], (*unit)[index], sum[index].begin(),
          [&](const EH<double>& own, const EH<double>& more) { return own + volts * more; });
    }
    ++unit;
  }
  return sum;
}

}  // namespace

std::vector<std::int32_t> find_elements_at_sharp_edges(const mesh::Mesh& mesh, const dg::Media& media) {
  std::vector<bool> is_sharp(mesh.vertices.size());
  for (const dg::Wedge& wedge : find_wedges(mesh, media)) {
    for (const int vertex : wedge.vertices) is_sharp[vertex] = is_sharp[vertex] || wedge.is_sharp();
  }
  std::vector<std::int32_t> elements;
  for (int index = 0; index < mesh.size(); ++index) {
    if (std::ranges::any_of(mesh.tetrahedra[index].vertices, [&](int vertex) { return is_sharp[vertex]; })) {
      elements.push_back(index);
    }
  }
  return elements;
}

StaticError::StaticError(const em::Electrodes& electrodes, const StaticUses& uses,
                         const dg::Discretisation& space, const std::vector<double>& displacements,
                         const std::vector<std::int32_t>& at_sharp_edges, Log& log)
    : indicators(space.part.size()) {
  std::vector<bool> is_singular;
  is_singular.reserve(space.part.elements.size());
  for (const mesh::PartElement& element : space.part.elements) {
    is_singular.push_back(std::ranges::binary_search(at_sharp_edges, element.number.value()));
  }
  const auto take = [&](const Indicators& more) {
    std::array<double, 2> sums{};
    for (const ErrorIndicator& own : more) sums = {sums[0] + own.scheme, sums[1] + own.geometry};
    space.ranks.sum(sums);
    // The results with the largest errors count most.
    const double weight = sums[0] + sums[1];
    if (weight > scheme + geometry) std::tie(scheme, geometry) = std::pair(sums[0], sums[1]);
    for (auto own = indicators.begin(); const ErrorIndicator& each : more) {
      own++->add({weight * each.scheme, weight * each.geometry, weight * each.at_next_order});
    }
  };
  for (const em::Poisson::Fields& unit : electrodes.unit_fields) {
    const StaticField field(unit, space, displacements, is_singular);
    if (!field.is_zero()) take(field.in_the_capacitance());
  }
  const em::Poisson::Fields whole = whole_field_of(electrodes, space);
  const StaticField field(whole, space, displacements, is_singular);
  if (field.is_zero()) return;
  take(field.in_the_volume());
  for (const mesh::Locator::Found& probe : mesh::Locator(space.part)(uses.probes, space.ranks)) {
    take(field.at(probe));
  }
  const auto [of_the_current, share] = field.in_the_current(uses.emitters);
  take(of_the_current);
  of_sharp_emitters = share;
  if (constexpr double noticeable = 0.01; share > noticeable) {
    log.warn(
        fmt::format("{:.0f}% of the field emission comes from sharp edges. The field is infinite there, so "
                    "the mesh alone "
                    "sets that current. Round those edges, or keep the emitting faces away from them.",
                    100 * share));
  }
}

}  // namespace curlew::simulation
