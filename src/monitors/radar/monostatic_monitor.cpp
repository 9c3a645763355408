// The monostatic radar cross-section (RCS) against the angle. A few plane waves take turns, and the echoes
// from all other directions are interpolated.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "config/range.hpp"
#include "core/text.hpp"
#include "em/sources/plane_wave_source.hpp"
#include "monitors/radar/rcs_dataset.hpp"
#include "monitors/radar/wave_interpolation.hpp"
#include "monitors/spectral/spectral_monitor.hpp"
#include "monitors/spectrum_case.hpp"

namespace curlew::monitors {
namespace {

struct RadarSettings {
  GroupName surface;
  dg::Frequencies frequencies;
  Aspects aspects;
};

/// Watches one wave's turn, which gives a row of the bistatic matrix.
class MonostaticMonitor final : public SpectralMonitor {
 public:
  static constexpr auto escape = PowerSinks::Escape::left_out;

  struct Pool {
    std::optional<RadiatingSurface> surface;
    std::vector<int> waves;                      ///< the number of each turn's wave
    int turns = 0;                               ///< that have finished
    std::vector<std::vector<Complex>> bistatic;  ///< [frequency][sent][received], on the root
    double truncation_error = 0;

    friend void serialize(auto& archive, Pool& own) {
      archive(own.turns, own.bistatic, own.truncation_error);
    }
  };

  MonostaticMonitor(const std::string& name, const RadarSettings& settings, std::shared_ptr<Pool> pool,
                    const Subject& subject)
      : SpectralMonitor(rcs_dataset(name, settings.frequencies.hertz, settings.aspects), settings.frequencies,
                        subject, escape),
        aspects_(settings.aspects),
        turn_(subject.turn),
        pool_(std::move(pool)) {
    if (!pool_->surface) {
      pool_->surface.emplace(settings.surface, space(), excitations());
      for (const em::Turn& turn : subject.turns) pool_->waves.push_back(turn.number);
      pool_->bistatic.resize(hertz().size());
    }
    spectra_ = follow(surface().surface());
  }

 private:
  const RadiatingSurface& surface() const { return pool_->surface.value(); }

  void advise(Log& log) const override { surface().point_out_strays(name(), log); }

  /// What the radars of these waves receive, as [frequency][wave].
  std::vector<Complex> received_by(const std::vector<int>& waves) const {
    std::vector<Point> directions(waves.size());
    std::ranges::transform(waves, directions.begin(), [&](int wave) { return aspects_.wave(wave).outward; });
    std::vector<Complex> values;
    for (const dg::SurfaceSpectra::ComplexVector& field : far_field(*spectra_, surface(), directions)) {
      const Point axis = aspects_.wave(waves[values.size() % waves.size()]).polarization;
      values.push_back(axis.x * field.x + axis.y * field.y + axis.z * field.z);
    }
    return values;
  }

  /// Its own echo and the first few waves', which lie far apart. The weak ones count on the scale of the
  /// others.
  std::vector<Watched> watch() override {
    constexpr std::size_t most_watched = 12;
    std::vector<int> waves = pool_->waves;
    waves.resize(std::min(waves.size(), most_watched));
    waves.push_back(pool_->waves[turn_]);
    const std::vector<Complex> values = received_by(waves);
    std::vector<Watched> watched;
    for (std::size_t first = 0; first < values.size(); first += waves.size()) {
      const std::span own = std::span(values).subspan(first, waves.size());
      double mean_square = 0;
      for (const Complex value : own) mean_square += std::norm(value) / static_cast<double>(own.size());
      const double typical = std::sqrt(std::max(mean_square, surface().faint_area() / (2 * two_pi)));
      for (const Complex value : own) watched.push_back({value, std::max(std::abs(value), typical)});
    }
    return watched;
  }

