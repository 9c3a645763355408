#include <fmt/format.h>

#include <Eigen/Dense>
#include <algorithm>

#include "em/sources/port_case.hpp"
#include "io/tables/touchstone.hpp"
#include "monitors/spectral/spectral_monitor.hpp"
#include "monitors/spectrum_case.hpp"

namespace curlew::monitors {
namespace {

std::vector<std::string> parts_of(const std::string& number, const std::string& unit = "") {
  return {number + "_real" + unit, number + "_imag" + unit};
}

results::Chart chart_of_drive(const results::ResultTable& table, int driven, int ports) {
  constexpr double floor = -100;
  results::Chart chart{ports == 1 ? "S11" : fmt::format("port {} driven", driven + 1),
                       {"frequency", "Hz"},
                       {"magnitude", "dB", 0, 0}};
  for (int entry = driven; entry < ports * ports; entry += ports) {
    results::Series& series = chart.series.emplace_back(
        results::Series{io::scattering_name(entry, ports), table.read({"frequency_Hz"})[0]});
    table.for_each_row(parts_of(series.name), table.all_rows(), [&](std::span<const double> s) {
      series.y.push_back(std::max(results::decibels(s[0] * s[0] + s[1] * s[1]), floor));
    });
  }
  return chart;
}

results::Chart input_impedance_chart(const results::ResultTable& table) {
  const results::ResultTable::Columns ohms =
      table.read({"frequency_Hz", "Z1_input_real_ohm", "Z1_input_imag_ohm"});
  return results::Chart{"input impedance at port 1",
                        {"frequency", "Hz"},
                        {"impedance", "Ω"},
                        {{"resistance", ohms[0], ohms[1]}, {"reactance", ohms[0], ohms[2]}}};
}

/// A row for each frequency: each port's input and line impedance, and then S, row after row. Each complex
/// number is two columns. S is left out of the CSV file, since the Touchstone file has it.
results::Dataset network_dataset(const std::string& name, int ports) {
  results::Dataset result{name, {results::frequency_axis}};
  for (int port = 1; port <= ports; ++port) {
    for (const char* what : {"input", "line"}) {
      const std::string label = fmt::format("Z{}_{}", port, what);
      result.variables.push_back({label, "Ω", parts_of(label, "_ohm"), label + "_ohm", false, false});
    }
  }
  for (int entry = 0; entry < ports * ports; ++entry) {
    const std::string label = io::scattering_name(entry, ports);
    result.variables.push_back({.label = label,
                                .columns = parts_of(label),
                                .whole = label,
                                .is_plotted = false,
                                .is_in_csv = false});
  }
  result.own_figures = [ports](const results::Dataset& own) {
    std::vector<results::Figure> figures(ports + 1, input_impedance_chart(*own.table()));
    for (int driven = 0; driven < ports; ++driven) {
      figures[driven] = chart_of_drive(*own.table(), driven, ports);
    }
    return figures;
  };
  return result;
}

/// The largest ratio of output to input power, for the passivity check. With a complex line impedance Z, the
/// squared travelling waves are not powers, so S is first renormalised to |Z|.
double largest_gain(const Eigen::MatrixXcd& s, const std::vector<std::complex<double>>& impedances) {
  const Eigen::VectorXcd turns =
      Eigen::VectorXcd::Map(impedances.data(), s.rows()).unaryExpr([](std::complex<double> z) {
        return std::polar(1.0, std::arg(z) / 2);
      });
  const Eigen::MatrixXcd one = Eigen::MatrixXcd::Identity(s.rows(), s.rows());
  const Eigen::MatrixXcd voltages = turns.asDiagonal() * (one + s);
  const Eigen::MatrixXcd currents = turns.conjugate().asDiagonal() * (one - s);
  const Eigen::MatrixXcd renormalised = (voltages - currents) * (voltages + currents).inverse();
  return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd>(renormalised.adjoint() * renormalised)
      .eigenvalues()
      .maxCoeff();
}

/// Takes one pass per port, in order. S = B A⁻¹, for the matrices of reflected and incident waves, so the
/// terminations' small reflections drop out.
class SParameterMonitor final : public SpectralMonitor {
 public:
  SParameterMonitor(const std::string& name, const dg::Frequencies& wanted, const Subject& subject)
      : SpectralMonitor(network_dataset(name, static_cast<int>(subject.excitations.ports.size())), wanted,
                        subject, PowerSinks::Escape::measured),
        pulse_(*subject.em.sources.front().waveform.as<signal::Pulse>()),
        count_(static_cast<int>(excitations().ports.size())),
        incident_(hertz().size(), Eigen::MatrixXcd(count_, count_)),
        reflected_(incident_) {}

  void open(const std::filesystem::path& folder) override {
    path_ = io::touchstone_path(folder, name(), count_);
    space().ranks.on_root([&] { std::filesystem::remove(path_); });
  }

 private:
  bool all_travel(double frequency) const {
    return std::all_of(excitations().ports.begin(), excitations().ports.end(), [&](const em::Port& port) {
      return frequency > port.line().lowest_useful_frequency(frequency);
    });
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
      const bool is_low_edge = pulse_.is_baseband && frequency < small * pulse_.band.high;
      return is_low_edge && loss < small ? std::max(loss, least_loss) / small : 1;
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
        watched.push_back({port.reflected() / ports[driven_].incident(), scale_of(ports, own)});
      }
    }
    return watched;
  }

