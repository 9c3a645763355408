#include "monitors/growth_guard.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "dg/access/energy_meter.hpp"

namespace curlew::monitors {
namespace {

class GrowthGuard final : public Participant {
 public:
  GrowthGuard(const dg::Solver& solver, std::vector<em::SourceSettings> sources)
      : space_(solver.space()),
        sources_(std::move(sources)),
        meter_(solver),
        joules_(space_.device, 1, device::Memory::pinned) {}

  void plan(const TimeGrid& grid, Log& /*log*/) override {
    grid_ = grid;
    test_.emplace(space_, sources_, grid.end_time, grid.step);
  }
  /// Nothing is saved: a resumed run starts a new history.
  void serialize(const checkpoint::State& /*state*/, const Pause& /*pause*/) override {}

  void observe(std::int64_t instant) override {
    if (measured_ || !test_->is_due(instant < grid_.steps ? instant : INT64_MAX, grid_.time(instant))) return;
    meter_.measure(joules_.data());
    measured_ = instant;
  }

  void collect(std::int64_t instant) override {
    if (!measured_ || *measured_ > instant) return;
    const std::int64_t then = std::exchange(measured_, std::nullopt).value();
    test_->note(then, grid_.time(then), space_.ranks.sum(*joules_.data()));
  }

 private:
  const dg::Discretisation& space_;
  std::vector<em::SourceSettings> sources_;
  dg::EnergyMeter meter_;
  device::Buffer<double> joules_;
  TimeGrid grid_{};
  std::optional<GrowthTest> test_;
  std::optional<std::int64_t> measured_;
};

}  // namespace

bool GrowthTest::applies_to(const dg::Media& media) {
  return std::ranges::any_of(media.materials(),
                             [](const dg::MaterialSettings& each) { return !each.material.is_physical(); });
}

GrowthTest::GrowthTest(const dg::Discretisation& space, const std::vector<em::SourceSettings>& sources,
                       double end_time, double step) {
  for (const em::SourceSettings& source : sources) {
    has_sines_ = has_sines_ || source.waveform.is_steady();
    start_ = std::max(start_, source.waveform.settled_from(end_time, step));
  }
  // A plane wave goes on entering until it has crossed its surface.
  double slowest = 1;
  for (const dg::MaterialSettings& each : space.media.materials()) {
    slowest = std::min(slowest, each.material.speed());
  }
  const Bounds& mesh = space.part.outline.bounds;
  start_ += norm(mesh.max - mesh.min) / (si::c0 * slowest);
}

void GrowthTest::note(std::int64_t instant, double time, double joules) {
  next_ = instant + instant / 16 + 50;
  // A sine can at most fill a lossless resonance, whose energy then grows as t².
  history_.push_back(has_sines_ ? joules / (time * time) : joules);
  // Energy swings in and out of the PML's auxiliary fields, and a sine beats with the modes that it excites.
  // So each level is the maximum of several consecutive measurements.
  const std::ptrdiff_t running = has_sines_ ? 8 : 3;
  double lowest = INFINITY;
  for (auto last = history_.begin(); last != history_.end(); ++last) {
    if (last + 1 - history_.begin() < running) continue;
    lowest = std::min(lowest, *std::max_element(last + 1 - running, last + 1));
  }
  constexpr double most_growth = 10, negligible = 1e-5;
  if (history_.back() <= std::max(most_growth * lowest, negligible * history_.front())) return;
  throw parallel::SharedError(fmt::format(
      "by t = {} the energy has grown {:.3g} times {}, so the results are wrong. A PML amplifies waves that "
      "run backwards, as they do along a metal film or a dielectric rod in a tube. End that structure before "
      R"(the PML, or at an "absorbing" wall.)",
      format_quantity(time, "s"), history_.back() / lowest,
      has_sines_ ? "more than the sources can explain" : "with nothing to drive it"));
}

std::unique_ptr<Participant> make_growth_guard(const dg::Solver& solver,
                                               const std::vector<em::SourceSettings>& sources) {
  return solver.space().ranks.make_together([&] { return std::make_unique<GrowthGuard>(solver, sources); });
}

}  // namespace curlew::monitors
