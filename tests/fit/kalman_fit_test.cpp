// Fits in material, to tracks that the swimmer has scattered.
#include <fmt/format.h>

#include <random>
#include <unsupported/Eigen/SpecialFunctions>

#include "support/environment.hpp"
#include "support/fits.hpp"
#include "support/sample.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

const std::string field = "applied_field = [{ B = [0, 0, -2] }]\n";
const std::string gas =
    field + "swim.material = [{ inside.radius = 2, radiation_length = 10, energy_loss = 1e6 }]\n";
const std::vector<Species> pion{*find_species("pi")};

struct Honesty {
  double converged;
  double worst_mean, worst_width;  ///< of the five pulls, from 0 and from 1
  double flatness;                 ///< of the chi2 probabilities
};

Honesty honesty_of(const ModelChamber& chamber, const Fits& fits) {
  std::array<Sample, fit_parameters> pulls;
  Sample probabilities;
  for (int track = 0; track < fits.end(); ++track) {
    const FitResult& result = fits.result(track, 0);
    if (result.status != FitStatus::converged) continue;
    const FitVector truth =
        parameters_of(chamber.truths[track], FitFrame(chamber.input.guesses[track]), {0, 0, -2});
    for (int i = 0; i < fit_parameters; ++i) {
      pulls[i].add((result.parameters.at[i] - truth.at[i]) / std::sqrt(result.covariance(i, i)));
    }
    probabilities.add(Eigen::numext::igammac(fits.dof(track, 0) / 2.0, result.chi2 / 2));
  }
  Worst mean, width;
  for (const Sample& own : pulls) {
    fmt::print("{:+.3f} +- {:.3f}, ", own.mean(), own.width());
    mean.note(own.mean());
    width.note(own.width() - 1);
  }
  const double converged = static_cast<double>(probabilities.values.size()) / static_cast<double>(fits.end());
  fmt::print("{:.4f} converge, flat to {:.3f}\n", converged, probabilities.distance_from_uniform());
  return {converged, mean.value(), width.value(), probabilities.distance_from_uniform()};
}

void expect_honest(const ModelChamber& chamber, const Fits& fits) {
  const Honesty found = honesty_of(chamber, fits);
  EXPECT_GT(found.converged, 0.998);
  EXPECT_LT(found.worst_mean, 0.1);
  EXPECT_LT(found.worst_width, 0.1);
  EXPECT_LT(found.flatness, 0.05);
}

class KalmanFits : public OnEachBackend {
 protected:
  static ModelChamber chamber_in(const ParticleRig& rig, int tracks, double least = 3e8, double most = 1e9) {
    return model_chamber(tracks, pion[0], least, most, rig.fields, rig.settings.swim);
  }

  /// Tracks through planes across z at these heights, which the swimmer lands on. With `has_v` they have
  /// pixels.
  ModelChamber telescope(const ParticleRig& rig, int tracks, const std::vector<double>& heights, double sigma,
                         bool has_v) {
    ModelChamber chamber;
    std::vector<Swimmer> swimmers;
    for (int track = 0; track < tracks; ++track) {
      const Point p{2e8 + 3e7 * normal(random), 5e7 * normal(random), 6e8};
      swimmers.push_back({.state = {{}, p, 0, 0},
                          .charge = track % 2 == 0 ? 1.0 : -1.0,
                          .mass = pion[0].mass,
                          .number = track});
      const Point askew = p + 5e6 * Point{normal(random), normal(random), normal(random)};
      chamber.input.guesses.push_back(
          {{}, (1 + 0.05 * normal(random)) * askew, swimmers.back().charge, 0, 0});
    }
    chamber.truths = swimmers;
    std::vector<TrackHit> hits;
    SwimSettings swim = rig.settings.swim;
    for (const double z : heights) {
      const double angle = 17 * z;
      const auto first = static_cast<std::int32_t>(chamber.input.sensors.size());
      const std::array axes = plane_through({0.1, 0, z}, {std::cos(angle), std::sin(angle), 0},
                                            {-std::sin(angle), 2 * std::cos(angle), 0})
                                  .value();
      chamber.input.sensors.insert(chamber.input.sensors.end(), axes.begin(), axes.end());
      swim.planes = {{{0, 0, z}, {0, 0, 1}}};
      SwimEngine(swim, rig.fields, rig.on_device, rig.matter, RandomKey{1, 0}).swim(swimmers);
      for (int i = 0; i < (has_v ? 2 : 1) * tracks; ++i) {
        const Sensor& own = axes[i / tracks];
        const double place = dot(swimmers[i % tracks].state.position - own.point, own.axis);
        hits.push_back({i % tracks, {first + i / tracks, place + sigma * normal(random), sigma}});
      }
    }
    chamber.input.set_hits(hits, {});
    return chamber;
  }

  std::mt19937 random{2};
  std::normal_distribution<double> normal;
};
CURLEW_ON_EACH_BACKEND(KalmanFits);

