// The yields and the spectra of secondary electrons. Energies are in eV.
#pragma once

#include <algorithm>
#include <cstdint>

#include "particles/draws.hpp"

namespace curlew::particles {

/// Furman and Pivi's model (2002) with their fit for copper, whose total yield peaks at 2.1 for 271 eV.
struct FurmanPivi {
  static constexpr double own_peak_yield = 2.1, own_peak_energy = 271;

  double elastic, rediffused, true_secondaries;

  /// `stretch` moves the peak.
  CURLEW_HOST_DEVICE static FurmanPivi at(double energy, double cosine, double stretch) {
    const double backscattered = 1 + 0.26 * (1 - cosine * cosine);
    constexpr double s = 1.54;
    const double x = energy / (stretch * 276.8 * (1 + 0.7 * (1 - cosine)));
    return {backscattered * (0.02 + 0.476 * std::exp(-energy / 60.86)),
            backscattered * 0.2 * (1 - std::exp(-std::pow(energy / 0.041, 0.104))),
            1.8848 * (1 + 0.66 * (1 - std::pow(cosine, 0.8))) * s * x / (s - 1 + std::pow(x, s))};
  }

  CURLEW_HOST_DEVICE double total() const { return elastic + rediffused + true_secondaries; }

  CURLEW_HOST_DEVICE double draw_energy(double impact, Draws& draws) const {
    const double kind = total() * draws.uniform();
    if (kind < elastic) return impact - std::fmod(2 * std::abs(draws.normal()), impact);
    if (kind < elastic + rediffused) return impact * std::pow(draws.uniform(), 1 / 1.5);
    // The electron is one of n, whose energies together stay below the impact's.
    constexpr int most = 10;
    constexpr double shapes[most] = {2.5, 3.3, 2.5, 2.5, 2.8, 1.3, 1.5, 1.5, 1.5, 1.5};
    constexpr double scales[most] = {1.5, 1.75, 1, 3.75, 8.5, 11.5, 2.5, 3, 2.5, 3};
    int others = 0;
    for (int i = 1; i < most; ++i) {
      others += most * draws.uniform() * (1 - elastic - rediffused) < true_secondaries ? 1 : 0;
    }
    const double shape = shapes[others], scale = scales[others];
    constexpr int tries = 20;
    for (int i = 0;; ++i) {
      const double own = scale * draws.gamma(shape),
                   all = own + (others > 0 ? scale * draws.gamma(others * shape) : 0);
      if (all < impact) return own;
      // So far below the scale, the sum follows a power law.
      if (i == tries) return own / all * impact * std::pow(draws.uniform(), 1 / ((others + 1) * shape));
    }
  }
};

struct SecondaryYield {
  enum class Model : std::uint8_t { vaughan, furman_pivi, table };

  Model model;
  double peak_yield, peak_energy;
  double threshold, smoothness;
  double emission_energy;  ///< the mean, but for Furman and Pivi's model
  bool has_spread;         ///< without which all leave along the normal, with that energy
  const double *energies = nullptr, *yields = nullptr;  ///< of a table, for normal incidence
  int rows = 0;

  /// `cosine` is that of the angle from the normal.
  CURLEW_HOST_DEVICE double operator()(double energy, double cosine) const {
    if (model == Model::furman_pivi) {
      return peak_yield / FurmanPivi::own_peak_yield * of_furman_and_pivi(energy, cosine).total();
    }
    const double angle = std::acos(cosine), oblique = 1 + smoothness * angle * angle / two_pi;
    if (model == Model::table) return oblique * from_the_table(energy / oblique);
    // Vaughan's curve, as he revised it in 1993.
    const double v = (energy - threshold) / (oblique * peak_energy - threshold);
    if (!(v > 0)) return 0;
    return oblique * peak_yield *
           (v > 3.6 ? 1.125 / std::pow(v, 0.35) : std::pow(v * std::exp(1 - v), v < 1 ? 0.56 : 0.25));
  }

  CURLEW_HOST_DEVICE double draw_energy(double impact, double cosine, Draws& draws) const {
    if (model == Model::furman_pivi) return of_furman_and_pivi(impact, cosine).draw_energy(impact, draws);
    return std::min(impact, has_spread ? emission_energy * draws.gamma(2) / 2 : emission_energy);
  }

 private:
  CURLEW_HOST_DEVICE FurmanPivi of_furman_and_pivi(double energy, double cosine) const {
    return FurmanPivi::at(energy, cosine, peak_energy / FurmanPivi::own_peak_energy);
  }

  /// It falls to 0 at 0 eV, and beyond the last row as Vaughan's curve does.
  CURLEW_HOST_DEVICE double from_the_table(double energy) const {
    if (energy >= energies[rows - 1]) return yields[rows - 1] * std::pow(energies[rows - 1] / energy, 0.35);
    if (energy < energies[0]) return yields[0] * energy / energies[0];
    int low = 0;
    for (int high = rows - 1; high - low > 1;) {
      const int middle = (low + high) / 2;
      (energy < energies[middle] ? high : low) = middle;
    }
    return yields[low] +
           (energy - energies[low]) / (energies[low + 1] - energies[low]) * (yields[low + 1] - yields[low]);
  }
};

}  // namespace curlew::particles
