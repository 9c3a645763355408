#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "monitors/network/mode_pictures.hpp"
#include "monitors/network/network_files.hpp"
#include "monitors/network/port_mismatch.hpp"
#include "monitors/network/port_turns.hpp"
#include "monitors/network/scattering_matrix.hpp"
#include "monitors/spectral/spectral_monitor.hpp"
#include "monitors/spectrum_case.hpp"

namespace curlew::monitors {
namespace {

NetworkLayout layout_of(const Subject& subject) {
  std::vector<int> driven(subject.turns.size());
  std::ranges::transform(subject.turns, driven.begin(), &em::Turn::number);
  return {subject.excitations.ports, driven};
}

results::Dataset dataset_of(const std::string& name, const Subject& subject) {
  return network_dataset(name, layout_of(subject),
                         mode_drawings(subject.excitations.ports, subject.space().scheme.order));
}

/// Watches the turn of one mode of one port. The last one has the result.
class SParameterMonitor final : public SpectralMonitor {
 public:
  static constexpr auto escape = PowerSinks::Escape::measured;

  struct Pool {
    int turns = 0;  ///< that have finished
    Waves damped, undamped;
    std::optional<double> numerical_loss;
    Worst imbalance;
    double truncation_error = 0;

    friend void serialize(auto& archive, Pool& own) {
      archive(own.turns, own.damped, own.undamped, own.numerical_loss, own.imbalance, own.truncation_error);
    }
  };

  SParameterMonitor(NetworkFiles files, const dg::Frequencies& wanted, std::shared_ptr<Pool> pool,
                    const Subject& subject)
      : SpectralMonitor(dataset_of(files.name, subject), wanted, subject, escape),
        files_(std::move(files)),
        layout_(layout_of(subject)),
        lines_(layout_.listed),
        pulse_(*subject.em.sources.front().waveform.as<signal::Pulse>()),
        turn_(subject.turn),
        driven_(layout_.driven.at(turn_)),
        pool_(std::move(pool)),
        strays_(subject, {hertz(), wanted.origin}) {
    follow_too(strays_.spectra());
    lines_.insert(lines_.end(), layout_.unlisted.begin(), layout_.unlisted.end());
    for (Waves* waves : {&pool_->damped, &pool_->undamped}) {
      waves->resize(hertz().size(), static_cast<int>(lines_.size()), std::ssize(layout_.driven));
    }
  }

  void open(const std::filesystem::path& folder) override {
    folder_ = folder;
    if (layout_.is_whole()) space().ranks.on_root([&] { files_.clear(folder, layout_.size()); });
  }

 private:
  /// Whether each port's first mode travels, and no mode is near its cutoff.
  bool is_checked(double frequency) const {
    return std::ranges::none_of(lines_, [&](const em::NumberedLine& each) {
      return each.line->is_near_cutoff(frequency) || !each.port->lines().front().travels(frequency);
    });
  }
  bool is_judged(double frequency) const {
    return is_checked(frequency) && drives_a_travelling_wave(frequency);
  }

  bool is_low_edge(double frequency) const {
    constexpr double share = 0.05;
    return pulse_.is_baseband && frequency < share * pulse_.band.high;
  }

  /// The scale against which changes of S are judged. An electrically small open or short has S near ±1. Its
  /// impedance then depends on the distance from ±1, and its resistance on the still smaller loss.
  double scale_of(const std::vector<em::PortPhasors>& ports, double frequency) const {
    constexpr double small = 0.05, highest_quality = 1000;
    const Complex reflection = ports[driven_].reflected() / ports[driven_].incident();
    const double nearness = std::min(std::abs(1.0 - reflection), std::abs(1.0 + reflection));
    if (frequency * space().scales.seconds() > small) return 1;
    const double loss = accepted_power(ports) / incident_power(ports);
    if (!(nearness < small)) {
      // At a wide band's low edge, a line's loss is small too, and most of it lies in a slow tail.
      constexpr double least_loss = 1e-3;
      const bool has_slow_loss = is_low_edge(frequency) && sinks().makes_heat();
      return has_slow_loss && loss < small ? std::max(loss, least_loss) / small : 1;
    }
    const double round_off = space().scheme.precision == dg::Precision::float32 ? 1e-4 : 1e-9;
    return std::max(std::clamp(loss, nearness / highest_quality, nearness), round_off) / small;
  }

