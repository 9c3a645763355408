#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "dg/space/model_symmetry.hpp"
#include "monitors/row_ring.hpp"
#include "monitors/wake/wake_case.hpp"
#include "monitors/wake/wake_tables.hpp"
#include "signal/stencil.hpp"

namespace curlew::monitors {
namespace {

using signal::Stencil;

/// Samples the stations of the path at even times. Each sample goes to the few s that pass its station around
/// then.
class WakeMonitor final : public Monitor {
 public:
  WakeMonitor(const std::string& name, WakeSettings settings, WakePath path, std::vector<MirrorPlane> mirrors,
              const Subject& subject)
      : Monitor(WakePotentials::potentials_dataset(
            name,
            settings.test_offset != Point{} || subject.excitations.bunch->settings().offset != Point{})),
        settings_(std::move(settings)),
        bunch_(*subject.excitations.bunch),
        space_(subject.space()),
        path_(std::move(path)),
        mirrors_(std::move(mirrors)),
        functionals_(subject.solver, width(), path_.take_taps()),
        rows_(space_, width()),
        impedances_(WakePotentials::impedances_dataset(name)) {}

  void plan(const TimeGrid& grid, Log& log) override {
    const em::BunchSettings& bunch = bunch_.settings();
    if (lacks_its_dipole()) {
      log.warn(fmt::format(
          R"(monitor "{}": the bunch lies off a "pmc" symmetry plane, so its wake has no dipole part across that plane, and no kick factor. For those, make the plane "pec".)",
          name()));
    }
    if (grid.step * bunch.speed() * bunch.profile.top() > 2) {
      throw InputError(bunch.origin,
                       fmt::format("in one step the bunch moves {}, which is more than its length. The mesh "
                                   "is far too coarse for it. Check length_unit.",
                                   format_quantity(grid.step * bunch.speed(), "m")));
    }
    grid_ = grid;
    stride_ = std::max<std::int64_t>(
        1,
        static_cast<std::int64_t>(2 * WakePotentials::step_for(bunch.profile) / (bunch.speed() * grid.step)));
    spacing_ = bunch.speed() * grid.step * static_cast<double>(stride_);
    // Radiation outruns a slow bunch.
    const double length = bunch_.exit().z() - bunch_.entrance().z(),
                 ahead = bunch_.is_as_fast_as_light() ? 0 : (1 - bunch.beta) * length;
    first_place_ = bunch_.place_at(bunch_.entrance().z(), 0) - ahead;
    for (const double z : path_.stations()) {
      delays_.emplace_back((z - bunch_.entrance().z() - ahead) / spacing_);
    }
    sums_.resize(static_cast<std::size_t>((settings_.length - first_place_) / spacing_) + Stencil::size / 2 +
                 3);
    last_instant_ =
        stride_ * (std::ssize(sums_) - 1 + Stencil((length - ahead) / spacing_).first + Stencil::size - 1);
    if (last_instant_ <= grid.steps) return;
    throw InputError(
        bunch.origin,
        fmt::format(
            "this wake takes until {}, and the run ends at {}. Leave out its end, or shorten \"length\".",
            format_quantity(bunch_.duration(grid.step), "s"), format_quantity(grid.end_time, "s")));
  }

  void observe(std::int64_t instant) override {
    bunch_.follow(instant, grid_.step);
    if (instant % stride_ == 0 && instant <= last_instant_) functionals_.sample(rows_.add(instant));
  }

  void collect(std::int64_t instant) override {
    rows_.collect(instant, [&](std::int64_t own, std::span<const double> row) {
      for (std::size_t station = 0; station < delays_.size(); ++station) {
        for (int i = 0; i < Stencil::size; ++i) {
          const std::int64_t place = own / stride_ - delays_[station].first - i;
          if (place < 0 || place >= std::ssize(sums_)) continue;
          for (int part = 0; part < 3; ++part) {
            sums_[place][part] += delays_[station].weights[i] * row[3 * station + part];
          }
        }
      }
    });
  }

  void serialize(const checkpoint::State& state, const Pause& /*pause*/) override {
    state.of_root("wake", sums_);
  }

  void close(std::int64_t instant, Log& log) override {
    collect(instant);
    if (instant < last_instant_) return;
    space_.ranks.on_root([&] {
      const WakePotentials wake(bunch_, first_place_, settings_.length, [&](double s) {
        return path_.at_the_centre([&](double own) { return sum_at(own); }, s,
                                   WakePotentials::step_for(bunch_.settings().profile));
      });
      wake.fill_potentials(own_result().start_values());
      wake.fill_impedances(settings_.frequencies, impedances_.start_values());
      means_ = wake.means();
      log.info(fmt::format("{}: the loss factor is {:.4g} V/pC", name(), 1e-12 * means_->front()) +
               (std::isnan(kick_factor())
                    ? ""
                    : fmt::format(", and the kick factor {:.4g} V/pC/m", 1e-12 * kick_factor())));
    });
  }

