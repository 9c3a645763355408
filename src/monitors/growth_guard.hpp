#pragma once

#include "monitors/monitor.hpp"

#include "monitors/participant.hpp"

namespace curlew {

/// Tells when the energy grows faster than the sources can explain. A PML can make it do so, where a guide
/// with backward waves runs into it, and no look at the media alone shows every such guide.
class GrowthTest {
 public:
  /// Whether the media can make the fields grow at all.
  static bool applies_to(const Media& media);

  /// `end_time` and `step` say how far a formula is to be searched for its end.
  GrowthTest(const Discretisation& space, const std::vector<SourceSettings>& sources, double end_time,
             double step);

  /// Whether the energy is to be measured now. The gaps grow with the time.
  bool is_due(std::int64_t instant, double time) const { return time >= start_ && instant >= next_; }
  /// Takes the energy of all ranks, and throws a SharedError if it has grown too much.
  void note(std::int64_t instant, double time, double joules);
  /// For fields that have been set anew.
  void forget() { history_.clear(); }

 private:
  double start_ = 0;        // once the pulses and ramps are over
  bool has_sines_ = false;  // which go on for ever
  std::int64_t next_ = 0;
  std::vector<double> history_;
};

/// Ends a run with an error if it fails that test. It writes nothing.
std::unique_ptr<Participant> make_growth_guard(const Solver& solver,
                                               const std::vector<SourceSettings>& sources);

}  // namespace curlew
