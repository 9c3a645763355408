#pragma once

#include "monitors/monitor.hpp"

namespace curlew::monitors {

/// Detects energy that grows faster than the sources can explain. A PML causes this where a guide with
/// backward waves runs into it, and the media alone do not reveal every such guide.
class GrowthTest {
 public:
  /// Whether the media can make the fields grow at all.
  static bool applies_to(const dg::Media& media);

  /// `end_time` and `step` bound the search for the end of a formula waveform.
  GrowthTest(const dg::Discretisation& space, const std::vector<em::SourceSettings>& sources, double end_time,
             double step);

  /// Whether the energy is to be measured now. The intervals grow with time.
  bool is_due(std::int64_t instant, double time) const { return time >= start_ && instant >= next_; }
  /// Takes the energy of all ranks, and throws a SharedError if it has grown too much.
  void note(std::int64_t instant, double time, double joules);
  /// Clears the history, for when the fields have been reset.
  void forget() { history_.clear(); }

 private:
  double start_ = 0;        // when the pulses and ramps are over
  bool has_sines_ = false;  // sines drive the fields for ever
  std::int64_t next_ = 0;
  std::vector<double> history_;
};

/// Ends a run with an error if it fails the GrowthTest. It writes nothing.
std::unique_ptr<Participant> make_growth_guard(const dg::Solver& solver,
                                               const std::vector<em::SourceSettings>& sources);

}  // namespace curlew::monitors
