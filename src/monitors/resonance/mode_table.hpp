// The columns of a table of modes.
#pragma once

#include "config/requirements.hpp"
#include "monitors/resonance/mode_meter.hpp"
#include "results/dataset.hpp"
#include "signal/harmonic_inversion.hpp"

namespace curlew::monitors {

struct ResonancesSettings {
  Band band;
  Origin origin;
  std::optional<BeamAxis> axis;
  bool saves_fields = false;
  bool finds_all = false;  ///< by trial fields, since nothing excites the model

  bool asks_for_shapes() const { return axis || saves_fields || finds_all; }
  /// A lossless mode never decays, so a run that ends by itself records until close modes can be told apart.
  double seconds_to_record(double at_least = 0) const {
    constexpr double periods = 30, beats = 12;
    return (asks_for_shapes() ? 2 : 1) *
           std::max({periods / band.centre(), beats / (band.high - band.low), at_least});
  }
  /// What both ways of finding modes need.
  config::Requirements requirements(const std::string& name, const config::RunSize& size) const;
};

struct ModeRow {
  signal::Resonance heard;
  double quality;
  ModeFigures figures;  ///< NaN where the fields are not known
};

class ModeTable {
 public:
  ModeTable(const ResonancesSettings& settings, const dg::Media& media, int port_count);

  /// With no values yet.
  results::Dataset dataset(const std::string& name) const;
  std::vector<double> row_of(const ModeRow& mode) const;

 private:
  struct Column {
    results::Variable variable;
    std::function<double(const ModeRow&)> value;
  };

  void add(const std::string& unit, const std::string& name, bool is_compared,
           std::function<double(const ModeRow&)> value);
  void add_figures_of_merit(const BeamAxis& axis);

  ResonancesSettings settings_;
  std::vector<Column> columns_;
};

}  // namespace curlew::monitors
