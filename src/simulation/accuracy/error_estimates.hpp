#pragma once

#include <map>

#include "parallel/rank_groups.hpp"
#include "results/amplitude_curves.hpp"
#include "simulation/accuracy/static_error.hpp"

namespace curlew::simulation {

/// The error of one result, in the measure of `[solver] accuracy`.
struct ErrorEstimate {
  double scheme = 0;    ///< of the polynomials and the time steps
  double geometry = 0;  ///< of the mesh's surfaces
  double other = 0;     ///< of the run's end and of the media's fits, which no mesh changes
  double shift_share = results::shift_per_error;  ///< the error in frequency, over the first two
  results::AmplitudeCurves curves;
  double of_quality = 0;  ///< the part of `scheme` that is in a mode's Q, which the curves do not show
  double of_mixing = 0;   ///< of a Q, by the mixing of close modes, which leaves their frequencies right
  bool has_frequencies = true;

  double of_the_mesh() const { return std::max(scheme + geometry, of_mixing); }
  double total() const { return std::min(of_the_mesh() + other, 1.0); }
  double in_frequency() const {
    return std::min(shift_share * (scheme + geometry), results::shift_per_error);
  }
};

/// Collects the errors of a run's turns, and gives each spectral result and mode its estimate.
class ErrorEstimates {
 public:
  /// `keeps_indicators` says whether the mesh may be refined afterwards.
  explicit ErrorEstimates(bool keeps_indicators) : keeps_indicators_(keeps_indicators) {}

  // All ranks must make these four calls.
  /// For a column whose monitors are closed. The call is collective within its group.
  void add(const ErrorMeter& meter, std::span<monitors::Monitor* const> monitors);
  void add(const StaticError& error, const mesh::MeshPart& part);
  /// Takes what all groups have added to the root.
  void gather(const parallel::RankGroups& groups);
  void serialize(const checkpoint::State& state);

  // The rest is for the root, once the run has ended.
  void conclude(const std::vector<results::Dataset>& results,
                const std::vector<monitors::SpectralReport>& reports, const CaseSettings& settings,
                bool has_converged);
  /// By the results' names.
  std::map<std::string, ErrorEstimate>& all() { return estimates_; }
  const std::map<std::string, ErrorEstimate>& all() const { return estimates_; }
  /// By global element.
  const std::vector<ErrorIndicator>& indicators() const { return indicators_; }

  /// Gives a table of modes the errors of each.
  void annotate(results::Dataset& result) const;
  /// The largest error that ports or sharp emitters cause in any result, which no mesh would mend.
  double of_the_model() const;
  void add_to(results::Json& summary) const;

 private:
  void take(const ErrorBudget& budget);
  void take(std::span<const ErrorIndicator> indicators, const mesh::MeshPart& part);

  bool keeps_indicators_;
  double of_sharp_emitters_ = 0;
  std::vector<ErrorBudget> added_, budgets_;
  std::vector<std::pair<std::int32_t, ErrorIndicator>> own_indicators_;
  std::int64_t element_count_ = 0;
  std::vector<ErrorIndicator> indicators_;
  std::map<std::string, ErrorEstimate> estimates_;
  std::map<std::string, double> of_mixing_;  // known only once a search for modes has ended
};

}  // namespace curlew::simulation