  std::vector<Watched> watch() override {
    std::vector<Watched> watched;
    const bool takes_all = std::ranges::none_of(hertz(), [&](double own) { return is_judged(own); });
    for (auto frequency = hertz().begin(); const std::vector<em::PortPhasors>& ports : port_phasors()) {
      const double own = *frequency++;
      if (!is_judged(own) && !takes_all) continue;
      const Complex incident = ports[driven_].incident();
      for (int row = 0; row < layout_.size(); ++row) {
        if (!lines_[row].line->travels(own) && !takes_all) continue;
        // A small entry counts too: to 1% of itself, down to -60 dB. Towards DC many vanish by nature.
        const Complex s = ports[row].reflected() / incident;
        const double size = is_low_edge(own) ? 1 : 20 * std::max(std::abs(s), 1e-3);
        watched.push_back({s, std::min(scale_of(ports, own), size)});
      }
    }
    return watched;
  }

  void serialize_earlier_passes(const checkpoint::State& state) override {
    std::vector<Complex> waves;
    const auto for_each_wave = [&](const std::function<void(Complex&)>& visit) {
      pool_->damped.for_each(turn_, visit);
      if (state.version() >= 2) pool_->undamped.for_each(turn_, visit);
    };
    for_each_wave([&](Complex wave) { waves.push_back(wave); });
    state.common("passes", pool_->turns, waves, pool_->imbalance.share, pool_->imbalance.hertz);
    if (state.version() >= 2) state.common("errors", pool_->truncation_error, pool_->numerical_loss);
    std::size_t next = 0;
    for_each_wave([&](Complex& wave) { wave = waves.at(next++); });
    if (state.version() < 2) pool_->undamped = pool_->damped;
  }

  /// The turns cancel the echoes of their own modes. By reciprocity, any other's acts on S as strongly as its
  /// mode is excited.
  PortMismatch echoes_at(double frequency, const std::vector<em::PortPhasors>& ports) const {
    PortMismatch strongest;
    double sum = 0;
    for (int row = 0; row < std::ssize(lines_); ++row) {
      const auto& [port, line, first_signal] = lines_[row];
      if (port->settings().is_lumped() || !line->travels(frequency)) continue;
      if (std::ranges::count(layout_.driven, row) > 0) continue;
      const double own =
          std::abs(ports[row].incident() * ports[row].reflected()) / std::norm(ports[driven_].incident());
      strongest.note({own, static_cast<int>(port - excitations().ports.data()) + 1});
      sum += own;
    }
    return {sum, strongest.port};
  }

  void check_the_ports(const std::vector<std::vector<em::PortPhasors>>& ports, Log& log) {
    const PortMismatch stray = strays_.worst([&](double frequency) { return is_judged(frequency); });
    PortMismatch echo;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      if (is_judged(hertz()[i])) echo.note(echoes_at(hertz()[i], ports[i]));
    }
    set_error_of_the_ports(stray.error + echo.error);
    constexpr double noticeable = 0.005;
    if (stray.error > noticeable) {
      log.warn_of_new({fmt::format(
          R"(monitor "{}": more modes reach port {} than it can match, and their echo counts in the estimated )"
          R"(error. Lengthen the uniform line in front of it, or give it more "modes".)",
          name(), stray.port)});
    }
    if (echo.error > noticeable) {
      log.warn_of_new({fmt::format(
          R"(monitor "{}": port {} returns some of a mode that takes no turn, and that counts in the estimated )"
          R"(error. List all that travel with "modes", and drive all ports.)",
          name(), echo.port)});
    }
  }

  void pool_this_turn(Log& log) {
    const std::vector<std::vector<em::PortPhasors>> ports = port_phasors();
    check_the_ports(ports, log);
    const std::vector<PowerSinks::Budget> spent = budgets();
    const std::vector<Undamping::Correction> corrections = undamped(spent);
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const auto& [corrected, gain] = corrections[i];
      pool_->damped.set(i, turn_, ports[i]);
      pool_->undamped.set(i, turn_, corrected);
      if (!is_judged(hertz()[i]) || !spent[i].is_known()) continue;
      pool_->imbalance.note((gain * spent[i]).mismatch(accepted_power(corrected)) / incident_power(corrected),
                            hertz()[i]);
    }
    std::vector<double> incident(ports.size());
    for (std::size_t i = 0; i < ports.size(); ++i) {
      incident[i] = is_judged(hertz()[i]) ? incident_power(ports[i]) : INFINITY;
    }
    set_reference_powers(std::move(incident));
    pool_errors(pool_->truncation_error, pool_->numerical_loss);
    ++pool_->turns;
  }