  std::vector<results::Dataset> further_results() const override { return {impedances_}; }

  void add_to(results::Json& summary) const override {
    if (!means_) return;
    summary["results"][name()]["loss_factor_V_per_C"] = means_->front();
    summary["results"][name()]["kick_factor_V_per_C_per_m"] = kick_factor();
  }

 private:
  int width() const { return 3 * static_cast<int>(path_.stations().size()); }

  WakeParts sum_at(double s) const {
    WakeParts parts{};
    const Stencil stencil((s - first_place_) / spacing_);
    for (int i = 0; i < Stencil::size; ++i) {
      for (int part = 0; stencil.first + i >= 0 && part < 3; ++part) {
        parts[part] += stencil.weights[i] * sums_.at(stencil.first + i)[part];
      }
    }
    return parts;
  }

  /// The bunch's offset from the middle of the pipe.
  Point displacement() const {
    const Point& centre = bunch_.entrance().centre();
    return bunch_.settings().offset - (norm(centre) < rounding() ? Point{} : centre);
  }
  double rounding() const {
    return 1e-3 * bunch_.entrance().distances_from(bunch_.entrance().centre()).second;
  }

  /// The image in a magnetic mirror cancels the bunch's dipole moment across that mirror.
  bool lacks_its_dipole() const {
    return std::ranges::any_of(mirrors_, [&](const MirrorPlane& mirror) {
      return !mirror.is_electric && std::abs(dot(displacement(), mirror.kept.normal)) > rounding();
    });
  }

  /// Along the displacement. It is NaN for a bunch in the middle.
  double kick_factor() const {
    const Point way = displacement();
    if (norm(way) < rounding() || lacks_its_dipole()) return NAN;
    return (way.x * means_.value()[1] + way.y * means_.value()[2]) / dot(way, way);
  }

  WakeSettings settings_;
  em::Bunch& bunch_;
  const dg::Discretisation& space_;
  WakePath path_;
  std::vector<MirrorPlane> mirrors_;
  dg::FieldFunctionals functionals_;
  RowRing rows_;
  TimeGrid grid_{};
  std::int64_t stride_ = 1, last_instant_ = 0;
  double first_place_ = 0, spacing_ = 0;  // of the sums
  std::vector<Stencil> delays_;           // of each station, in samples
  std::vector<WakeParts> sums_;
  results::Dataset impedances_;
  std::optional<WakeParts> means_;
};

MonitorRecipe read_wake(const config::Table& table, const MonitorContext& context) {
  const em::BunchSettings& bunch = context.em.bunch.value();
  const WakeSettings settings = read_wake_settings(table, bunch);
  const std::string name = context.settings.name;
  const double rows = (settings.length - bunch.profile.head()) / WakePotentials::step_for(bunch.profile);
  config::Requirements needs{
      .name = config::in_quotes(name),
      .remedy = R"(a shorter "length")",
      .results = {{name + ".csv", config::table_bytes(rows, 4)},
                  {name + "_impedance.csv", config::table_bytes(settings.frequencies, 7)}},
      .is_comparable = true,
      // A slow bunch is as short as a wave of a higher frequency.
      .band = Band{0, bunch.hertz_of(bunch.profile.top()) / bunch.beta},
      .lowest_result_hertz = bunch.hertz_of(1 / (settings.length - bunch.profile.head())),
      .follows_the_bunch = true};
  const auto make = [=](const Subject& subject) {
    WakePath path(*subject.excitations.bunch, settings.test_offset, settings.origin, subject.space());
    const dg::ModelSymmetry symmetry = symmetry_of(subject.space());
    return subject.space().ranks.make_together([&] {
      return std::make_unique<WakeMonitor>(name, settings, std::move(path), symmetry.mirrors, subject);
    });
  };
  return {[needs](const config::RunSize& /*size*/) { return needs; }, make};
}

}  // namespace

MonitorType wake_monitor() {
  return {"wake",
          "Sends a rigid bunch along +z, from one `beam_pipe` to the other. It gives the wake potentials, "
          "the impedances, and the loss and kick factors.",
          wake_keys(),
          read_wake,
          add_bunch,
          {.with_a_bunch = true}};
}

}  // namespace curlew::monitors
