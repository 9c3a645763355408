#include <fmt/format.h>

#include <numeric>

#include "core/text.hpp"
#include "fit/fit_case.hpp"
#include "fit/fitter.hpp"
#include "tracker.hpp"

namespace curlew {
namespace {

void add_sensors(const FitProblem& problem, fit::FitInput& input) {
  for (const auto& [from, to] : problem.wires) {
    const std::optional<fit::Sensor> wire = fit::wire_between(to_point(from), to_point(to));
    if (!wire) {
      throw InputError(Origin{fmt::format("wire {}", input.sensors.size())},
                       "its two points must be finite, and differ.");
    }
    input.sensors.push_back(*wire);
  }
  input.wire_count = std::ssize(input.sensors);
  for (int number = 0; const auto& [origin, u, v] : problem.planes) {
    const auto plane = fit::plane_through(to_point(origin), to_point(u), to_point(v));
    if (!plane) {
      throw InputError(Origin{fmt::format("plane {}", number)},
                       "its numbers must be finite, and u and v must span a plane.");
    }
    input.sensors.insert(input.sensors.end(), plane->begin(), plane->end());
    ++number;
  }
}

fit::FitInput input_of(const FitProblem& problem) {
  fit::FitInput input;
  add_sensors(problem, input);
  for (const auto& [charge, position, momentum] : problem.guesses) {
    input.guesses.push_back({to_point(position), to_point(momentum), charge, 0, 0});
  }
  std::vector<fit::TrackHit> hits;
  hits.reserve(problem.hits.size() + 2 * problem.plane_hits.size());
  const auto add = [&](const auto& refuse, std::int64_t track, std::int64_t sensor, double distance,
                       double sigma) {
    if (track < 0 || track >= std::ssize(input.guesses)) refuse("its track has no guess.");
    if (!std::isfinite(distance + sigma) || sigma <= 0) {
      refuse("its distance must be finite, and its error above 0.");
    }
    hits.push_back({track, {static_cast<std::int32_t>(sensor), distance, sigma}});
  };
  for (const auto& [track, wire, distance, sigma] : problem.hits) {
    const auto refuse = [&](const char* fault) {
      throw InputError(Origin{fmt::format("hit {}", hits.size())}, fault);
    };
    if (wire < 0 || wire >= input.wire_count) refuse("there is no such wire.");
    add(refuse, track, wire, distance, sigma);
  }
  for (std::int64_t number = 0; const auto& [track, plane, u, sigma_u, v, sigma_v] : problem.plane_hits) {
    const auto refuse = [&](const char* fault) {
      throw InputError(Origin{fmt::format("plane hit {}", number)}, fault);
    };
    if (plane < 0 || plane >= std::ssize(problem.planes)) refuse("there is no such plane.");
    if (!std::isnan(u) || std::isnan(v)) add(refuse, track, input.wire_count + 2 * plane, u, sigma_u);
    if (!std::isnan(v)) add(refuse, track, input.wire_count + 2 * plane + 1, v, sigma_v);
    ++number;
  }
  input.set_hits(hits, Origin{"the hits"});
  return input;
}

FitSolution solution_of(const FitProblem& problem, const fit::Fits& fits) {
  const auto hypotheses = static_cast<int>(problem.hypotheses.size());
  FitSolution solution{std::vector<FittedTrack>(problem.guesses.size() * hypotheses)};
#pragma omp parallel for
  for (std::ptrdiff_t i = 0; i < std::ssize(solution.tracks); ++i) {
    solution.tracks[i] = fits.fitted(i / hypotheses, static_cast<int>(i % hypotheses));
  }
  std::vector<int> seen(problem.guesses.size());
  const auto add = [&](std::int64_t track, bool is_measured, std::vector<FittedHit>& list) {
    const int hit = is_measured ? seen[track]++ : 0;
    for (int hypothesis = 0; hypothesis < hypotheses; ++hypothesis) {
      FittedHit& row = list.emplace_back(FittedHit{NAN, NAN, NAN, NAN, NAN});
      if (!is_measured || fits.result(track, hypothesis).status != fit::FitStatus::converged) continue;
      const fit::HitResult& own = fits.hits(track, hypothesis)[hit];
      row = {own.residual, fits.pull(track, hypothesis, hit), own.unbiased_residual, own.unbiased_sigma,
             own.weight};
    }
  };
  for (const FitProblem::Hit& hit : problem.hits) add(hit.track, true, solution.hits);
  for (const FitProblem::PlaneHit& hit : problem.plane_hits) {
    for (const double place : {hit.u, hit.v}) add(hit.track, !std::isnan(place), solution.plane_hits);
  }
  for (const FittedHit& hit : solution.hits) {
    solution.residuals.push_back(hit.residual);
    solution.pulls.push_back(hit.pull);
  }
  return solution;
}

}  // namespace

const std::vector<std::string>& fit_statuses() { return fit::fit_status_names; }

FitSolution fit_tracks(const Case& setup, const FitProblem& problem, const Options& options) {
  Tracker tracker(setup, options);
  fit::FitCounts counts;
  FitSolution solution = tracker.ranks.make_together([&] {
    if (problem.hypotheses.empty()) throw InputError(Origin{"the hypotheses"}, "give at least one species.");
    std::vector<particles::Species> hypotheses;
    hypotheses.reserve(problem.hypotheses.size());
    for (const std::string& name : problem.hypotheses) {
      hypotheses.push_back(fit::hypothesis_named(name, Origin{"the hypothesis " + excerpt(name)}));
    }
    const fit::FitInput input = input_of(problem);
    const fit::Fits fits =
        fit::Fitter(input, hypotheses, problem.outliers,
                    {tracker.settings.swim, tracker.fields, tracker.on_device, tracker.matter})
            .fit_all();
    counts.add(fits);
    return solution_of(problem, fits);
  });
  counts.warn_of_misses(tracker.ranks, tracker.log);
  const auto failed = static_cast<double>(std::reduce(counts.statuses.begin() + 1, counts.statuses.end()));
  if (const double all = tracker.ranks.sum(failed); all > 0) {
    tracker.log.warn(fmt::format(R"({} of the tracks could not be fitted. Their "status" says why.)", all));
  }
  return solution;
}

}  // namespace curlew