  void serialize_earlier_passes(const checkpoint::State& state) override {
    std::vector<int> waves = pool_->waves;
    state.common("turns", waves, pool_->turns, pool_->truncation_error);
    if (waves != pool_->waves) {
      throw parallel::SharedError(
          fmt::format("the checkpoint has other incident waves than \"{}\" now needs. Start the run afresh.",
                      name()),
          ExitStatus::bad_input);
    }
    state.of_root("bistatic", pool_->bistatic);
  }

  bool finish(Log& /*log*/) override {
    const std::vector<Complex> values = received_by(pool_->waves);
    const std::int64_t count = std::ssize(pool_->waves);
    const Complex strongest = std::ranges::max(values, {}, [](Complex echo) { return std::norm(echo); });
    set_reference_powers(surface().powers_of_echo(2 * two_pi * std::norm(strongest), excitations(), hertz()));
    space().ranks.on_root([&] {
      for (auto first = values.begin(); std::vector<Complex> & matrix : pool_->bistatic) {
        matrix.insert(matrix.end(), first, first + count);
        first += count;
      }
    });
    pool_truncation_error(pool_->truncation_error);
    if (++pool_->turns < count) return false;

    const TargetExtent target = find_target_extent(surface().surface(), space());
    std::vector<double> errors;
    space().ranks.on_root([&] {
      own_result().start_values();
      for (std::size_t i = 0; i < hertz().size(); ++i) {
        const EchoSweep sweep = interpolate_echoes(aspects_, target, surface().wave_number(hertz()[i]),
                                                   pool_->waves, pool_->bistatic[i]);
        add_rows(hertz()[i], sweep.echoes);
        errors.push_back(sweep.error);
      }
    });
    add_series("frequency_Hz", hertz());
    add_series("interpolation_error", errors);
    return true;
  }

  void add_rows(double frequency, const std::vector<Echo>& echoes) {
    const auto area = [](Complex echo) { return 2 * two_pi * std::norm(echo); };
    for (int i = 0; i < aspects_.size(); ++i) {
      own_result().values->add_row(std::array{frequency, in_degrees(aspects_.theta_of(i)),
                                              in_degrees(aspects_.phi_of(i)), area(echoes[i].vv),
                                              area(echoes[i].hh), area(echoes[i].hv)});
    }
  }

