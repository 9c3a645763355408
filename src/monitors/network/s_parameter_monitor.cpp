#include <fmt/format.h>

#include <Eigen/Dense>
#include <algorithm>
#include <numeric>

#include "em/sources/port_case.hpp"
#include "io/tables/touchstone.hpp"
#include "monitors/network/network_dataset.hpp"
#include "monitors/spectral/spectral_monitor.hpp"
#include "monitors/spectrum_case.hpp"

namespace curlew::monitors {
namespace {

/// The largest ratio of output to input power, for the passivity check. `s` has a column for each driven
/// port. With a complex line impedance Z, the squared travelling waves are not powers, so S is first
/// renormalised to |Z|.
double largest_gain(const Eigen::MatrixXcd& s, const std::vector<int>& driven,
                    const std::vector<Complex>& impedances) {
  const Eigen::VectorXcd turns =
      Eigen::VectorXcd::Map(impedances.data(), s.rows()).unaryExpr([](std::complex<double> z) {
        return std::polar(1.0, std::arg(z) / 2);
      });
  Eigen::MatrixXcd incident = Eigen::MatrixXcd::Zero(s.rows(), s.cols());
  for (Eigen::Index turn = 0; turn < s.cols(); ++turn) incident(driven[turn], turn) = 1;
  const Eigen::MatrixXcd voltages = turns.asDiagonal() * (incident + s);
  const Eigen::MatrixXcd currents = turns.conjugate().asDiagonal() * (incident - s);
  const Eigen::MatrixXcd in = voltages + currents, out = voltages - currents;
  const Eigen::MatrixXcd pseudo_inverse = Eigen::MatrixXcd(in.adjoint() * in).inverse() * in.adjoint();
  const Eigen::MatrixXcd renormalised = out * pseudo_inverse;
  return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd>(renormalised.adjoint() * renormalised)
      .eigenvalues()
      .maxCoeff();
}

/// S without the scheme's damping. Each turn has taken out its own mean damping, so their corrections agree
/// only roughly, and are made to keep S as reciprocal and as passive as it was.
Eigen::MatrixXcd reconciled(const Eigen::MatrixXcd& damped, const Eigen::MatrixXcd& undamped,
                            const std::vector<int>& driven, const std::vector<Complex>& impedances) {
  if (undamped == damped) return damped;
  Eigen::MatrixXcd s = undamped - damped;
  const Eigen::MatrixXcd square = s(driven, Eigen::all);
  s(driven, Eigen::all) = (square + square.transpose()) / 2;
  s += damped;
  if (std::ranges::any_of(impedances, [](Complex z) { return std::abs(std::arg(z)) > 1e-6; })) return s;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> gains(s.adjoint() * s);
  // What one combination of the ports loses by the cut goes to the others, so that the total loss stays.
  const Eigen::ArrayXd found = gains.eigenvalues().array().max(1e-30), losses = (1 - found).max(0.0);
  const double surplus = (found - 1).max(0.0).sum();
  const Eigen::ArrayXd passive = 1 - losses * (surplus < losses.sum() ? 1 - surplus / losses.sum() : 0);
  // A combination that is all but absorbed has no direction in which to grow.
  constexpr double least_found = 0.1;
  const Eigen::VectorXcd cuts = (passive / found).min(1 + surplus / least_found).sqrt().matrix();
  return s * gains.eigenvectors() * cuts.asDiagonal() * gains.eigenvectors().adjoint();
}

/// The waves at the ports, for each frequency, with a column for each turn.
struct Waves {
  std::vector<Eigen::MatrixXcd> incident, reflected;

  void resize(std::size_t frequencies, int ports, std::int64_t turns) {
    incident.resize(frequencies, Eigen::MatrixXcd::Zero(ports, turns));
    reflected.resize(frequencies, incident.front());
  }

  void set(std::size_t frequency, int turn, const std::vector<em::PortPhasors>& ports) {
    for (int port = 0; port < std::ssize(ports); ++port) {
      incident[frequency](port, turn) = ports[port].incident();
      reflected[frequency](port, turn) = ports[port].reflected();
    }
  }

  /// Those of the first turns, in one list.
  void for_each(int turns, const std::function<void(Complex&)>& visit) {
    for (std::vector<Eigen::MatrixXcd>* matrices : {&incident, &reflected}) {
      for (Eigen::MatrixXcd& matrix : *matrices) std::for_each_n(matrix.data(), turns * matrix.rows(), visit);
    }
  }