  /// The network's parameters, de-embedded to the ports' reference planes. What no turn has measured is NaN.
  io::NetworkPoint network_at(double frequency, const Eigen::MatrixXcd& at_ports) const {
    io::NetworkPoint point{frequency};
    std::vector<Complex> leaving, entering;
    for (const auto& [port, line, first_signal] : layout_.listed) {
      point.impedances.push_back(line->line_impedance(frequency));
      point.propagations.push_back(line->table().propagation(frequency));
      // An order that does not travel carries no power.
      const bool is_silent =
          port->settings().kind == em::PortSettings::Kind::floquet && frequency <= line->cutoff();
      const Complex shift =
          is_silent ? 0 : std::exp(point.propagations.back() * port->settings().reference_offset);
      const Complex delay = std::polar(1.0, -two_pi * frequency * port->model().delay);
      leaving.push_back(shift * delay);
      entering.push_back(shift / delay);
    }
    point.scattering.assign(leaving.size() * leaving.size(), NAN);
    for (int row = 0; row < layout_.size(); ++row) {
      for (int turn = 0; const int column : layout_.driven) {
        point.scattering[row * layout_.size() + column] =
            leaving[row] * at_ports(row, turn++) * entering[column];
      }
    }
    return point;
  }

  struct Checks {
    Worst gain, asymmetry, unlisted;
  };

  /// S at the ports, with a row for every line. The checks and the corrections are of the modes that travel.
  Eigen::MatrixXcd best_scattering(std::size_t i, Checks& checks) const {
    const double frequency = hertz()[i];
    Eigen::MatrixXcd all = pool_->damped.scattering(i, layout_.driven);
    std::vector<int> rows, turns, driven;
    std::vector<Complex> impedances;
    for (int row = 0; row < std::ssize(lines_); ++row) {
      if (frequency <= lines_[row].line->cutoff()) continue;
      if (const auto turn = std::ranges::find(layout_.driven, row); turn != layout_.driven.end()) {
        turns.push_back(static_cast<int>(turn - layout_.driven.begin()));
        driven.push_back(static_cast<int>(rows.size()));
      }
      rows.push_back(row);
      impedances.push_back(lines_[row].line->impedance(frequency));
    }
    if (turns.empty()) return all;

    // Reciprocity ties a wave at an angle, or a diffraction order, to the opposite one.
    const bool is_reciprocal = space().scheme.tilt == Point{} && std::ranges::none_of(rows, [&](int row) {
                                 return lines_[row].line->table().is_diffracted;
                               });
    const Eigen::MatrixXcd s = all(rows, turns), square = s(driven, Eigen::all);
    if (is_checked(frequency)) checks.gain.note(largest_gain(s, driven, impedances) - 1, frequency);
    if (is_checked(frequency) && is_reciprocal && (square.rows() > 1 || layout_.size() == 1)) {
      checks.asymmetry.note((square - square.transpose()).cwiseAbs().maxCoeff(), frequency);
    }
    all(rows, turns) = reconciled(s, pool_->undamped.scattering(i, layout_.driven)(rows, turns), driven,
                                  impedances, is_reciprocal);
    return all;
  }

  std::vector<double> unlisted_powers(double frequency, const Eigen::MatrixXcd& s) const {
    std::vector<double> shares(s.cols());
    for (int row = layout_.size(); row < s.rows(); ++row) {
      for (int turn = 0; turn < s.cols(); ++turn) {
        const bool both_travel =
            frequency > std::max(lines_[row].line->cutoff(), lines_[layout_.driven[turn]].line->cutoff());
        shares[turn] += both_travel ? std::norm(s(row, turn)) : 0;
      }
    }
    return shares;
  }