  Aspects aspects_;
  int turn_;
  std::shared_ptr<Pool> pool_;
  std::unique_ptr<dg::SurfaceSpectra> spectra_;
};

std::vector<double> read_angles(const config::Value& value) {
  std::vector<double> angles = config::read_list_or_range(value, quantity::angle);
  if (std::ranges::any_of(angles, [](double angle) { return std::abs(angle) > 1.001 * two_pi; })) {
    value.fail(R"(an angle must lie between "-360 deg" and "360 deg". A bare number is in radians.)");
  }
  return angles;
}

RadarSettings read_radar(const config::Table& table) {
  const config::Value frequencies = table["frequencies"];
  if (!frequencies.is_list() && !frequencies.is_text()) {
    frequencies.fail(R"(list the frequencies, as in ["3.5 GHz"].)");
  }
  RadarSettings settings{table["surface"].group_name(),
                         read_frequencies(table, {}),
                         {read_angles(table["theta"]), read_angles(table["phi"])}};
  constexpr double most_rows = 1e7;
  const double rows = static_cast<double>(settings.aspects.theta.size() * settings.aspects.phi.size()) *
                      static_cast<double>(settings.frequencies.hertz.size());
  if (rows > most_rows) {
    table["phi"].fail(
        fmt::format("that makes {:.3g} rows, and a file may have {:g}. Ask for fewer angles or frequencies.",
                    rows, most_rows));
  }
  return settings;
}

std::vector<int> waves_to_solve(const RadarSettings& settings, const dg::Discretisation& space) {
  const dg::Surface surface(settings.surface, space);
  space.ranks.together([&] {
    surface.require_closed_in_one_medium("let a plane wave in");
    if (surface.contacts().empty()) return;
    throw InputError(
        surface.origin(),
        "this surface touches a wall, which waves from most directions do not fit. Model the whole target, "
        "in free space.");
  });
  const TargetExtent target = find_target_extent(surface, space);
  return space.ranks.make_together([&] {
    const std::vector<double>& hertz = settings.frequencies.hertz;
    constexpr double most_entries = 2.5e8;  // of the bistatic matrices, which take 4 GB
    const auto most = static_cast<int>(std::sqrt(most_entries / static_cast<double>(hertz.size())));
    std::vector<int> waves =
        choose_waves(settings.aspects, target, surface.medium()->wave_number(hertz.back()), most);
    if (std::ssize(waves) <= most) return waves;
    throw InputError(settings.frequencies.origin,
                     fmt::format("at {}, these angles take over {} incident waves. Ask for fewer angles or "
                                 "frequencies, or check length_unit.",
                                 format_quantity(hertz.back(), "Hz"), most));
  });
}

/// A narrow band would make a long pulse.
signal::Waveform pulse_for(const dg::Frequencies& frequencies) {
  const Band wanted{frequencies.hertz.front(), frequencies.hertz.back()};
  constexpr double least_reach = 0.15;
  const Band least{(1 - least_reach) * wanted.centre(), (1 + least_reach) * wanted.centre()};
  return {signal::Pulse{wanted.joined(least)}, frequencies.origin};
}

void add_wave_turns(const config::Table& table, em::EmSettings& em) {
  require_sole_drive(table, em, "sends plane waves in turn");
  const RadarSettings settings = read_radar(table);
  const auto turn_of = [settings, origin = table.origin()](int number) {
    const Aspects& aspects = settings.aspects;
    const RadarWave wave = aspects.wave(number);
    return em::Turn{
        em::plane_wave_drive({settings.surface, -wave.outward, wave.polarization, 1, 0, origin},
                             pulse_for(settings.frequencies), origin),
        fmt::format("the {} wave from θ = {:g}°, φ = {:g}°", number % 2 == 0 ? "v" : "h",
                    in_degrees(aspects.theta_of(number / 2)), in_degrees(aspects.phi_of(number / 2))),
        number};
  };
  em.sources.push_back(turn_of(0).source);
  em.turns.rough_count = 2 * settings.aspects.size();
  em.turns.plan = [settings, turn_of](const dg::Discretisation& space) {
    std::vector<em::Turn> turns;
    for (const int number : waves_to_solve(settings, space)) turns.push_back(turn_of(number));
    return turns;
  };
}

MonitorRecipe read_monostatic_rcs(const config::Table& table, const MonitorContext& context) {
  if (context.has_particles || context.has_clusters) {
    table["type"].fail(
        "a radar cross-section is that of the fields alone. Give the particles a case of their own.");
  }
  const RadarSettings settings = read_radar(table);
  config::Requirements needs = surface_requirements(settings.frequencies, settings.surface, context);
  needs.results.front().bytes = config::table_bytes(
      settings.aspects.size() * static_cast<double>(settings.frequencies.hertz.size()), 6);
  needs.remedy = "fewer angles or frequencies";
  needs.needs_constant_background = true;
  return pooled_recipe<MonostaticMonitor>(needs, settings.frequencies, context.settings.name, settings);
}

}  // namespace

MonitorType monostatic_rcs_monitor() {
  return {
      "monostatic_rcs",
      "The radar cross-section back towards the radar, against its direction, in both polarizations. It "
      "sends its own "
      "plane waves.",
      {{"surface", "name or number", "A closed surface around the target, through which the waves enter."},
       {"frequencies", "frequencies", "A list of frequencies."},
       {"theta", "angles, or a range", "The radar's angle from the z axis."},
       {"phi", "angles, or a range", "The radar's angle about the z axis, from x towards y."}},
      read_monostatic_rcs,
      add_wave_turns};
}

}  // namespace curlew::monitors
