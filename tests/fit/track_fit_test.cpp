#include <fmt/format.h>

#include "support/environment.hpp"
#include "support/fits.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

const std::string uniform = "applied_field = [{B = [0, 0, -2]}]\n";

void expect_unit_pulls(const ParticleRig& rig) {
  const ModelChamber chamber = model_chamber(2000, hypotheses()[0], 3e8, 2e9, rig.fields, rig.settings.swim);
  const Fits fits = fits_of(rig, chamber.input);
  FitVector mean{};
  FitVector square{};
  double chi2 = 0;
  for (int track = 0; track < 2000; ++track) {
    const FitResult& result = fits.result(track, 0);
    ASSERT_EQ(result.status, FitStatus::converged) << track;
    const Guess& guess = chamber.input.guesses[track];
    const FitVector truth =
        parameters_of(chamber.truths[track], FitFrame(guess), sample(rig.fields, {guess.position})[0].B);
    for (int i = 0; i < fit_parameters; ++i) {
      const double pull = (result.parameters.at[i] - truth.at[i]) / std::sqrt(result.covariance(i, i));
      mean.at[i] += pull / 2000;
      square.at[i] += pull * pull / 2000;
    }
    double from_residuals = 0;
    for (const HitResult& hit : fits.hits(track, 0)) from_residuals += std::pow(hit.residual / 150e-6, 2);
    EXPECT_NEAR(from_residuals, result.chi2, 1e-2);
    chi2 += result.chi2 / (guess.hit_count - fit_parameters) / 2000;
  }
  for (int i = 0; i < fit_parameters; ++i) {
    const double width = std::sqrt(square.at[i] - mean.at[i] * mean.at[i]);
    fmt::print("{:+.3f} +- {:.3f}, ", mean.at[i], width);
    EXPECT_NEAR(mean.at[i], 0, 0.1);
    EXPECT_NEAR(width, 1, 0.1);
  }
  fmt::print("chi2/dof {:.3f}\n", chi2);
  EXPECT_NEAR(chi2, 1, 0.05);
}

using TrackFits = OnEachBackend;
CURLEW_ON_EACH_BACKEND(TrackFits);

TEST_P(TrackFits, HaveUnitPulls) {
  expect_unit_pulls({uniform, GetParam()});
  expect_unit_pulls(
      {in_double + "applied_field = [{B = ['1.5*x*z', '1.5*y*z', '2 - 1.5*z^2']}]\nswim.max_step = 0.1",
       GetParam()});
}

TEST_P(TrackFits, FeelAThinMagnetBetweenTwoLayers) {
  for (const std::string& precision : {in_double, std::string()}) {
    const ParticleRig rig(
        precision + "applied_field = [{B = [0, 0, 'abs(sqrt(x^2 + y^2) - 0.3) < 2e-4 ? -200 : -2']}]",
        GetParam());
    constexpr int tracks = 40;
    const ModelChamber chamber = model_chamber(tracks, hypotheses()[0], 1e9, 2e9, rig.fields, {});
    const Fits fits = fits_of(rig, chamber.input);
    double chi2 = 0;
    for (int track = 0; track < tracks; ++track) {
      ASSERT_EQ(fits.result(track, 0).status, FitStatus::converged) << track;
      chi2 += fits.result(track, 0).chi2 / (chamber.input.guesses[track].hit_count - fit_parameters);
    }
    EXPECT_NEAR(chi2 / tracks, 1, 0.15);
  }
}

// A parameter's variance is the sum over the hits of (sigma × its derivative by that hit)².
TEST_P(TrackFits, StateTheirTrueErrorsAcrossASlantedEdge) {
  const std::string field = "applied_field = [{B = [0, 0, '0.8 * x + 0.6 * y + 0.5 * z > 0.2 ? -3 : 1']}]";
  const ParticleRig exact(in_double + field, GetParam());
  constexpr int tracks = 12;
  FitInput input = model_chamber(tracks, hypotheses()[0], 6e8, 8e8, exact.fields, {}).input;
  const Fits rough = fits_of(exact, input);
  for (int track = 0; track < tracks; ++track) {  // Hits without noise keep the response linear.
    Hit* hit = &input.hits[input.guesses[track].first_hit];
    for (const HitResult& own : rough.hits(track, 0)) (hit++)->distance -= own.residual;
  }
  const auto with_each_hit_moved = [&](int track) {
    const Guess guess = input.guesses[track];
    FitInput moved{.sensors = input.sensors, .wire_count = input.wire_count};
    for (int hit = 0; hit <= guess.hit_count; ++hit) {
      moved.guesses.emplace_back(guess).first_hit = std::ssize(moved.hits);
      for (int i = 0; i < guess.hit_count; ++i) {
        Hit& own = moved.hits.emplace_back(input.hits[guess.first_hit + i]);
        if (i + 1 == hit) own.distance += own.sigma / 100;
      }
    }
    return fits_of(exact, moved);
  };

  const Fits in_single = fits_of({field, GetParam()}, input);
  Worst worst;
  for (int track = 0; track < tracks; ++track) {
    const Fits fits = with_each_hit_moved(track);
    for (int i = 0; i < fit_parameters; ++i) {
      double variance = 0;
      for (const FitResult& moved : fits.distinct()) {
        variance += std::pow(100 * (moved.parameters.at[i] - fits.result(0, 0).parameters.at[i]), 2);
      }
      worst.note(fits.result(0, 0).covariance(i, i) / variance - 1);
      worst.note(in_single.result(track, 0).covariance(i, i) / variance - 1);
    }
  }
  EXPECT_LT(worst.shown_as("variances"), 0.02);
}

