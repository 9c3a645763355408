#include "studies/fit_run.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <numeric>

#include "core/stopwatch.hpp"

namespace curlew::studies {
namespace {

/// A run can stop only between rounds, so on the CPU they are short. A GPU needs long ones to be busy.
std::int64_t tracks_a_round(const device::Device& device, const parallel::Communicator& ranks) {
  return ranks.min(device.backend() == device::Backend::cuda ? 1 << 19 : 1024 * omp_get_max_threads());
}

}  // namespace

FitRun::FitRun(const fit::FitSettings& settings, const fit::FitSetup& setup,
               const parallel::Communicator& ranks, Log& log)
    : settings_(settings), setup_(setup), ranks_(ranks), log_(log) {
  const std::int64_t most = tracks_a_round(setup.on_device.device(), ranks);
  input_ = ranks.make_together([&] { return read_fit_input(settings, most, ranks); });
}

bool FitRun::fit(std::vector<ParticleJob>& jobs, const std::function<bool()>& goes_on) {
  const Stopwatch clock;
  fit::Fitter fitter = ranks_.make_together(
      [&] { return fit::Fitter(input_, settings_.hypotheses, settings_.outliers, setup_); });
  const fit::TrackShare& share = input_.share;
  for (Stopwatch since_report; done_ < share.tracks;) {
    const std::int64_t end = share.end_of_round(done_);
    const fit::Fits fits =
        ranks_.make_together([&] { return fitter.fit(share.own_before(done_), share.own_before(end)); });
    results_->add(fits);
    counts_.add(fits);
    done_ = end;
    if (!goes_on()) return false;
    if (since_report.seconds() < (log_.is_live() ? 0.5 : 10)) continue;
    log_.progress(fmt::format("{}: {}%", settings_.name, 100 * done_ / share.tracks),
                  static_cast<double>(done_) / static_cast<double>(share.tracks));
    since_report = {};
  }

  std::vector<std::int64_t> statuses = counts_.statuses;
  ranks_.sum_to_root(statuses);
  jobs.push_back(
      {settings_.name, "tracks", {}, std::nullopt, ranks_.max(fitter.kernel_seconds()), clock.seconds()});
  note_statuses(jobs.back(), statuses, fit::fit_status_names, log_);
  warn_of(jobs.back(), std::reduce(statuses.begin() + 1, statuses.end()),
          "could not be fitted. The column \"status\" says why.", log_);
  counts_.warn_of_misses(ranks_, log_);
  return true;
}

void FitRun::serialize(const checkpoint::State& state) {
  state.common("done", done_);
  for (std::size_t i = 0; i < counts_.statuses.size(); ++i) {
    state.sum("statuses/" + fit::fit_status_names[i], counts_.statuses[i]);
  }
  state.sum("misses", counts_.misses);
  state.sum("hits", counts_.hits);
  state.sum("outliers", counts_.outliers);
  results_->serialize(state);
}

}  // namespace curlew::studies
