#pragma once

#include "monitors/field_frames.hpp"
#include "monitors/monitor.hpp"
#include "monitors/resonance/mode_shapes.hpp"
#include "monitors/resonance/mode_table.hpp"

namespace curlew::monitors {

/// The results and the messages of a `resonances` monitor. All ranks must make each call that writes. The
/// dataset's values are on the root only.
class ResonanceReport {
 public:
  ResonanceReport(std::string name, ResonancesSettings settings, const Subject& subject);

  /// The result's description, with no values yet.
  results::Dataset dataset() const { return table_.dataset(name_); }
  void advise(Log& log) const;
  void require_steps_that_follow(double step) const;
  void open(const std::filesystem::path& folder);

  /// For the modes of a ring-down, which only the root knows. `shapes` may be null.
  void write_heard(const signal::Resonances& result, const ModeShapes* shapes, results::Dataset& dataset,
                   Log& log);
  /// For those of a search.
  Sensitivity write_found(const std::vector<signal::Resonance>& found,
                          const std::function<dg::PhasorField(std::size_t)>& field_of,
                          results::Dataset& dataset, Log& log);

 private:
  ModeRow examine(const signal::Resonance& heard, const std::vector<signal::Resonance>& all,
                  const ModeShapes* shapes);
  void save(const dg::PhasorField& field, double hertz);
  void publish(const std::vector<ModeRow>& modes, results::Dataset& dataset, Log& log);
  void point_out_doubts(const std::vector<ModeRow>& modes, Log& log) const;
  std::string band_in_words() const;

  std::string name_;
  ResonancesSettings settings_;
  const dg::Discretisation& space_;
  ModeMeter meter_;
  ModeTable table_;
  bool may_go_by_decay_;  // as release 0.1 did, in a run that it began
  std::optional<FieldFrames> frames_;
  std::vector<double> saved_;  // the frequencies of the frames
};

}  // namespace curlew::monitors
