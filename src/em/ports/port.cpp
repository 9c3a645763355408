#include "em/ports/port.hpp"

#include <numeric>

#include "dg/space/model_symmetry.hpp"
#include "em/modes/modal_fields.hpp"

namespace curlew::em {

PortPieces::PortPieces(const dg::Surface& surface, const dg::Discretisation& space) {
  const dg::ModelSymmetry symmetry = symmetry_of(space);
  model_copies = symmetry.copies;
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
    (mirror.is_electric ? in_series : in_parallel) *= count;
    normals.push_back(mirror.kept.normal);
  }
}

Port::Port(PortSettings settings, PortModel model, const dg::Surface& surface, const PortPieces& pieces,
           double lead)
    : settings_(std::move(settings)),
      model_(std::make_shared<const PortModel>(std::move(model))),
      pieces_(pieces) {
  for (int mode = 0; mode < std::ssize(model_->modes); ++mode) {
    lines_.emplace_back(model_, mode, pieces.whole_over_piece());
  }
  for (const dg::SurfaceFace& own : surface.own_faces()) faces_.push_back(own.face);
  // By Weyl's law, a cross-section of area A has a further mode for each 2π / A in the square of the wave
  // number.
  const auto spare = static_cast<double>(model_->listed + most_unlisted_modes - std::ssize(model_->modes));
  const double attenuation = std::sqrt(two_pi * std::max(spare, 0.0) / surface.sheet().area());
  if (attenuation < reaching_attenuation(lead) || model_->next_cutoff < model_->shown_hertz) {
    stray_attenuation_ = attenuation;
  }
}

void Port::connect(std::vector<Port>& ports, dg::Solver& solver, const std::optional<Band>& band) {
  SignalPlace next;
  for (const Port& port : ports) next.mode += 2 * port.model().termination.signal_count();
  std::vector<PortSheet> sheets;
  for (Port& port : ports) {
    const PortModel& model = port.model();
    port.place_ = next;
    port.column_ = solver.column_index();
    next = {next.drive + model.listed, next.signal + 2 * model.termination.signal_count(),
            next.mode + 2 * model.listed};
    if (port.faces_.empty()) continue;
    sheets.push_back(
        {&model, port.settings_.is_lumped(), port.faces_, port.place_, (band ? band->centre() : 0)});
  }
  solver.space().ranks.together([&] {
    const auto signals = std::make_shared<PortSignals>(solver.space(), next);
    for (Port& port : ports) port.signals_ = signals;
    add_port_terms(solver, sheets, signals);
  });
}

bool Port::measures_all(double hertz) const {
  return lines_.front().travels(hertz) && hertz < model_->next_cutoff;
}

void Port::drive(int mode, const signal::Waveform& waveform, double watts) {
  const double hertz = waveform.band() ? waveform.band()->centre() : 0;
  const double gain = lines_[mode].travels(hertz) ? 1 / std::abs(lines_[mode].launched(hertz)) : 1;
  first_gain_ = first_gain_.value_or(gain);
  signals_->drives[column_ * signals_->counts.drive + place_.drive + mode].push_back(
      {waveform, gain * std::sqrt(8 * model_->resistance * watts / pieces_.model_copies) / signals_->volts});
}

void Port::move_to_column(int column) {
  column_ = column;
  first_gain_.reset();
  for (int mode = 0; mode < model_->listed; ++mode) {
    signals_->drives[column_ * signals_->counts.drive + place_.drive + mode].clear();
  }
}

PortUptake Port::uptake_of(const dg::PhasorField& field, double hertz,
                           const dg::Discretisation& space) const {
  PortUptake uptake;
  if (!faces_.empty()) {
    const auto [volts, amperes] =
        signals_in(field, hertz, {model_.get(), settings_.is_lumped(), faces_}, space);
    if (settings_.is_lumped()) {
      // A circuit stores energy in step with the slope of its reactance, or in parallel of its susceptance.
      const bool is_series = settings_.circuit && settings_.circuit->is_series;
      const auto reactive_at = [&](double at) {
        const Complex reflection = model_->termination.entering(at, std::vector<Complex>{1, 0}).front();
        return std::imag(is_series ? model_->resistance * (1.0 + reflection) / (1.0 - reflection)
                                   : (1.0 - reflection) / (1.0 + reflection) / model_->resistance);
      };
      constexpr double nudge = 1e-6;
      const double slope = (reactive_at((1 + nudge) * hertz) - reactive_at((1 - nudge) * hertz)) /
                           (2 * nudge * two_pi * hertz);
      uptake = {std::real(volts[0] * std::conj(amperes[0])) / 2,
                std::max(0.0, slope) * std::norm(is_series ? amperes[0] : volts[0]) / 4};
    }
    // A mode below its cutoff takes nothing, whatever the error of the port's filter.
    for (const PortLine& line : settings_.is_lumped() ? std::span<const PortLine>() : lines_) {
      const std::vector<Complex> shares = line.weights(hertz)[0];
      const Complex own = std::inner_product(shares.begin(), shares.end(), volts.begin(), Complex());
      if (hertz > line.cutoff()) uptake.watts += std::norm(own) * std::real(1.0 / line.impedance(hertz)) / 2;
    }
  }
  return {std::max(space.ranks.sum(uptake.watts), 0.0), space.ranks.sum(uptake.joules)};
}

void Port::read(int mode, double* voltage_and_current) const {
  const std::int64_t first = column_ * signals_->counts.mode + place_.mode + std::int64_t{2} * mode;
  signals_->device->stream().copy(voltage_and_current, signals_->readings.data() + first, 2 * sizeof(double));
}

void Port::read_all(const std::vector<Port>& ports, double* voltages_and_currents) {
  if (ports.empty()) return;
  const PortSignals& signals = *ports.front().signals_;
  signals.device->stream().copy(voltages_and_currents,
                                signals.readings.data() + ports.front().column_ * signals.counts.mode,
                                signals.counts.signal * sizeof(double));
}

std::vector<NumberedLine> numbered_lines(const std::vector<Port>& ports) {
  std::vector<NumberedLine> all;
  for (int first_signal = 0; const Port& port : ports) {
    for (const PortLine& line : port.lines()) all.push_back({&port, &line, first_signal});
    first_signal += port.model().termination.signal_count();
  }
  std::ranges::stable_partition(all, [](const NumberedLine& each) { return each.line->is_listed(); });
  return all;
}

}  // namespace curlew::em