  friend void serialize(auto& archive, Waves& own) {
    std::size_t frequencies = own.incident.size();
    Eigen::Index ports = frequencies > 0 ? own.incident[0].rows() : 0,
                 turns = frequencies > 0 ? own.incident[0].cols() : 0;
    archive(frequencies, ports, turns);
    own.resize(frequencies, static_cast<int>(ports), turns);
    own.for_each(static_cast<int>(turns), [&](Complex& wave) { archive(wave); });
  }

  Eigen::MatrixXcd scattering(std::size_t frequency, const std::vector<int>& driven) const {
    return reflected[frequency] * Eigen::MatrixXcd(incident[frequency](driven, Eigen::all)).inverse();
  }
};

/// Watches one port's turn. After the last,  S = B A⁻¹,  for the matrices of reflected and incident waves, so
/// that the small reflections of the driven ports' terminations drop out.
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

  SParameterMonitor(const std::string& name, const dg::Frequencies& wanted, const std::vector<int>& driven,
                    std::shared_ptr<Pool> pool, const Subject& subject)
      : SpectralMonitor(network_dataset(name, static_cast<int>(subject.excitations.ports.size()), driven),
                        wanted, subject, escape),
        pulse_(*subject.em.sources.front().waveform.as<signal::Pulse>()),
        count_(static_cast<int>(excitations().ports.size())),
        all_driven_(driven),
        turn_(subject.turn),
        driven_(driven.at(turn_)),
        pool_(std::move(pool)) {
    for (Waves* waves : {&pool_->damped, &pool_->undamped}) {
      waves->resize(hertz().size(), count_, std::ssize(driven));
    }
  }

  void open(const std::filesystem::path& folder) override {
    if (std::ssize(all_driven_) < count_) return;
    touchstone_ = io::touchstone_path(folder, name(), count_);
    space().ranks.on_root([&] { std::filesystem::remove(*touchstone_); });
  }

