#include "simulation/accuracy/error_estimates.hpp"

#include <nlohmann/json.hpp>

#include "monitors/convergence.hpp"
#include "parallel/gather.hpp"

namespace curlew::simulation {
namespace {

/// The Q by which the scheme's damping counts for each mode. A radiating mode's field has errors of that
/// size. A mode with a far higher Q is trapped, and its Q comes from the power that leaves.
std::vector<double> qualities_in(const results::Dataset& modes, const em::EmSettings& em) {
  const bool is_open = !em.port_surfaces().empty() || std::ranges::any_of(em.materials, [](const auto& each) {
    return each.material.is_pml;
  }) || std::ranges::any_of(em.boundaries, [](const auto& each) { return each.boundary.is_open; });
  constexpr double trapped = 1000;
  std::vector<double> qualities = modes.table()->read({"Q"}).front();
  for (double& quality : qualities) quality = is_open && quality < trapped ? quality : 0;
  return qualities;
}

/// The largest change of a mode's wall loss, if the mesh's error has turned it towards its neighbours.
double error_of_mixing(const monitors::Sensitivity& modes, const ErrorBudget& budget) {
  // The elements' errors couple two modes with either sign, whereas they all shift one mode the same way.
  constexpr double coupling_per_shift = 0.1;
  std::vector<double> errors(modes.hertz.size());
  for (const auto& [mode, distance, other_loss, mutual_loss] : modes.close_modes) {
    const ErrorBudget::Entry entry = budget.at(modes.hertz[mode]);
    const double contrast = std::abs(1 - other_loss) / 2;
    // Modes with orthogonal currents are pure, so the turn goes no further.
    const double turn = std::fmin(2 * coupling_per_shift * (entry.shift() + entry.amplitude) / distance,
                                  std::atan2(mutual_loss, contrast));
    errors[mode] += mutual_loss * std::sin(turn) - contrast * (1 - std::cos(turn));
  }
  return std::ranges::max(errors);
}

ErrorEstimate estimate_of(const ErrorBudget& budget, const results::Dataset* result,
                          const em::EmSettings& em) {
  results::AmplitudeCurves curves = result != nullptr
                                        ? results::AmplitudeCurves::of(*result).without(budget.unjudged)
                                        : results::AmplitudeCurves{};
  // A weak curve takes less of the error than a strong one, but counts on its own scale.
  const double weakness = 1 / std::sqrt(curves.weakest_share()), steepness = curves.steepness();
  ErrorEstimate worst;
  double shift = 0, of_quality = 0;
  const auto note = [&](const ErrorBudget::Entry& entry) {
    // The meter's few frequencies may all lie beside a resonance that the result shows.
    const double per_shift =
        error_per_shift(entry.dwell > 0 ? std::max(weakness * entry.dwell, steepness) : 0);
    const ErrorEstimate own{per_shift * entry.scheme + weakness * entry.amplitude,
                            per_shift * entry.geometry};
    if (own.of_the_mesh() > worst.of_the_mesh()) worst = own;
    shift = std::max(shift, entry.shift());
  };
  if (result != nullptr && curves.are_modes && !curves.hertz.empty()) {
    const std::vector<double> qualities = qualities_in(*result, em);
    for (std::size_t i = 0; i < qualities.size(); ++i) {
      ErrorBudget::Entry entry = budget.at(curves.hertz[i]);
      entry.amplitude *= 3 * qualities[i];  // 2, and a margin
      of_quality = std::max(of_quality, entry.amplitude);
      note(entry);
    }
  } else {
    std::ranges::for_each(budget.entries, note);
  }
  if (worst.of_the_mesh() > 0) {
    worst.shift_share = std::min(shift / worst.of_the_mesh(), results::shift_per_error);
  }
  worst.curves = std::move(curves);
  worst.of_quality = of_quality;
  return worst;
}

}  // namespace

void ErrorEstimates::add(const ErrorMeter& meter, std::span<monitors::Monitor* const> monitors) {
  const mesh::MeshPart& part = meter.space().part;
  const auto errors = meter.space().ranks.make_together([&] { return meter.errors(); });
  std::vector<ErrorIndicator> indicators(keeps_indicators_ ? part.size() : 0);
  for (const monitors::Monitor* monitor : monitors) {
    const std::optional<monitors::Sensitivity> sensitivity = monitor->sensitivity();
    if (!sensitivity) continue;
    ErrorBudget budget =
        ErrorBudget::of(monitor->result().name, *sensitivity, meter,
                        sensitivity->contents.empty() ? errors : meter.errors_in(*sensitivity), indicators);
    if (!sensitivity->close_modes.empty()) of_mixing_[budget.name] = error_of_mixing(*sensitivity, budget);
    if (meter.space().ranks.is_root()) added_.push_back(std::move(budget));
  }
  take(indicators, part);
}

void ErrorEstimates::add(const StaticError& error, const mesh::MeshPart& part) {
  estimates_[em::electrodes_name] = {.scheme = error.scheme,
                                     .geometry = error.geometry,
                                     .other = error.of_sharp_emitters,
                                     .has_frequencies = false};
  of_sharp_emitters_ = error.of_sharp_emitters;
  if (keeps_indicators_) take(error.indicators, part);
}

void ErrorEstimates::take(std::span<const ErrorIndicator> indicators, const mesh::MeshPart& part) {
  own_indicators_.resize(indicators.size());
  for (std::size_t i = 0; i < indicators.size(); ++i) {
    own_indicators_[i].first = part.elements[i].number.value();
    own_indicators_[i].second.add(indicators[i]);
  }
  element_count_ = part.outline.element_count;
}

void ErrorEstimates::take(const ErrorBudget& budget) {
  const auto known = std::ranges::find(budgets_, budget.name, &ErrorBudget::name);
  known != budgets_.end() ? known->join(budget) : budgets_.push_back(budget);
}

void ErrorEstimates::gather(const parallel::RankGroups& groups) {
  for (const ErrorBudget& budget : gathered_at_root(groups.all(), std::exchange(added_, {}))) take(budget);
  for (const auto& [element, own] : gathered_at_root(groups.all(), std::exchange(own_indicators_, {}))) {
    indicators_.resize(element_count_);
    indicators_.at(element).add(own);
  }
}

void ErrorEstimates::serialize(const checkpoint::State& state) {
  state.of_root("errors", budgets_, indicators_);
}

void ErrorEstimates::conclude(const std::vector<results::Dataset>& results,
                              const std::vector<monitors::SpectralReport>& reports,
                              const CaseSettings& settings, bool has_converged) {
  for (const ErrorBudget& budget : budgets_) {
    const auto result = std::ranges::find(results, budget.name, &results::Dataset::name);
    const bool has_table = result != results.end() && !result->axes.empty();
    ErrorEstimate& estimate = estimates_[budget.name] =
        estimate_of(budget, has_table ? &*result : nullptr, settings.em);
    estimate.of_mixing = of_mixing_[budget.name];
    // An amplitude changes by about half as much as a permittivity.
    estimate.other = settings.em.material_fits.error_of_tables() / 2 + budget.of_the_ports;
    if (const auto report = std::ranges::find(reports, budget.name, &monitors::SpectralReport::name);
        report != reports.end()) {
      // What is left beyond the tolerance of a converged run is round-off, which only shifts a peak.
      estimate.other += has_converged ? std::min(report->truncation_error, monitors::Convergence::tolerance)
                                      : report->truncation_error;
    }
    const auto is_measured = [](const ErrorBudget::Entry& entry) { return entry.scheme > 0; };
    if (std::ranges::none_of(budget.entries, is_measured)) estimate.other = 1;
    if (result == results.end() || !estimate.curves.are_modes) continue;
    const results::ResultTable::Columns modes = result->table()->read({"frequency_Hz", "fit_error_Hz"});
    double spread = 0;
    for (std::size_t i = 0; i < modes[0].size(); ++i) spread = std::fmax(spread, modes[1][i] / modes[0][i]);
    estimate.other += spread / results::shift_per_error;
  }
}

void ErrorEstimates::annotate(results::Dataset& result) const {
  const auto found = estimates_.find(result.name);
  if (found == estimates_.end() || !found->second.curves.are_modes) return;
  const ErrorEstimate& estimate = found->second;
  const ErrorBudget& budget = *std::ranges::find(budgets_, result.name, &ErrorBudget::name);
  double worst = std::numeric_limits<double>::min();
  for (const double hertz : estimate.curves.hertz) worst = std::max(worst, budget.at(hertz).shift());

  const std::shared_ptr<const results::ResultTable> old = result.table();
  const std::vector<std::string> columns = result.columns();
  result.variables.insert(result.variables.end(), {results::unplotted("", "estimated_error"),
                                                   results::unplotted("", "estimated_frequency_error")});
  results::ResultTable& table = result.start_values();
  old->for_each_row(columns, old->all_rows(), [&](std::span<const double> row) {
    const double share = budget.at(row[0]).shift() / worst;
    table.add_row(row);
    table.add_row(std::array{std::min(share * estimate.of_the_mesh() + estimate.other, 1.0),
                             share * estimate.in_frequency()});
  });
}

double ErrorEstimates::of_the_model() const {
  double worst = of_sharp_emitters_;
  for (const ErrorBudget& budget : budgets_) worst = std::max(worst, budget.of_the_ports);
  return worst;
}

void ErrorEstimates::add_to(results::Json& summary) const {
  for (const auto& [name, estimate] : estimates_) {
    summary["results"][name]["estimated_error"] = estimate.total();
    if (estimate.has_frequencies) {
      summary["results"][name]["estimated_frequency_error"] = estimate.in_frequency();
    }
  }
}

}  // namespace curlew::simulation
