#include "em/modes/mode_table.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/constants.hpp"

namespace curlew::em {
namespace {

/// Calls `add(index, weight)` for the nodes of the Lagrange polynomial around a frequency within them.
void for_each_weight(const std::vector<double>& nodes, double at, const auto& add) {
  const std::int64_t count = std::min<std::int64_t>(6, std::ssize(nodes));
  const std::int64_t first = std::clamp<std::int64_t>(
      std::ranges::lower_bound(nodes, at) - nodes.begin() - count / 2, 0, std::ssize(nodes) - count);
  for (std::int64_t i = first; i < first + count; ++i) {
    double weight = 1;
    for (std::int64_t j = first; j < first + count; ++j) {
      if (j != i) weight *= (at - nodes[j]) / (nodes[i] - nodes[j]);
    }
    add(i, weight);
  }
}

void add_to(std::vector<Complex>& sum, double weight, const std::vector<Complex>& values) {
  sum.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) sum[i] += weight * values[i];
}

double distance(const std::vector<Complex>& a, const std::vector<Complex>& b) {
  double square = 0, of_a = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    square += std::norm(a[i] - b[i]);
    of_a += std::norm(a[i]);
  }
  return std::sqrt(square / of_a);
}

/// The eigenvectors are complex, so a lossless line would show a loss or gain that depends on the threads.
Complex without_round_off(Complex per_length) {
  constexpr double round_off = 1e-10;
  return std::abs(per_length.imag()) < round_off * std::abs(per_length.real()) ? per_length.real()
                                                                               : per_length;
}

bool foresees(const ModeTable& table, double hertz, const ModeSample& found, double tolerance) {
  const ModeSample guess = table.at(hertz);
  const Complex product = found.inductance * found.capacitance;
  return std::abs(guess.inductance * guess.capacitance - product) <= tolerance * (std::abs(product) + 1) &&
         std::max(distance(found.e, guess.e), distance(found.h, guess.h)) <= 10 * tolerance;
}

}  // namespace

ModeSample ModeTable::line_at(double frequency) const {
  const double within = std::clamp(frequency, hertz.front(), hertz.back());
  ModeSample line;
  const auto add = [&](std::int64_t i, double weight) {
    // Times f², a cutoff's term is as smooth as the others.
    if (has_cutoff) weight *= std::pow(hertz[i] / frequency, 2);
    line.inductance += weight * without_round_off(samples[i].inductance);
    line.capacitance += weight * without_round_off(samples[i].capacitance);
  };
  if (within == frequency || !has_cutoff) {
    for_each_weight(hertz, within, add);
    return line;
  }
  const std::int64_t first = frequency < within ? 0 : std::ssize(hertz) - 2;
  const double low = hertz[first], high = hertz[first + 1];
  const double share = (frequency * frequency - low * low) / (high * high - low * low);
  add(first, 1 - share);
  add(first + 1, share);
  return line;
}

ModeSample ModeTable::at(double frequency) const {
  ModeSample sample = line_at(frequency);
  for_each_weight(hertz, std::clamp(frequency, hertz.front(), hertz.back()),
                  [&](std::int64_t i, double weight) {
                    add_to(sample.e, weight, samples[i].e);
                    add_to(sample.h, weight, samples[i].h);
                    add_to(sample.currents, weight, samples[i].currents);
                  });
  return sample;
}

namespace {

/// The root that decays, or else travels forward.
Complex index_of(const ModeSample& line) {
  const Complex index = std::sqrt(line.inductance * line.capacitance);
  return index.real() - index.imag() < 0 ? -index : index;
}

}  // namespace

Complex ModeTable::propagation(double frequency) const {
  return Complex(0, two_pi * frequency / si::c0) * index_of(line_at(frequency));
}

Complex ModeTable::impedance(double frequency) const {
  const ModeSample line = line_at(frequency);
  return si::z0 * line.inductance / index_of(line);
}

void ModeTable::find_cutoff() {
  const auto travels = [&](double frequency) {
    const ModeSample line = line_at(frequency);
    return (line.inductance * line.capacitance).real() > 0;
  };
  cutoff = 0;
  if (!has_cutoff) return;
  constexpr double farthest = 1e4, step = 1.05;
  double high = hertz.back();
  while (!travels(high) && high < farthest * hertz.back()) high *= step;
  while (travels(high / step) && high > hertz.front() / farthest) high /= step;
  for (double low = high / step; high - low > 1e-13 * high;) {
    const double middle = (low + high) / 2;
    (travels(middle) ? high : low) = middle;
  }
  cutoff = high;
}

std::vector<double> first_frequencies(double lowest, double highest) {
  constexpr double least_ratio = 0.55, most_share = 0.1;
  std::vector<double> all{highest};
  while (all.back() > lowest) {
    all.push_back(std::max(least_ratio * all.back(), all.back() - most_share * highest));
  }
  std::ranges::reverse(all);
  return all;
}

void tabulate(std::vector<ModeTable>& modes, int measured, const std::vector<double>& frequencies,
              const ModeFollower& follow, double tolerance) {
  const auto insert = [&](std::int64_t place, double hertz, const std::vector<ModeSample>& samples) {
    for (auto sample = samples.begin(); ModeTable & mode : modes) {
      mode.hertz.insert(mode.hertz.begin() + place, hertz);
      mode.samples.insert(mode.samples.begin() + place, *sample++);
    }
  };
  std::vector<ModeSample> near;
  for (std::size_t i = frequencies.size(); i-- > 0;) {
    near = follow(frequencies[i], near);
    insert(0, frequencies[i], near);
  }

  // Where two modes all but cross, their shapes jump, and no spacing is fine enough.
  constexpr int most_halvings = 6;
  std::vector<double> doubtful(frequencies.begin() + 1, frequencies.end());  // the intervals' upper ends
  for (int halving = 0; halving < most_halvings; ++halving) {
    const std::vector<ModeTable> before(modes.begin(), modes.begin() + measured);
    for (const double high : std::exchange(doubtful, {})) {
      const std::vector<double>& known = modes.front().hertz;
      const std::int64_t place = std::ranges::lower_bound(known, high) - known.begin();
      const double middle = (known[place - 1] + high) / 2;
      std::ranges::transform(modes, near.begin(), [&](const ModeTable& mode) { return mode.samples[place]; });
      const std::vector<ModeSample> found = follow(middle, near);
      insert(place, middle, found);
      const auto is_foreseen = [&](const ModeTable& table, const ModeSample& sample) {
        return foresees(table, middle, sample, tolerance);
      };
      if (!std::ranges::equal(before, std::span(found).first(measured), is_foreseen)) {
        doubtful.insert(doubtful.end(), {middle, high});
      }
    }
  }
  for (ModeTable& mode : modes) mode.find_cutoff();
}

}  // namespace curlew::em
