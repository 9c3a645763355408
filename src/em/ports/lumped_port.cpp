#include "em/ports/lumped_port.hpp"

#include "dg/space/element_rates.hpp"
#include "em/ports/port_faces.hpp"
#include "em/ports/port_term.hpp"
#include "em/potentials/surface_flow.hpp"
#include "em/terminations/lumped_circuit.hpp"

namespace curlew::em {
namespace {

std::vector<FaceField> patterns_of(const PortSettings& settings, const dg::Surface& surface,
                                   const PortBranches& branches, const dg::Discretisation& space) {
  const PortFaces faces(surface, space);
  std::vector<FaceField> patterns;
  for (const PortBranch& branch : branches) {
    const SurfaceFlow flow(faces.shapes(), space.scheme.order, branch.positive, branch.negative,
                           surface.magnetic_edges());
    patterns.push_back(faces.on_affine(faces.tabulate(
        [&](int face, const element::FacePoint& point) { return flow.density(face, point); })));
  }
  for (int piece = 0; branches.empty() && piece < surface.sheet().piece_count(); ++piece) {
    const PortFaces::Field one_volt = faces.uniform(settings.direction.value(), piece);
    patterns.push_back(faces.on_affine(PortFaces::scaled(1 / faces.square_of(one_volt), one_volt)));
  }
  return patterns;
}

/// A pole up to this rate lies well within the spectrum of the gap's own elements, and so costs no time step.
double fastest_rate(const dg::Surface& surface, const dg::Discretisation& space) {
  double crossing = 0;
  for (const dg::SurfaceFace& own : surface.own_faces()) {
    crossing = std::max(crossing, dg::crossing_rate(space.part[own.face.element], space));
  }
  return dg::radius_bound(crossing, space.scheme.order) / 6 / space.scales.seconds();
}

}  // namespace

PortModel resistive_port(std::vector<FaceField> patterns, double ohms) {
  const ModeTable line{.name = "lumped", .hertz = {1}, .samples = {{ohms / si::z0, si::z0 / ohms, {1}, {1}}}};
  return {.resistance = ohms, .patterns = std::move(patterns), .termination = {{{0, 1}}}, .modes = {line}};
}

PortModel lumped_port_model(const PortSettings& settings, const dg::Surface& surface,
                            const PortBranches& branches, double share, const dg::Discretisation& space) {
  const std::vector<FaceField> patterns = patterns_of(settings, surface, branches, space);
  if (!settings.circuit) return resistive_port(patterns, share * settings.resistance);

  // Against the gap's own resistance, the reflection's poles are those that the time loop meets.
  PortModel model = resistive_port(patterns, gap_resistance(surface, patterns, space));
  model.listed = 0;
  model.termination =
      reflection_of(*settings.circuit, model.resistance / share, fastest_rate(surface, space));
  return model;
}

}  // namespace curlew::em
