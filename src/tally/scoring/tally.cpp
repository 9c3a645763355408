#include "tally/scoring/tally.hpp"

#include <fmt/format.h>

#include "core/stopwatch.hpp"

namespace curlew::tally {
namespace {

/// The standard error of the mean, over the mean. As in MCNP, it is 0 where nothing scored.
double relative_error(double sum, double squares, double histories) {
  if (histories < 2) return NAN;
  return sum == 0 ? 0 : std::sqrt(std::max(0.0, (histories * (squares / sum / sum) - 1) / (histories - 1)));
}

}  // namespace

Tally::Tally(const TallySettings& settings, bool is_double, ScoringRoom& room, device::Device& device,
             const parallel::Communicator& ranks, Log& log)
    : settings_(settings), device_(device), cells_(settings.cells, device, ranks, log) {
  ranks.together([&] {
    const std::vector<double>& edges = settings.energy_edges;
    const int bins = std::max(0, static_cast<int>(edges.size()) - 1);
    if (static_cast<double>(cells_.count()) * bins > TallySettings::most_places) {
      throw InputError(
          settings.origin,
          fmt::format("{} cells with {} bins each are over the limit of {:g}. Use fewer of either.",
                      cells_.count(), bins, TallySettings::most_places));
    }
    ScoreRule rule{.bounds = std::visit([](const auto& view) { return view.bounds; }, cells_.view()),
                   .types = settings.type_bits(),
                   .cells = cells_.count()};
    // A segment's score is rounded as a whole, so very thin cells need double precision.
    is_double = is_double || cells_.fine_size() < 1e-4 * rule.bounds.longest_side();

    if (bins > 0) {
      rule.energy_edges = tables_.keep(edges).data();
      rule.bins = bins;
      spectrum_.emplace(cells_, rule, settings, is_double, room, device);
      rule.energy_edges = tables_.keep(std::vector{edges.front(), edges.back()}).data();
      rule.bins = 1;
    }
    flux_.emplace(cells_, rule, settings, is_double, room, device);
    if (const auto& response = settings.response) {
      rule.response = {tables_.keep(response->energies).data(), tables_.keep(response->values).data(),
                       static_cast<int>(response->values.size()), response->is_logarithmic};
      response_.emplace(cells_, rule, settings, is_double, room, device);
    }
  });
}

void Tally::for_each_scorer(const std::function<void(Scorer&)>& work) {
  device_.stream().synchronize();
  const Stopwatch clock;
  for (std::optional<Scorer>* scorer : {&flux_, &response_, &spectrum_}) {
    if (*scorer) work(**scorer);
  }
  device_.stream().synchronize();
  kernel_seconds_ += clock.seconds();
}

void Tally::serialize(const checkpoint::State& state) {
  flux_->serialize(state / "flux");
  if (response_) response_->serialize(state / "response");
  if (spectrum_) spectrum_->serialize(state / "spectrum");
}

std::vector<Estimate> Tally::estimates(Scorer& scorer, const HistoryCount& histories,
                                       const parallel::Communicator& ranks) const {
  const Scorer::Totals totals = scorer.totals(ranks);
  const auto count = static_cast<double>(histories.run);
  const auto error_at = [&](std::size_t place) {
    return totals.squares.empty()
               ? NAN
               : relative_error(totals.sums[place], totals.squares[place],
                                static_cast<double>(std::max(histories.run, histories.found)));
  };
  std::vector<Estimate> bins;
  for (std::size_t first = 0; first < totals.sums.size(); first += cells_.count() + 1) {
    Estimate& bin =
        bins.emplace_back(Estimate{std::vector<double>(cells_.count()), std::vector<double>(cells_.count()),
                                   error_at(first + cells_.count())});
#pragma omp parallel for
    for (std::int32_t index = 0; index < cells_.count(); ++index) {
      const Cells::Row row = cells_.row(index);
      bin.values[index] = totals.sums[first + row.cell] / (row.volume * count);
      bin.relative_errors[index] = error_at(first + row.cell);
    }
  }
  return bins;
}

TallyResult Tally::result(const HistoryCount& histories, const parallel::Communicator& ranks) {
  TallyResult result{histories.run,
                     static_cast<std::int64_t>(ranks.sum(static_cast<double>(flux_->crossings())))};
  for (Estimate& only : estimates(*flux_, histories, ranks)) result.flux = std::move(only);
  if (response_) {
    for (Estimate& only : estimates(*response_, histories, ranks)) result.response = std::move(only);
  }
  if (spectrum_) result.spectrum = estimates(*spectrum_, histories, ranks);
  return result;
}

}  // namespace curlew::tally
