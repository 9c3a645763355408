#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "monitors/field_frames.hpp"
#include "monitors/resonance/mode_meter.hpp"
#include "results/dataset.hpp"

namespace curlew::monitors {

struct ResonancesSettings {
  Band band;
  Origin origin;
  std::optional<BeamAxis> axis;
  bool saves_fields = false;

  bool asks_for_shapes() const { return axis || saves_fields; }
  /// A lossless mode never decays, so a run that ends by itself records until close modes can be told apart.
  double seconds_to_record(double at_least = 0) const {
    constexpr double periods = 30, beats = 12;
    return (asks_for_shapes() ? 2 : 1) *
           std::max({periods / band.centre(), beats / (band.high - band.low), at_least});
  }
};

/// The results and the messages of a `resonances` monitor. All ranks must make each call.
class ResonanceReport {
 public:
  ResonanceReport(std::string name, ResonancesSettings settings, const dg::Discretisation& space);

  /// The result's description, with no values yet.
  results::Dataset dataset() const;
  void advise(Log& log) const;
  void open(const std::filesystem::path& folder);
  /// `result` and the dataset's values are on the root only. Without `shapes`, Q comes from the decay rate.
  void write(const signal::Resonances& result, const ModeShapes* shapes, results::Dataset& dataset, Log& log);

 private:
  struct Mode {
    signal::Resonance heard;
    std::optional<ModeFigures> figures;
    std::optional<double> quality_by_losses;

    double quality() const { return quality_by_losses.value_or(heard.quality); }
  };

  Mode examine(const signal::Resonance& heard, const std::vector<signal::Resonance>& all,
               const ModeShapes* shapes);
  std::vector<double> row_of(const Mode& mode) const;
  void point_out_doubts(const std::vector<Mode>& modes, Log& log) const;

  std::string name_;
  ResonancesSettings settings_;
  const dg::Discretisation& space_;
  ModeMeter meter_;
  std::optional<FieldFrames> frames_;
  std::vector<double> saved_;  // the frequencies of the frames
};

}  // namespace curlew::monitors
