#include "results/result_curves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "output/touchstone.hpp"

namespace curlew {
namespace {

using Rows = ResultCurve::Rows;

/// By the polynomial through the nearest rows, of an order above that of the steps.
double value_at(double time, const std::vector<double>& times, const std::vector<double>& values) {
  const std::ptrdiff_t count = std::min<std::ptrdiff_t>(6, std::ssize(times));
  const std::ptrdiff_t next = std::lower_bound(times.begin(), times.end(), time) - times.begin();
  const std::ptrdiff_t first = std::clamp<std::ptrdiff_t>(next - count / 2, 0, std::ssize(times) - count);
  double sum = 0;
  for (std::ptrdiff_t i = first; i < first + count; ++i) {
    double weight = 1;
    for (std::ptrdiff_t k = first; k < first + count; ++k) {
      if (k != i) weight *= (time - times[k]) / (times[i] - times[k]);
    }
    sum += weight * values[i];
  }
  return sum;
}

class CurveReader {
 public:
  CurveReader(const CaseSettings& settings, std::filesystem::path folder)
      : settings_(settings), folder_(std::move(folder)) {}

  std::vector<ResultCurve> read() && {
    for (const MonitorSettings& monitor : settings_.monitors) add(monitor);
    for (const ParticleSettings& set : settings_.particles) {
      add(set.name, Rows::fixed, "position_m", {"x_m", "y_m", "z_m"});
      add(set.name, Rows::fixed, "momentum_eV", {"px_eV", "py_eV", "pz_eV"});
    }
    for (const ClusterSettings& set : settings_.clusters) {
      add(set.name, Rows::fixed, "position_m", {"x_m", "y_m", "z_m"});
    }
    for (const TallySettings& tally : settings_.tallies) add_each(tally.name, Rows::fixed, {"flux_per_m2"});
    return std::move(curves_);
  }

 private:
  void add(const MonitorSettings& monitor) {
    const std::string& name = monitor.name;
    if (monitor.part<ProbeSettings>() != nullptr) {
      add(name, Rows::times, "E_V_per_m", {"Ex_V_per_m", "Ey_V_per_m", "Ez_V_per_m"});
      add(name, Rows::times, "H_A_per_m", {"Hx_A_per_m", "Hy_A_per_m", "Hz_A_per_m"});
    } else if (monitor.part<EnergySettings>() != nullptr) {
      add_each(name, Rows::times, {"field_J", "kinetic_J"});
    } else if (monitor.part<ResonancesSettings>() != nullptr) {
      add_each(name, Rows::modes,
               {"frequency_Hz", "Q", "R_over_Q_ohm", "shunt_impedance_ohm", "peak_surface_E_V_per_m",
                "peak_surface_H_A_per_m"});
    } else if (monitor.part<SurfaceSpectrumSettings>() != nullptr) {
      add_each(name, Rows::fixed,
               {"power_W", "scattering_m2", "absorption_m2", "extinction_m2", "backscatter_m2", "directivity",
                "rcs_m2", "gain", "realised_gain", "radiation_efficiency"});
    } else if (monitor.part<SParameterSettings>() != nullptr) {
      add_network(name, static_cast<int>(settings_.ports.size()));
    }
  }

  void add(const std::string& result, Rows rows, const std::string& quantity,
           std::vector<std::string> columns) {
    if (rows != Rows::fixed) columns.emplace_back(rows == Rows::times ? "time_s" : "frequency_Hz");
    ResultCurve curve{result, quantity, ResultTable(folder_, result).read(columns), rows};
    if (rows != Rows::fixed) {
      curve.places = std::move(curve.components.back());
      curve.components.pop_back();
    }
    curves_.push_back(std::move(curve));
  }

  /// Those of the columns that the result has.
  void add_each(const std::string& result, Rows rows, const std::vector<std::string>& columns) {
    const ResultTable table(folder_, result);
    for (const std::string& column : columns) {
      if (table.has(column)) add(result, rows, column, {column});
    }
  }

  void add_network(const std::string& result, int ports) {
    const std::vector<NetworkPoint> points = read_touchstone(touchstone_path(folder_, result, ports), ports);
    for (int entry = 0; entry < ports * ports; ++entry) {
      ResultCurve& curve =
          curves_.emplace_back(ResultCurve{result, scattering_name(entry, ports), ResultTable::Columns(2)});
      for (const NetworkPoint& point : points) {
        curve.components[0].push_back(point.scattering[entry].real());
        curve.components[1].push_back(point.scattering[entry].imag());
      }
    }
  }

  const CaseSettings& settings_;
  std::filesystem::path folder_;
  std::vector<ResultCurve> curves_;
};

}  // namespace

double ResultCurve::peak() const {
  double largest = NAN;
  for (std::size_t row = 0; row < size(); ++row) {
    double magnitude = 0;
    for (const std::vector<double>& component : components) magnitude = std::hypot(magnitude, component[row]);
    largest = std::fmax(largest, magnitude);
  }
  return largest;
}

double ResultCurve::distance_to(const ResultCurve& other) const {
  if (rows == Rows::times ? places.empty() : size() != other.size()) return NAN;
  ResultCurve difference = other;
  for (std::size_t axis = 0; axis < components.size(); ++axis) {
    for (std::size_t row = 0; row < other.size(); ++row) {
      // Runs that end by themselves do so at different times.
      difference.components[axis][row] -= rows != Rows::times ? components[axis][row]
                                          : other.places[row] > places.back()
                                              ? NAN
                                              : value_at(other.places[row], places, components[axis]);
    }
  }
  return difference.peak();
}

ResultCurve ResultCurve::mode_at(double hertz) const {
  const auto nearest = std::min_element(places.begin(), places.end(), [&](double a, double b) {
    return std::abs(a - hertz) < std::abs(b - hertz);
  });
  ResultCurve mode{result, quantity, ResultTable::Columns(1), rows};
  if (constexpr double near = 0.05; nearest != places.end() && std::abs(*nearest / hertz - 1) < near) {
    mode.components[0] = {components[0][nearest - places.begin()]};
    mode.places = {*nearest};
  }
  return mode;
}

std::vector<ResultCurve> read_curves(const CaseSettings& settings, const std::filesystem::path& folder) {
  return CurveReader(settings, folder).read();
}

}  // namespace curlew