TEST_P(TrackFits, RefuseAnElectronThatRadiatesInAMaterialWithNoRadiationLength) {
  const ParticleRig rig(
      uniform + "swim.energy_loss = { density = 1.66, z_over_a = 0.45, excitation_energy = 188 }",
      GetParam());
  const FitInput input = model_chamber(3, hypotheses()[0], 1e9, 2e9, rig.fields, rig.settings.swim).input;
  EXPECT_THAT(input_error_of([&] { fits_of(rig, input, {*find_species("e-")}); }),
              testing::HasSubstr("radiation_length"));
}

TEST_P(TrackFits, TakeANegativeDistanceByItsSize) {
  const ParticleRig rig(uniform, GetParam());
  const FitInput input = model_chamber(10, hypotheses()[0], 3e8, 2e9, rig.fields, rig.settings.swim).input;
  FitInput negative = input;
  for (std::size_t i = 0; i < input.hits.size(); i += 3) negative.hits[i].distance *= -1;
  const Fits first = fits_of(rig, input);
  const Fits second = fits_of(rig, negative);
  for (int track = 0; track < 10; ++track) {
    EXPECT_EQ(second.result(track, 0).status, FitStatus::converged);
    EXPECT_EQ(second.result(track, 0).chi2, first.result(track, 0).chi2);
  }
}

TEST_P(TrackFits, StayAsTheyAreWhenRefittedOrWhenTheHitsAreReversed) {
  const ParticleRig rig(uniform, GetParam());
  const FitInput input = model_chamber(100, hypotheses()[0], 3e8, 2e9, rig.fields, rig.settings.swim).input;
  const Fits first = fits_of(rig, input);
  FitInput again = input;
  for (int track = 0; track < 100; ++track) {
    Guess& guess = again.guesses[track];
    const FitFrame frame(guess);
    guess.position = frame.position_at(first.result(track, 0).parameters);
    guess.momentum = frame.momentum_at(first.result(track, 0).parameters);
    std::reverse(again.hits.begin() + guess.first_hit,
                 again.hits.begin() + guess.first_hit + guess.hit_count);
  }
  const Fits second = fits_of(rig, again);
  const auto relative_error = [](const FitResult& result) {
    return std::sqrt(result.covariance(4, 4)) / std::abs(result.parameters.at[4]);
  };
  for (int track = 0; track < 100; ++track) {
    EXPECT_NEAR(relative_error(second.result(track, 0)) / relative_error(first.result(track, 0)), 1, 2e-3);
    EXPECT_NEAR(second.result(track, 0).chi2, first.result(track, 0).chi2, 0.05);
  }
}

TEST_P(TrackFits, KnowSlowProtonsByTheirEnergyLoss) {
  const ParticleRig rig(
      uniform + "swim.energy_loss = {z_over_a = 0.5, excitation_energy = 80, density = '0.04 g/cm^3'}",
      GetParam());
  const ModelChamber chamber = model_chamber(200, hypotheses()[2], 3e8, 4e8, rig.fields, rig.settings.swim);
  const Fits fits = fits_of(rig, chamber.input);
  int protons = 0;
  for (int track = 0; track < 200; ++track) protons += fits.best(track) == 2 ? 1 : 0;
  fmt::print("{} of 200 are taken for protons\n", protons);
  EXPECT_GT(protons, 180);
}

TEST_P(TrackFits, GiveAStatusWhereThereIsNoMomentumToFind) {
  const ParticleRig rig(uniform, GetParam());
  FitInput input = model_chamber(4, hypotheses()[0], 5e8, 1e9, rig.fields, rig.settings.swim).input;
  input.guesses[0].hit_count = 5;
  input.guesses[1].momentum = {};
  for (int i = 0; i < 8; ++i) {
    input.hits[input.guesses[2].first_hit + i] =
        input.hits[input.guesses[2].first_hit + i / 4 * 8 + i % 4];  // axial wires alone
  }
  input.guesses[2].hit_count = 8;
  const Fits fits = fits_of(rig, input);
  EXPECT_EQ(fits.result(0, 0).status, FitStatus::too_few_hits);
  EXPECT_EQ(fits.result(1, 1).status, FitStatus::no_guess);
  EXPECT_EQ(fits.result(2, 2).status, FitStatus::undetermined);
  EXPECT_EQ(fits.best(2), -1);
  EXPECT_EQ(fits.result(3, 0).status, FitStatus::converged);
  EXPECT_EQ(fits.best(3), 0);

  for (const char* field : {"applied_field = []", "applied_field = [{B = [0, 0, 1e-7]}]"}) {
    const ParticleRig straight(field, GetParam());
    const FitInput lines =
        model_chamber(20, hypotheses()[0], 5e8, 1e9, straight.fields, straight.settings.swim).input;
    const Fits unbent = fits_of(straight, lines);
    for (const FitResult& result : unbent.distinct()) {
      EXPECT_EQ(result.status, FitStatus::no_curvature) << field;
    }
  }
}

}  // namespace
}  // namespace curlew::test
