#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "monitors/field_frames.hpp"
#include "monitors/mode_meter.hpp"
#include "output/csv_writer.hpp"

namespace curlew {

/// The files and the messages of a `resonances` monitor. All ranks must make each call.
class ResonanceReport {
 public:
  ResonanceReport(std::string name, ResonancesSettings settings, const Discretisation& space);

  void advise(Log& log) const;
  void open(const std::filesystem::path& folder);
  /// The result is the root's. Without shapes, Q is that of the decay.
  void write(const Resonances& result, const ModeShapes* shapes, Log& log);

 private:
  struct Mode {
    Resonance heard;
    std::optional<ModeFigures> figures;
    std::optional<double> quality_by_losses;

    double quality() const { return quality_by_losses.value_or(heard.quality); }
  };

  Mode examine(const Resonance& heard, const std::vector<Resonance>& all, const ModeShapes* shapes);
  void write_row(const Mode& mode);
  void point_out_doubts(const std::vector<Mode>& modes, Log& log) const;

  std::string name_;
  ResonancesSettings settings_;
  const Discretisation& space_;
  ModeMeter meter_;
  std::optional<CsvWriter> file_;
  std::optional<FieldFrames> frames_;
  std::vector<double> saved_;  // the frequencies of the frames
};

}  // namespace curlew