  bool finish(Log& log) override {
    pool_this_turn(log);
    if (pool_->turns < std::ssize(layout_.driven)) return false;
    std::vector<io::NetworkPoint> network;
    std::vector<std::vector<double>> unlisted;
    Checks checks;
    for (std::size_t i = 0; i < hertz().size(); ++i) {
      const Eigen::MatrixXcd s = best_scattering(i, checks);
      network.push_back(network_at(hertz()[i], s));
      checks.unlisted.note(std::ranges::max(unlisted.emplace_back(unlisted_powers(hertz()[i], s))),
                           hertz()[i]);
    }
    check_balance(pool_->imbalance, log);
    check_passivity(checks.gain, log);
    check_reciprocity(checks.asymmetry, log);
    if (constexpr double noticeable = 1e-3; checks.unlisted.share > noticeable) {
      log.warn(fmt::format(
          R"(monitor "{}": up to {:.3g}% of the power leaves through modes that S does not list, at {}. It is )"
          R"(not lost in the model. Give the ports more "modes" to see where it goes.)",
          name(), 100 * checks.unlisted.share.value(), format_quantity(checks.unlisted.hertz, "Hz")));
    }
    space().ranks.on_root([&] {
      if (layout_.is_whole()) files_.write(network, layout_, folder_);
      write_port_modes(excitations().ports, space().scheme.order, folder_ / files_.of_modes());
      results::ResultTable& table = own_result().start_values();
      for (std::size_t i = 0; i < network.size(); ++i) {
        table.add_row(network_row(files_.as_asked(network[i]), layout_, unlisted[i]));
      }
    });
    return true;
  }

  NetworkFiles files_;
  NetworkLayout layout_;
  std::vector<em::NumberedLine> lines_;  // the listed ones, and then the others
  signal::Pulse pulse_;
  int turn_, driven_;
  std::shared_ptr<Pool> pool_;
  StrayFields strays_;
  std::filesystem::path folder_;
};

std::vector<double> read_reference(const config::Value& value, const std::vector<em::PortSettings>& ports,
                                   bool is_whole) {
  if (!is_whole) value.fail(R"(this needs the whole of S. Leave out "drive".)");
  std::int64_t modes = 0;
  for (const em::PortSettings& port : ports) {
    if (port.kind == em::PortSettings::Kind::floquet) {
      value.fail("the modes of a Floquet port keep their own impedances.");
    }
    modes += port.modes.value();
  }
  std::vector<double> ohms;
  for (const config::Value& item : value.list()) ohms.push_back(item.positive(quantity::resistance));
  if (ohms.size() != 1 && std::ssize(ohms) != modes) {
    value.fail(fmt::format("give one impedance, or one for each of the {} modes in S.", modes));
  }
  return ohms;
}

MonitorRecipe read_s_parameters(const config::Table& table, const MonitorContext& context) {
  if (context.has_particles || context.has_clusters) {
    table["type"].fail("S-parameters are those of the fields alone. Give the particles a case of their own.");
  }
  const dg::Frequencies frequencies = read_frequencies(table, context.em);
  const bool is_whole = read_drive(table, context.em).size() == context.em.ports.size();
  NetworkFiles files{context.settings.name};
  if (const auto value = table.find("reference_impedance")) {
    files.reference_ohms = read_reference(*value, context.em.ports, is_whole);
  }
  config::Requirements needs = spectrum_requirements(frequencies, context);
  needs.results = files.list(context.em.ports, is_whole);
  needs.is_comparable = true;
  return pooled_recipe<SParameterMonitor>(needs, frequencies, files, frequencies);
}

}  // namespace

MonitorType s_parameters_monitor() {
  return {
      "s_parameters",
      "The scattering matrix and the input impedances. It drives each mode of each port in turn, and every "
      "other "
      "monitor sees each turn.",
      {{"band", "2 frequencies", "The band of the pulse that drives the ports."},
       {"frequencies", "frequencies, or an integer",
        "A list of frequencies, or a count of them spread evenly over `band`.", "201"},
       {"drive", "integers", "The ports whose modes take turns, counted from 1. By default, all."},
       {"reference_impedance", "resistance, or a list",
        "Renormalises S to this impedance, or to one for each mode. By default, each mode keeps its own."},
       {"theta", "angle", "The angle of incidence at the first Floquet port, from its normal.", "0"},
       {"phi", "angle", "The azimuth of the plane of incidence: from x towards y, for ports across z.", "0"}},
      read_s_parameters,
      add_port_turns,
      {.at_an_angle = true}};
}

}  // namespace curlew::monitors
