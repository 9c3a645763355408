#include "monitors/spectral/power_sinks.hpp"

#include <memory>

#include "dg/dft/medium_spectra.hpp"
#include "dg/dft/surface_spectra.hpp"
#include "monitors/sinks.hpp"

namespace curlew::monitors {
namespace {

using SinkKind = config::SinkSize::Kind;

int factors_of(const config::SinkSize& sink) { return sink.kind == SinkKind::medium ? 1 : 2; }

bool is_left_out(const config::SinkSize& sink, PowerSinks::Escape escape) {
  return sink.kind == SinkKind::exits && escape == PowerSinks::Escape::left_out;
}

dg::SweepPlan plan_for(const config::SinkSize& sink, const std::vector<double>& hertz) {
  return dg::SweepPlan::choose(static_cast<int>(hertz.size()), sink.values, factors_of(sink),
                               (hertz.back() - hertz.front()) * sink.delay);
}

/// Release 0.1 kept direct sums, at as many frequencies as fit in 2 GB.
double frequencies_in_format_1(const std::vector<Sink>& sinks, double wanted) {
  constexpr double most_bytes = 2e9;
  double values = 0;
  for (const Sink& sink : sinks) values += sink.size.values;
  return std::min(wanted, std::floor(most_bytes / std::max(dg::RunningSpectra::bytes_per_sum * values, 1.0)));
}

double& share_of(SinkKind kind, PowerSinks::Budget& budget) {
  if (kind == SinkKind::medium) return budget.media;
  return kind == SinkKind::walls ? budget.walls : budget.escaped;
}

}  // namespace

std::function<config::Requirements(const config::RunSize&)> PowerSinks::added_to(
    const config::Requirements& needs, const dg::Frequencies& frequencies, Escape escape) {
  return [needs, hertz = frequencies.hertz, escape](const config::RunSize& size) {
    config::Requirements all = needs;
    for (const config::SinkSize& sink : size.sinks) {
      if (is_left_out(sink, escape)) continue;
      const dg::SweepPlan plan = plan_for(sink, hertz);
      const double sums = plan.bytes_of_sums(static_cast<int>(hertz.size()), sink.values, factors_of(sink));
      all.checkpoint_bytes += sums;
      all.device_bytes += sums + plan.working_bytes(sink.values);
    }
    return all;
  };
}

PowerSinks::PowerSinks(const dg::Solver& solver, const dg::Frequencies& frequencies, Escape escape,
                       int started_in_format)
    : frequency_count_(frequencies.hertz.size()) {
  const dg::Discretisation& space = solver.space();
  std::vector<Sink> sinks =
      find_sinks(space.part, space.media, space.scheme.order,
                 Band{frequencies.hertz.front(), frequencies.hertz.back()}, space.ranks);
  // Empty sinks keep their places, by which a checkpoint names the sums.
  for (Sink& sink : sinks) {
    if (is_left_out(sink.size, escape)) sink = {{sink.size.kind}};
  }

  const bool is_older = started_in_format < 2;
  const auto all = static_cast<double>(frequency_count_);
  const double count = is_older ? frequencies_in_format_1(sinks, all) : all;
  dg::Frequencies known{{}, frequencies.origin};
  for (int i = 0; i < count; ++i) {
    known_.push_back(static_cast<int>((i + 0.5) * all / count));
    known.hertz.push_back(frequencies.hertz[known_.back()]);
  }

  space.ranks.together([&] {
    for (const Sink& sink : sinks) {
      const auto make = [&](const dg::Frequencies& own) -> std::unique_ptr<dg::PowerSpectra> {
        if (sink.size.kind == SinkKind::medium) {
          return std::make_unique<dg::MediumSpectra>(solver, sink.material, own);
        }
        return std::make_unique<dg::SurfaceSpectra>(solver, sink.faces, own);
      };
      const dg::SweepPlan plan =
          is_older ? dg::SweepPlan{static_cast<int>(count)} : plan_for(sink.size, known.hertz);
      meters_.push_back({sink.size, {make, known, plan}});
    }
  });
}

std::vector<dg::RunningSpectra*> PowerSinks::spectra() {
  std::vector<dg::RunningSpectra*> all;
  for (Meter& meter : meters_) {
    for (dg::RunningSpectra* own : meter.sweep.spectra()) all.push_back(own);
  }
  return all;
}

std::vector<PowerSinks::Budget> PowerSinks::budgets() {
  std::vector<Budget> budgets(frequency_count_, Budget::unknown());
  for (const int frequency : known_) budgets[frequency] = {};
  for (Meter& meter : meters_) {
    if (meter.size.values == 0) continue;
    for (auto frequency = known_.begin(); const dg::PowerSweep::Power& power : meter.sweep.powers()) {
      Budget& budget = budgets[*frequency++];
      share_of(meter.size.kind, budget) += power.watts;
      budget.doubt += power.doubt;
    }
  }
  return budgets;
}

bool PowerSinks::makes_heat() const {
  return std::ranges::any_of(meters_, [](const Meter& meter) {
    return meter.size.kind != SinkKind::exits && meter.size.values > 0;
  });
}

}  // namespace curlew::monitors
