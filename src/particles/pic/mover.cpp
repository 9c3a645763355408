#include "particles/pic/mover.hpp"

#include "device/launch.hpp"
#include "dg/access/field_series.hpp"
#include "dg/access/particle_current.hpp"
#include "particles/fields/mode_coverage.hpp"
#include "particles/push/particle_mesh.hpp"
#include "particles/push/peer_migration.hpp"
#include "particles/tracking/swim_rules.hpp"

namespace curlew::particles {
namespace {

template <class T>
class TypedMover final : public Mover {
 public:
  TypedMover(const PicSetup& setup, const monitors::TimeGrid& grid, const ParticleContainer& particles,
             std::span<const LiveTally> tallies, std::span<const LiveScreens> screens)
      : setup_(setup),
        grid_(grid),
        particles_(particles),
        tallies_(tallies),
        screens_(screens),
        mesh_(space_),
        series_(setup.solver),
        applied_(setup.applied, sizeof(T) == 8, space_.device, false),
        planes_(space_.device, planes_of<double>(setup.swim)) {
    if (setup.is_two_way) current_.emplace(setup.solver);
    const SwimSettings& swim = setup.swim;
    if (planes_.size() > 0 || std::isfinite(std::min(swim.max_path, swim.radius))) {
      const auto count = static_cast<int>(planes_.size());
      const double blur = 4 * std::numeric_limits<T>::epsilon() * space_.scales.metres();
      ends_ = device::Buffer<TrackEnds<double>>(
          space_.device, {{swim.max_path, endless<double>, swim.radius, planes_.data(),
                           count - static_cast<int>(swim.planes.size()), count, blur}});
    }
    const double size = space_.scales.metres();
    constexpr double finest = 4 * std::numeric_limits<T>::epsilon();
    const double tolerance =
        std::max(swim.tolerance.value_or(size * (sizeof(T) == 4 ? 1e-6 : 1e-8)), finest * size / 16);
    rules_ = {{static_cast<T>(tolerance), static_cast<T>(std::clamp(tolerance / size, finest, 1e-3))},
              static_cast<T>(tolerance / std::max(size, si::c0 * grid.end_time)),
              static_cast<T>(swim.max_step.value_or(endless<double>)),
              swim.max_steps,
              ends_.data(),
              setup.applies_rf()};
  }

  void start() override {
    series_.capture(0);
    if (!current_) return;
    for_each(
        space_.device, particles_.size(),
        DepositVelocities<T>{fields<true>(), particles_.data(), particles_.kinds(), current_->moments()});
    current_->start();
    current_->expect_step_of(grid_.step_to(1));
  }

  void begin_step(std::int64_t step) override {
    step_ = step;
    series_.capture(step);
  }

  void push(int first) override {
    const bool is_general =
        mesh_.shapes.size() + mesh_.permeabilities.size() + ends_.size() + tallies_.size() + screens_.size() >
            0 ||
        setup_.multipacting || setup_.swim.max_step ||
        std::holds_alternative<GeneralField<T>>(applied_.view());
    is_general ? launch<true>(first) : launch<false>(first);
  }

  void migrate(const MigrationView& view) override {
    for_each(space_.device, view.threads,
             Migrate<T>{pusher<true>(0, 0), view, particles_.slots(), particles_.vacated()});
  }

  void end_step() override {
    if (!current_) return;
    current_->correct();
    current_->expect_step_of(grid_.step_to(step_ + 1));
    series_.capture(step_);
  }

  void refresh_fields() override { series_.capture(step_); }

  void probe(std::span<const MeshParticle> sites, bool needs_the_field, WallProbe* probes) const override {
    for_each(space_.device, std::ssize(sites),
             ProbeWalls<T>{fields<true>(), sites.data(), needs_the_field, probes});
  }

  void conclude() const override { coverage_.conclude(space_.ranks); }

  void serialize(const checkpoint::State& state, std::int64_t step) override {
    coverage_.serialize(state / "modes");
    if (current_) current_->serialize(state);
    if (!state.is_restoring()) return;
    begin_step(step);
    if (current_) current_->expect_step_of(grid_.step_to(step + 1));
  }

  std::vector<ParticleSample> sample(const std::vector<std::uint8_t>& takes, std::int64_t id_step) override {
    const device::Buffer<std::uint8_t> flags(space_.device, takes);
    while (true) {
      const auto counter = device::Buffer<int>::zeros(space_.device, 1);
      for_each(space_.device, particles_.size(),
               SampleParticles<T>{fields<true>(), particles_.data(), flags.data(), id_step, samples_.data(),
                                  static_cast<int>(samples_.size()), counter.data()});
      const auto count = static_cast<std::size_t>(counter.to_host()[0]);
      if (count <= samples_.size()) {
        std::vector<ParticleSample> all = samples_.to_host();
        all.resize(count);
        return all;
      }
      samples_.make_room(space_.device, count);
    }
  }

 private:
  template <bool is_general>
  ParticleFields<T, is_general> fields() const {
    auto view = mesh_.template fields<is_general>(series_.data(), space_, grid_, step_);
    if (const auto* uniform = std::get_if<UniformField<T>>(&applied_.view())) {
      view.uniform = {uniform->value.E, static_cast<T>(si::c0) * uniform->value.B};
    } else {
      view.applied = std::get<GeneralField<T>>(applied_.view());
    }
    return view;
  }

  template <bool is_general>
  Push<T, is_general> pusher(int first, int items) const {
    return {fields<is_general>(),
            rules_,
            particles_.kinds(),
            mesh_.periodic_maps.data(),
            current_ ? current_->moments() : nullptr,
            tallies_.data(),
            static_cast<int>(tallies_.size()),
            screens_.data(),
            static_cast<int>(screens_.size()),
            particles_.data(),
            first,
            items,
            particles_.slots(),
            particles_.leavers(),
            particles_.leaver_count()};
  }

  template <bool is_general>
  void launch(int first) const {
    int items = particles_.likely_size() - first;
    // Any number may have arrived since the last sort, so the launch must be able to fill a GPU.
    constexpr int for_arrivals = 1 << 16;
    if (particles_.slots() != nullptr) items += std::min(for_arrivals, particles_.most_slots() - items);
    for_each(space_.device, items, pusher<is_general>(first, items));
  }

  const PicSetup& setup_;
  const dg::Discretisation& space_ = setup_.space;
  monitors::TimeGrid grid_;
  const ParticleContainer& particles_;
  std::span<const LiveTally> tallies_;
  std::span<const LiveScreens> screens_;
  ParticleMesh<T> mesh_;
  dg::FieldSeries<T> series_;
  DeviceFields applied_;
  ModeCoverage coverage_{setup_.applied, applied_};
  device::Buffer<Plane<double>> planes_;
  device::Buffer<TrackEnds<double>> ends_;
  std::optional<dg::ParticleCurrent<T>> current_;
  PushRules<T> rules_{};
  device::Buffer<ParticleSample> samples_;
  std::int64_t step_ = 0;
};

}  // namespace

std::unique_ptr<Mover> make_mover(const PicSetup& setup, const monitors::TimeGrid& grid,
                                  const ParticleContainer& particles, std::span<const LiveTally> tallies,
                                  std::span<const LiveScreens> screens) {
  if (setup.space.scheme.precision == dg::Precision::float32) {
    return std::make_unique<TypedMover<float>>(setup, grid, particles, tallies, screens);
  }
  return std::make_unique<TypedMover<double>>(setup, grid, particles, tallies, screens);
}

}  // namespace curlew::particles