TEST_P(KalmanFits, HaveUnitPullsInAGasAndBehindAWall) {
  for (const std::string& material :
       {gas,
        in_double + field +
            "swim.material = [{ name = 'argon' }, { name = 'aluminium', inside.radius = [0.3, 0.305] }]"}) {
    const ParticleRig rig(material, GetParam());
    const ModelChamber chamber = chamber_in(rig, 2000);
    expect_honest(chamber, fits_of(rig, chamber.input, pion));
  }
}

TEST_P(KalmanFits, FindWrongHitsAndStayHonest) {
  const ParticleRig rig(gas, GetParam());
  ModelChamber chamber = chamber_in(rig, 1500);
  std::vector<bool> is_wrong;
  for (Hit& hit : chamber.input.hits) {
    const Hit right = hit;
    if (random() % 25 == 0) hit.distance = std::uniform_real_distribution(0.0, 0.008)(random);
    const bool has_another_wire = random() % 100 == 0;
    if (has_another_wire) hit.sensor = std::max(0, hit.sensor - 3);
    is_wrong.push_back(has_another_wire || std::abs(hit.distance - right.distance) > 1.5e-3);
  }
  const Fits fits = fits_of(rig, chamber.input, pion);
  const Honesty found = honesty_of(chamber, fits);
  EXPECT_GT(found.converged, 0.98);
  EXPECT_LT(found.worst_width, 0.15);
  std::array<Sample, 2> weights;
  for (int track = 0; track < fits.end(); ++track) {
    if (fits.best(track) < 0) continue;
    for (std::int64_t index = chamber.input.guesses[track].first_hit;
         const HitResult& hit : fits.hits(track, 0)) {
      weights[is_wrong[index++] ? 1 : 0].add(hit.weight);
    }
  }
  EXPECT_GT(weights[0].mean(), 0.98);
  EXPECT_LT(weights[1].mean(), 0.03);
}

TEST_P(KalmanFits, GiveTheResidualsOfAFitWithoutTheHit) {
  for (const std::string& material : {field, gas}) {
    const ParticleRig rig(in_double + material, GetParam());
    // Strips have no sides, which the loss of a hit might change.
    const FitInput input =
        telescope(rig, 6, {0.1, 0.2, 0.3, 0.35, 0.4, 0.5, 0.55, 0.6, 0.7, 0.8, 0.85, 0.9}, 2e-5, false).input;
    const Fits whole = fits_of(rig, input, pion, false);
    Worst worst;
    for (int hit = 0; hit < 12; ++hit) {
      FitInput without = input;
      for (const Guess& guess : input.guesses) without.hits[guess.first_hit + hit].sigma *= 500;
      const Fits fits = fits_of(rig, without, pion, false);
      for (int track = 0; track < 6; ++track) {
        const HitResult& own = whole.hits(track, 0)[hit];
        worst.note((own.unbiased_residual - fits.hits(track, 0)[hit].residual) / own.unbiased_sigma);
      }
    }
    EXPECT_LT(worst.shown_as("unbiased residuals"), 0.05);
  }
}

TEST_P(KalmanFits, HaveUnitPullsInEachLayer) {
  const ParticleRig rig(gas, GetParam());
  const ModelChamber chamber = chamber_in(rig, 1500);
  const Fits fits = fits_of(rig, chamber.input, pion);
  for (const int layer : {0, 4, 13, 25}) {
    Sample pulls;
    for (int track = 0; track < fits.end(); ++track) {
      if (chamber.input.guesses[track].hit_count == 28) pulls.add(fits.pull(track, 0, layer));
    }
    EXPECT_NEAR(pulls.width(), 1, 0.08) << layer;
  }
}

TEST_P(KalmanFits, TakeHitsInAnyOrderAndOnBothSidesOfTheGuess) {
  const ParticleRig rig(gas, GetParam());
  const FitInput input = chamber_in(rig, 100).input;
  const Fits first = fits_of(rig, input, pion);
  const ParticleRig part(field + "swim = { max_path = 0.3, energy_loss = 1e6 }", GetParam());
  FitInput shuffled = input, midway = input;
  for (int track = 0; track < 100; ++track) {
    const Guess& guess = input.guesses[track];
    std::shuffle(&shuffled.hits[guess.first_hit], &shuffled.hits[guess.first_hit] + guess.hit_count, random);
    const Swimmer there = part.swim(guess.charge > 0 ? "pi+" : "pi-", guess.position, guess.momentum);
    midway.guesses[track].position = there.state.position;
    midway.guesses[track].momentum = there.state.momentum;
  }
  const Fits second = fits_of(rig, shuffled, pion), third = fits_of(rig, midway, pion);
  Worst order;
  Sample chi2, momenta;
  for (int track = 0; track < 100; ++track) {
    const FittedTrack a = first.fitted(track, 0), b = second.fitted(track, 0), c = third.fitted(track, 0);
    for (int i = 0; i < fit_parameters; ++i) {
      order.note((b.parameters[i] - a.parameters[i]) / std::sqrt(a.covariance[i][i]));
    }
    chi2.add(std::abs(c.chi2 - a.chi2));
    momenta.add((1 / std::abs(c.parameters[4]) + 3e5 - 1 / std::abs(a.parameters[4])) / a.sigma_p);
  }
  EXPECT_LT(order.shown_as("shuffled"), 0.05);
  EXPECT_LT(chi2.mean(), 0.2);
  EXPECT_LT(std::abs(momenta.mean()) + momenta.width(), 0.1);
}

