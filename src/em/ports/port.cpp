#include "em/ports/port.hpp"

#include "dg/space/model_symmetry.hpp"
#include "em/ports/port_settings.hpp"
#include "em/ports/port_term.hpp"
#include "parallel/archive.hpp"

namespace curlew::em {
namespace {

void check_place(const PortSettings& settings, const dg::Surface& surface, const dg::Discretisation& space) {
  for (const dg::SurfaceFace& own : surface.own_faces()) {
    if (!space.media.material(space.part[own.face.element].regions).is_pml) continue;
    throw InputError(surface.origin(),
                     "this port lies in the PML. A port absorbs by itself, so end the PML before it.");
  }
  if (settings.resistance) return;
  if (surface.has_interior_faces()) {
    throw InputError(
        surface.origin(),
        "a waveguide port must lie on the outside of the mesh. End the mesh there, or use a lumped port.");
  }
  if (!surface.medium() || !surface.medium()->is_isotropic()) {
    throw InputError(surface.origin(),
                     "a waveguide port must be filled with one isotropic medium. For a microstrip or a "
                     "partly filled guide, use a lumped port, or add a short uniform lead.");
  }
}

/// How many pieces make up a port that mirror planes cut: magnetic ones into pieces in parallel, and electric
/// ones into pieces in series.
struct PortPieces {
  int in_parallel = 1, in_series = 1;
};

PortPieces pieces_of(const dg::Surface& surface, const dg::ModelSymmetry& symmetry) {
  PortPieces pieces;
  std::vector<Point> normals;
  for (const MirrorPlane& mirror : symmetry.mirrors) {
    const auto is_on_it = [&](const dg::Surface::Contact& contact) {
      return contact.boundary != nullptr && contact.boundary->is_symmetry_plane &&
             norm(cross(contact.normal, mirror.kept.normal)) < 1e-4;
    };
    if (std::ranges::none_of(surface.contacts(), is_on_it)) continue;
    const bool is_square = std::ranges::all_of(
        normals, [&](const Point& other) { return std::abs(dot(other, mirror.kept.normal)) < 1e-4; });
    // Two planes that meet at 180° / n make 2 n pieces.
    const int count =
        is_square ? 2
                  : static_cast<int>(
                        std::lround(std::numbers::pi / std::acos(-dot(normals.back(), mirror.kept.normal))));
    (mirror.is_electric ? pieces.in_series : pieces.in_parallel) *= count;
    normals.push_back(mirror.kept.normal);
  }
  return pieces;
}

}  // namespace

Port::Port(const dg::Discretisation& space, const PortSettings& settings, const dg::Surface& surface,
           const std::optional<PortBranches>& branches)
    : settings_(settings) {
  const bool is_own = !surface.own_faces().empty();
  const bool has_corrected_edges = space.ranks.max(space.part.has_corrected_elements() ? 1 : 0) > 0;
  pattern_ = space.ranks.make_together([&] {
    check_place(settings, surface, space);
    return is_own ? find_port_pattern(settings, surface, branches, space, has_corrected_edges)
                  : PortPattern{};
  });
  auto mode = parallel::from_message<PortMode>(
      space.ranks.first_of(is_own ? std::optional(parallel::to_message(pattern_.mode)) : std::nullopt)
          .value());
  const dg::ModelSymmetry symmetry = symmetry_of(space);
  const auto [in_parallel, in_series] = pieces_of(surface, symmetry);
  model_copies_ = symmetry.copies;
  pieces_ = in_parallel * in_series;
  const double whole_over_piece = 1.0 * in_series / in_parallel;
  if (mode.cutoff == 0) mode.shape_factor *= whole_over_piece;
  line_.emplace(mode, surface.medium().value_or(dg::Material{}),
                settings.resistance ? std::optional(*settings.resistance / whole_over_piece) : std::nullopt);
  for (const dg::SurfaceFace& own : surface.own_faces()) faces_.push_back(own.face);
}

void Port::connect(std::vector<Port>& ports, dg::Solver& solver, const std::optional<Band>& band) {
  solver.space().ranks.together([&] {
    const auto signals = std::make_shared<PortSignals>(solver.space(), static_cast<int>(ports.size()));
    std::vector<PortSheet> sheets;
    for (int number = 0; Port & port : ports) {
      port.signals_ = signals;
      port.number_ = number++;
      port.column_ = solver.column_index();
      if (port.faces_.empty()) continue;
      sheets.push_back({port.number_, port.faces_, std::exchange(port.pattern_, {}), port.line().resistance(),
                        port.line().fit_termination(band)});
    }
    add_port_terms(solver, sheets, signals);
  });
}

std::size_t Port::place() const { return static_cast<std::size_t>(column_) * signals_->port_count + number_; }

void Port::drive(const signal::Waveform& waveform, double watts) {
  const double hertz = waveform.band() ? waveform.band()->centre() : 0;
  const double gain =
      hertz > line().lowest_useful_frequency(hertz) ? 1 / std::abs(line().launched(hertz)) : 1;
  first_gain_ = first_gain_.value_or(gain);
  signals_->drives[place()].push_back(
      {waveform, gain * std::sqrt(8 * line().resistance() * watts / model_copies_) / signals_->volts});
}

void Port::move_to_column(int column) {
  column_ = column;
  first_gain_.reset();
  signals_->drives[place()].clear();
}

void Port::read(double* voltage_and_current) const {
  signals_->device->stream().copy(voltage_and_current, signals_->readings.data() + place(),
                                  sizeof(PortReading));
}

void Port::read_all(const std::vector<Port>& ports, double* voltages_and_currents) {
  if (ports.empty()) return;
  const PortSignals& signals = *ports.front().signals_;
  signals.device->stream().copy(voltages_and_currents, signals.readings.data() + ports.front().place(),
                                ports.size() * sizeof(PortReading));
}

}  // namespace curlew::em