 private:
  bool all_travel(double frequency) const {
    return std::all_of(excitations().ports.begin(), excitations().ports.end(), [&](const em::Port& port) {
      return frequency > port.line().lowest_useful_frequency(frequency);
    });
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
    const bool takes_all = !all_travel(hertz().back());
    for (auto frequency = hertz().begin(); const std::vector<em::PortPhasors>& ports : port_phasors()) {
      const double own = *frequency++;
      if (!all_travel(own) && !takes_all) continue;
      for (const em::PortPhasors& port : ports) {
        // A small entry counts too: to 1% of itself, down to -60 dB. Towards DC many vanish by nature.
        const Complex s = port.reflected() / ports[driven_].incident();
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

  void pool_this_turn() {
    const std::vector<std::vector<em::PortPhasors>> ports = port_phasors();
    const std::vector<PowerSinks::Budget> spent = budgets();
    const std::vector<Undamping::Correction> corrections = undamped(spent);
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const auto& [corrected, gain] = corrections[i];
      pool_->damped.set(i, turn_, ports[i]);
      pool_->undamped.set(i, turn_, corrected);
      if (!all_travel(hertz()[i]) || !spent[i].is_known()) continue;
      pool_->imbalance.note((gain * spent[i]).mismatch(accepted_power(corrected)) / incident_power(corrected),
                            hertz()[i]);
    }
    std::vector<double> incident(ports.size());
    for (std::size_t i = 0; i < ports.size(); ++i) {
      incident[i] = all_travel(hertz()[i]) ? incident_power(ports[i]) : INFINITY;
    }
    set_reference_powers(std::move(incident));
    pool_errors(pool_->truncation_error, pool_->numerical_loss);
    ++pool_->turns;
  }

  /// The network's parameters, de-embedded to the ports' reference planes. What no turn has measured is NaN.
  io::NetworkPoint network_at(double frequency, const Eigen::MatrixXcd& at_ports) const {
    io::NetworkPoint point{frequency};
    std::vector<Complex> shifts;
    for (const em::Port& port : excitations().ports) {
      point.impedances.push_back(port.line().line_impedance(frequency));
      point.propagations.push_back(port.line().propagation(frequency));
      shifts.push_back(std::exp(point.propagations.back() * port.settings().reference_offset));
    }
    point.scattering.assign(shifts.size() * shifts.size(), NAN);
    for (int row = 0; row < count_; ++row) {
      for (int turn = 0; const int column : all_driven_) {
        point.scattering[row * count_ + column] = shifts[row] * at_ports(row, turn++) * shifts[column];
      }
    }
    return point;
  }

  bool finish(Log& log) override {
    pool_this_turn();
    if (pool_->turns < std::ssize(all_driven_)) return false;
    std::vector<io::NetworkPoint> network;
    Worst gain;
    Worst asymmetry;
    for (std::size_t i = 0; i < hertz().size(); ++i) {
      const Eigen::MatrixXcd s = pool_->damped.scattering(i, all_driven_);
      const Eigen::MatrixXcd best = reconciled(s, pool_->undamped.scattering(i, all_driven_), all_driven_,
                                               network_at(hertz()[i], s).impedances);
      network.push_back(network_at(hertz()[i], best));
      if (!all_travel(hertz()[i])) continue;
      gain.note(largest_gain(s, all_driven_, network.back().impedances) - 1, hertz()[i]);
      const Eigen::MatrixXcd square = s(all_driven_, Eigen::all);
      if (square.rows() > 1 || count_ == 1) {
        asymmetry.note((square - square.transpose()).cwiseAbs().maxCoeff(), hertz()[i]);
      }
    }
    check_balance(pool_->imbalance, log);
    check_passivity(gain, log);
    check_reciprocity(asymmetry, log);
    space().ranks.on_root([&] {
      if (touchstone_) write_touchstone(network, *touchstone_);
      results::ResultTable& table = own_result().start_values();
      for (const io::NetworkPoint& point : network) table.add_row(network_row(point, all_driven_));
    });
    return true;
  }

  signal::Pulse pulse_;
  int count_;
  std::vector<int> all_driven_;  // the port of each turn
  int turn_, driven_;
  std::shared_ptr<Pool> pool_;
  std::optional<std::filesystem::path> touchstone_;  // which takes the whole matrix
};

/// The ports to drive, counted from 0.
std::vector<int> read_drive(const config::Table& table, const em::EmSettings& em) {
  std::vector<int> ports;
  const std::optional<config::Value> drive = table.find("drive");
  if (!drive) {
    ports.resize(em.ports.size());
    std::iota(ports.begin(), ports.end(), 0);
    return ports;
  }
  for (const config::Value& item : drive->list()) {
    const int port = static_cast<int>(item.integer(1, std::ssize(em.ports))) - 1;
    if (std::ranges::find(ports, port) != ports.end()) {
      item.fail("this port is listed twice. Each takes one turn.");
    }
    ports.push_back(port);
  }
  if (ports.empty()) drive->fail("the list is empty. Give at least one port, or leave it out to drive all.");
  return ports;
}

void add_port_turns(const config::Table& table, em::EmSettings& em) {
  if (em.ports.empty()) table["type"].fail("the case has no [[port]]. Add one for each way in.");
  require_sole_drive(table, em, "drives each port in turn");
  const signal::Waveform pulse{signal::Pulse::for_ports(table["band"].band()), table["band"].origin()};
  std::vector<em::Turn> turns;
  for (const int port : read_drive(table, em)) {
    if (!turns.empty()) em.turns.suffixes.push_back(fmt::format("_port{}", port + 1));
    turns.push_back({em::port_drive(port, 1, pulse, table.origin()), fmt::format("port {}", port + 1), port});
  }
  em.sources.push_back(turns.front().source);
  em.turns.rough_count = static_cast<int>(turns.size());
  em.turns.plan = [turns](const dg::Discretisation& /*space*/) { return turns; };
}

MonitorRecipe read_s_parameters(const config::Table& table, const MonitorContext& context) {
  if (context.has_particles || context.has_clusters) {
    table["type"].fail("S-parameters are those of the fields alone. Give the particles a case of their own.");
  }
  const std::string& name = context.settings.name;
  const dg::Frequencies frequencies = read_frequencies(table, context.em);
  config::Requirements needs = spectrum_requirements(frequencies, context);
  const std::vector<int> driven = read_drive(table, context.em);
  needs.results = {{name + ".csv"}};
  if (driven.size() == context.em.ports.size()) {
    needs.results.push_back({io::touchstone_path("", name, static_cast<int>(driven.size()))});
  }
  needs.is_comparable = true;
  return pooled_recipe<SParameterMonitor>(needs, frequencies, name, frequencies, driven);
}

}  // namespace

MonitorType s_parameters_monitor() {
  return {"s_parameters",
          "The scattering matrix and the input impedances. It drives each port in turn, and every other "
          "monitor sees each turn.",
          {{"band", "2 frequencies", "The band of the pulse that drives the ports."},
           {"frequencies", "frequencies, or an integer",
            "A list of frequencies, or a count of them spread evenly over `band`.", "201"},
           {"drive", "integers", "The ports that take a turn, counted from 1. By default, all."}},
          read_s_parameters,
          add_port_turns};
}

}  // namespace curlew::monitors