TEST_P(KalmanFits, TakePixelsInThinSilicon) {
  std::vector<double> heights;
  std::string text = field;
  for (int plane = 1; plane <= 8; ++plane) {
    heights.push_back(0.1 * plane);
    text += fmt::format("[[swim.material]]\nname = 'silicon'\ninside.z = [{}, {}]\n", 0.1 * plane - 1e-4,
                        0.1 * plane + 1e-4);
  }
  const ParticleRig rig(text, GetParam());
  const ModelChamber chamber = telescope(rig, 2000, heights, 5e-6, true);
  expect_honest(chamber, fits_of(rig, chamber.input, pion));
}

TEST_P(KalmanFits, TakeStripsWithoutMaterialAndMoreHitsThanASearchRemembers) {
  for (const auto& [material, planes] : {std::pair{field, 10}, {gas, 90}}) {
    std::vector<double> heights;
    for (int plane = 1; plane <= planes; ++plane) heights.push_back(0.9 * plane / planes);
    const ParticleRig rig(material, GetParam());
    ModelChamber chamber = telescope(rig, 1500, heights, 5e-5, false);
    for (std::size_t hit = 0; planes > 64 && hit < chamber.input.hits.size(); hit += 211) {
      chamber.input.hits[hit].distance += 0.01;
    }
    expect_honest(chamber, fits_of(rig, chamber.input, pion));
  }
}

// Each plane of a barrel is tangent to its layer, and a slow track crosses it a second time.
TEST_P(KalmanFits, TakeABarrelsPixelsInAnyOrder) {
  for (const std::string& material : {field, gas}) {
    const ParticleRig rig(material, GetParam());
    FitInput input;
    std::vector<TrackHit> hits;
    for (int track = 0; track < 200; ++track) {
      const Point p{1.7e8, 0, 5e7 * normal(random)};
      input.guesses.push_back({{}, 1.1 * p, 1, 0, 0});
      Swimmer swimmer{.state = {{}, p, 0, 0}, .charge = 1, .mass = pion[0].mass, .number = track};
      SwimSettings swim = rig.settings.swim;
      for (int layer = 1; layer <= 8; ++layer) {
        swim.radius = 0.06 * layer;
        SwimEngine(swim, rig.fields, rig.on_device, rig.matter, RandomKey{1, 0}).swim({&swimmer, 1});
        const Point at = swimmer.state.position, around{-at.y, at.x, 0}, along{0, 0, 1};
        const std::array axes =
            plane_through(at, layer % 2 == 0 ? around : along, layer % 2 == 0 ? along : around).value();
        for (const Sensor& own : axes) {
          hits.push_back(
              {track, {static_cast<std::int32_t>(input.sensors.size()), 1e-5 * normal(random), 1e-5}});
          input.sensors.push_back(own);
        }
      }
    }
    FitInput shuffled = input;
    input.set_hits(hits, {});
    std::ranges::shuffle(hits, random);
    shuffled.set_hits(hits, {});
    const Fits first = fits_of(rig, input, pion), second = fits_of(rig, shuffled, pion);
    Worst worst;
    for (int track = 0; track < 200; ++track) {
      const FittedTrack a = first.fitted(track, 0), b = second.fitted(track, 0);
      for (int i = 0; i < fit_parameters; ++i) {
        worst.note((b.parameters[i] - a.parameters[i]) / std::sqrt(a.covariance[i][i]));
      }
    }
    EXPECT_LT(worst.shown_as("parameters"), 0.1);
  }
}

TEST_P(KalmanFits, ForgetAGuessThatNearlyStopsInAnAbsorber) {
  const ParticleRig rig(field + "swim.material = [{ radiation_length = 0.5, energy_loss = 2e8 }]",
                        GetParam());
  const FitInput input = telescope(rig, 300, {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8}, 1e-3, true).input;
  FitInput slow = input;
  for (Guess& guess : slow.guesses) guess.momentum = 0.3 * guess.momentum;
  const Fits first = fits_of(rig, input, pion), second = fits_of(rig, slow, pion);
  Worst worst;
  for (int track = 0; track < 300; ++track) {
    const FittedTrack a = first.fitted(track, 0), b = second.fitted(track, 0);
    worst.note((b.parameters[4] - a.parameters[4]) / std::sqrt(a.covariance[4][4]));
  }
  EXPECT_LT(worst.shown_as("q/p"), 0.5);
}

TEST_P(KalmanFits, DoNotPreferTheMassThatScattersMost) {
  const ParticleRig rig(field + "swim.material = [{ radiation_length = 3 }]", GetParam());
  const Fits fits = fits_of(rig, chamber_in(rig, 200, 2.5e8, 3e8).input, {*find_species("p"), pion[0]});
  int pions = 0;
  for (int track = 0; track < 200; ++track) pions += fits.best(track) == 1 ? 1 : 0;
  EXPECT_GT(pions, 170);
}

}  // namespace
}  // namespace curlew::test
