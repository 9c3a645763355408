#include "fit/fitter.hpp"

#include <fmt/format.h>

#include "core/stopwatch.hpp"
#include "device/launch.hpp"
#include "particles/tracking/swim_rules.hpp"

namespace curlew::fit {

Fits::Fits(const FitInput& input, const std::vector<particles::Species>& hypotheses,
           const particles::SwimSettings& swim, const particles::AppliedFields& fields,
           const particles::DeviceFields& on_device)
    : input_(&input) {
  std::visit(
      [&]<class Field>(const Field& field) {
        using T = typename Field::Real;
        const particles::SwimRules<T> rules = rules_of<T>(
            {.tolerance = swim.tolerance, .max_step = swim.max_step, .energy_loss = swim.energy_loss}, fields,
            nullptr);
        const bool mass_counts = fields.has_e || rules.loss.exists() || rules.fields_change;
        masses_ = mass_counts ? static_cast<int>(hypotheses.size()) : 1;
        std::vector<double> masses(masses_);
        for (int i = 0; i < masses_; ++i) masses[i] = hypotheses[i].mass;
        fit_all(field, {rules.tolerance.position, rules.longest_path, rules.loss}, masses,
                on_device.device());
      },
      on_device.view());
  refuse_radiating_electrons(hypotheses, swim);
  for (const FitResult& result : results_) {
    if (result.was_stuck && result.status != FitStatus::converged) {
      refuse_a_gap_at(fields, result.stuck_at, "a fitted track");
    }
  }
}

void Fits::warn_of_misses(const parallel::Communicator& ranks, Log& log) const {
  constexpr double most_chi2_per_dof = 100;
  double misses = 0;
  for (std::int64_t track = 0; track < std::ssize(input_->guesses); ++track) {
    const int hypothesis = best(track);
    const int dof = input_->guesses[track].hit_count - fit_parameters;
    if (hypothesis >= 0 && result(track, hypothesis).chi2 > most_chi2_per_dof * dof) ++misses;
  }
  if (const double all = ranks.sum(misses); all > 0) {
    log.warn(fmt::format(
        "{} of the fitted tracks have a chi2/dof above {}, so their errors do not hold. Check the "
        "units of the wires and the hits, and the field.",
        all, most_chi2_per_dof));
  }
}

void Fits::refuse_radiating_electrons(const std::vector<particles::Species>& hypotheses,
                                      const particles::SwimSettings& swim) const {
  const double highest = highest_electron_momentum(swim);
  for (int hypothesis = 0; hypothesis < masses_; ++hypothesis) {
    if (!particles::is_electron_or_positron(hypotheses[hypothesis].mass)) continue;
    for (std::int64_t track = 0; track < std::ssize(input_->guesses); ++track) {
      const FitResult& own = result(track, hypothesis);
      if (own.status != FitStatus::converged) continue;
      const double momentum = norm(FitFrame(input_->guesses[track]).momentum_at(own.parameters));
      if (momentum > highest) refuse_a_radiating_electron(swim, momentum);
    }
  }
}

template <class Field>
void Fits::fit_all(const Field& field, const FitRules<typename Field::Real>& rules,
                   const std::vector<double>& masses, device::Device& device) {
  const FitInput& input = *input_;
  results_.resize(input.guesses.size() * masses_);
  residuals_.resize(input.hits.size() * masses_);
  const device::Buffer<Wire> wires(device, input.wires);
  const device::Buffer<double> all_masses(device, masses);

  // Enough to fill any GPU, in about 1 GB.
  const std::int64_t most_hits = std::max(1, 12'000'000 / masses_);
  const auto most_tracks = static_cast<std::size_t>(most_hits / 16 + 1);
  for (std::size_t first = 0; first < input.guesses.size();) {
    const std::int64_t first_hit = input.guesses[first].first_hit;
    std::vector<Guess> guesses;
    std::int64_t hit_count = 0;
    while (first + guesses.size() < input.guesses.size() && guesses.size() < most_tracks &&
           hit_count < most_hits) {
      guesses.push_back(input.guesses[first + guesses.size()]);
      guesses.back().first_hit -= first_hit;
      hit_count = guesses.back().first_hit + guesses.back().hit_count;
    }
    const device::Buffer<Hit> hits(device, hit_count);
    device.stream().copy(hits.data(), input.hits.data() + first_hit, hits.bytes());
    const device::Buffer<HitModel<typename Field::Real>> models(device, hit_count * masses_);
    const auto residuals = device::Buffer<double>::zeros(device, hit_count * masses_);
    const device::Buffer<FitResult> results(device, guesses.size() * masses_);
    const device::Buffer<Guess> own_guesses(device, guesses);

    const Stopwatch clock;
    for_each(device, std::ssize(results),
             FitTracks<Field>{field, rules, wires.data(), own_guesses.data(), hits.data(), all_masses.data(),
                              masses_, models.data(), residuals.data(), results.data()});
    device.stream().synchronize();
    kernel_seconds_ += clock.seconds();

    device.stream().copy(results_.data() + first * masses_, results.data(), results.bytes());
    device.stream().copy(residuals_.data() + first_hit * masses_, residuals.data(), residuals.bytes());
    device.stream().synchronize();
    first += guesses.size();
  }
}

FittedTrack Fits::fitted(std::int64_t track, int hypothesis) const {
  const Guess& guess = input_->guesses[track];
  const FitResult& own = result(track, hypothesis);
  const FitFrame frame(guess);
  const FitVector& p = own.parameters;
  const double known = own.status == FitStatus::converged ? 1 : NAN;
  const Point position = known * frame.position_at(p), momentum = known * frame.momentum_at(p);
  FittedTrack all{.charge = known * std::copysign(1.0, p.at[4]),
                  .position = {position.x, position.y, position.z},
                  .momentum = {momentum.x, momentum.y, momentum.z},
                  .sigma_p = norm(momentum) * std::sqrt(own.covariance[4].at[4]) / std::abs(p.at[4]),
                  .chi2 = known * own.chi2,
                  .dof = std::max(0, guess.hit_count - fit_parameters),
                  .status = static_cast<std::uint8_t>(own.status),
                  .is_best = best(track) == hypothesis};
  const auto unit = [&](int i) { return i == 4 ? known / frame.momentum : known; };
  for (int i = 0; i < fit_parameters; ++i) {
    all.parameters[i] = p.at[i] * unit(i);
    for (int j = i; j < fit_parameters; ++j) {
      all.covariance[i][j] = all.covariance[j][i] = own.covariance[i].at[j] * unit(i) * unit(j);
    }
  }
  return all;
}

double Fits::pull(std::int64_t track, int hypothesis, int hit) const {
  const Guess& guess = input_->guesses[track];
  // The fit follows the hits a little, so its residuals are narrower than their errors.
  const double narrowing = std::sqrt(1 - 1.0 * fit_parameters / guess.hit_count);
  return residuals(track, hypothesis)[hit] / (narrowing * input_->hits[guess.first_hit + hit].sigma);
}

std::span<const double> Fits::residuals(std::int64_t track, int hypothesis) const {
  const Guess& guess = input_->guesses[track];
  return std::span(residuals_)
      .subspan(guess.first_hit * masses_ + std::int64_t{hypothesis % masses_} * guess.hit_count,
               guess.hit_count);
}

int Fits::best(std::int64_t track) const {
  constexpr double noise = 0.02;  // the chi2 by which a fit may miss its minimum
  int best = -1;
  for (int hypothesis = 0; hypothesis < masses_; ++hypothesis) {
    const FitResult& own = result(track, hypothesis);
    if (own.status == FitStatus::converged && (best < 0 || own.chi2 < result(track, best).chi2 - noise)) {
      best = hypothesis;
    }
  }
  return best;
}

}  // namespace curlew::fit