  void serialize_earlier_passes(const checkpoint::State& state) override {
    std::vector<Complex> waves;
    const auto for_each_wave = [&](const auto& visit) {
      for (std::vector<Eigen::MatrixXcd>* matrices : {&incident_, &reflected_}) {
        for (Eigen::MatrixXcd& matrix : *matrices) std::for_each_n(matrix.data(), driven_ * count_, visit);
      }
    };
    for_each_wave([&](Complex wave) { waves.push_back(wave); });
    state.common("passes", driven_, waves, imbalance_.share, imbalance_.hertz);
    std::size_t next = 0;
    for_each_wave([&](Complex& wave) { wave = waves.at(next++); });
  }

  void end_pass() {
    const std::vector<std::vector<em::PortPhasors>> ports = port_phasors();
    for (std::size_t i = 0; i < ports.size(); ++i) {
      for (int port = 0; port < count_; ++port) {
        incident_[i](port, driven_) = ports[i][port].incident();
        reflected_[i](port, driven_) = ports[i][port].reflected();
      }
    }
    for (const PowerSinks::Budget& budget : budgets()) {
      const std::vector<em::PortPhasors>& own = ports[budget.frequency];
      if (!all_travel(hertz()[budget.frequency])) continue;
      imbalance_.note(std::abs(accepted_power(own) - budget.heat() - budget.escaped) / incident_power(own),
                      hertz()[budget.frequency]);
    }
  }

  /// The network's parameters, de-embedded to the ports' reference planes.
  io::NetworkPoint network_at(double frequency, const Eigen::MatrixXcd& at_ports) const {
    io::NetworkPoint point{frequency};
    std::vector<Complex> shifts;
    for (const em::Port& port : excitations().ports) {
      point.impedances.push_back(port.line().line_impedance(frequency));
      point.propagations.push_back(port.line().propagation(frequency));
      shifts.push_back(std::exp(point.propagations.back() * port.settings().reference_offset));
    }
    for (int row = 0; row < count_; ++row) {
      for (int column = 0; column < count_; ++column) {
        point.scattering.push_back(shifts[row] * at_ports(row, column) * shifts[column]);
      }
    }
    return point;
  }

  std::vector<double> row_of(const io::NetworkPoint& point) const {
    std::vector<double> row{point.hertz};
    for (int port = 0; port < count_; ++port) {
      const Complex line = point.impedances[port];
      const Complex reflection = point.scattering[port * count_ + port];
      const Complex input = line * (1.0 + reflection) / (1.0 - reflection);
      row.insert(row.end(), {input.real(), input.imag(), line.real(), line.imag()});
    }
    for (const Complex entry : point.scattering) row.insert(row.end(), {entry.real(), entry.imag()});
    return row;
  }

  bool finish(Log& log) override {
    end_pass();
    if (++driven_ < count_) return false;
    std::vector<io::NetworkPoint> network;
    Worst gain;
    Worst asymmetry;
    for (std::size_t i = 0; i < hertz().size(); ++i) {
      const Eigen::MatrixXcd s = reflected_[i] * incident_[i].inverse();
      network.push_back(network_at(hertz()[i], s));
      if (!all_travel(hertz()[i])) continue;
      gain.note(largest_gain(s, network.back().impedances) - 1, hertz()[i]);
      asymmetry.note((s - s.transpose()).cwiseAbs().maxCoeff(), hertz()[i]);
    }
    check_balance(imbalance_, log);
    check_passivity(gain, log);
    check_reciprocity(asymmetry, log);
    space().ranks.on_root([&] {
      write_touchstone(network, path_);
      results::ResultTable& table = own_result().start_values();
      for (const io::NetworkPoint& point : network) table.add_row(row_of(point));
    });
    return true;
  }

  signal::Pulse pulse_;
  int count_;
  int driven_ = 0;
  std::vector<Eigen::MatrixXcd> incident_, reflected_;  // a column for each pass
  Worst imbalance_;
  std::filesystem::path path_;
};

/// For other monitors, the pulse into the first port is the case's source.
void add_port_pulse(const config::Table& table, em::EmSettings& em) {
  if (em.ports.empty()) table["type"].fail("the case has no [[port]]. Add one for each way in.");
  if (!em.sources.empty() || !starts_at_zero(em.initial)) {
    table["type"].fail(
        "this drives each port in turn, and nothing else may drive the fields. Leave out [[source]], "
        "[initial] and any other monitor of this type.");
  }
  em.sources.push_back(em::port_drive(
      0, 1, {signal::Pulse::for_ports(table["band"].band()), table["band"].origin()}, table.origin()));
}

MonitorRecipe read_s_parameters(const config::Table& table, const MonitorContext& context) {
  if (context.has_particles || context.has_clusters) {
    table["type"].fail("S-parameters are those of the fields alone. Give the particles a case of their own.");
  }
  const std::string& name = context.settings.name;
  const dg::Frequencies frequencies = read_frequencies(table, context.em);
  config::Requirements needs = spectrum_requirements(frequencies, context);
  needs.passes = static_cast<int>(context.em.ports.size());
  needs.results = {{name + ".csv"}, {io::touchstone_path("", name, needs.passes)}};
  needs.is_comparable = true;
  return spectral_recipe<SParameterMonitor>(needs, name, frequencies);
}

}  // namespace

MonitorType s_parameters_monitor() {
  return {"s_parameters",
          "The scattering matrix and the input impedances. It drives each port in turn.",
          {{"band", "2 frequencies", "The band of the pulse that drives the ports."},
           {"frequencies", "frequencies, or an integer",
            "A list of frequencies, or a count of them spread evenly over `band`.", "201"}},
          read_s_parameters,
          add_port_pulse};
}

}  // namespace curlew::monitors
