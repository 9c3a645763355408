#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "io/vtk/vtk_series.hpp"
#include "monitors/spectral/spectral_monitor.hpp"
#include "monitors/spectrum_case.hpp"
#include "monitors/surface/array_beam.hpp"
#include "monitors/surface/direction_grid.hpp"
#include "monitors/surface/far_field_dataset.hpp"

namespace curlew::monitors {
namespace {

using ComplexVector = dg::SurfaceSpectra::ComplexVector;
constexpr double whole_sphere = 2 * two_pi;

struct FarFieldSettings {
  dg::Frequencies frequencies;
  GroupName surface;
  std::optional<double> angle_step;   ///< in radians
  std::vector<Complex> beam_weights;  ///< for each turn, if their patterns are to be combined
};

/// By default, about four directions span the narrowest lobe that a surface of this size can radiate.
DirectionGrid grid_for(const FarFieldSettings& settings, const RadiatingSurface& surface) {
  const Bounds& bounds = surface.surface().sheet().bounds();
  const double radius = norm(bounds.max - bounds.min) / (surface.mirrors().empty() ? 2 : 1);
  const double wanted = 2 * surface.wave_number(settings.frequencies.hertz.back()) * radius;
  int steps = 90;
  for (const int coarser : {45, 30, 18}) steps = coarser >= wanted ? coarser : steps;
  const DirectionGrid grid(
      settings.angle_step ? static_cast<int>(std::lround(two_pi / 4 / *settings.angle_step)) : steps);
  constexpr double most_rows = 1e7;
  const double rows = 1.0 * grid.size() * static_cast<double>(settings.frequencies.hertz.size());
  if (rows <= most_rows) return grid;
  throw InputError(
      settings.frequencies.origin,
      fmt::format(
          R"(that makes {:.3g} rows of patterns, and a file may have {:g}. Ask for fewer frequencies, or a larger "step".)",
          rows, most_rows));
}

class FarFieldMonitor final : public SpectralMonitor {
 public:
  static constexpr auto escape = PowerSinks::Escape::left_out;

  /// What the turns of a combined pattern share.
  struct Pool {
    ArrayBeam beam;
    Worst imbalance, gain;
    double truncation_error = 0;
    std::optional<double> numerical_loss;

    friend void serialize(auto& archive, Pool& own) {
      archive(own.beam.turns, own.beam.fields, own.beam.ports, own.imbalance, own.gain, own.truncation_error,
              own.numerical_loss);
    }
  };

  /// Without a pool, it has the pattern of its own turn.
  FarFieldMonitor(const std::string& name, const FarFieldSettings& kind, std::shared_ptr<Pool> pool,
                  const Subject& subject)
      : SpectralMonitor(far_field_dataset(name, kind.frequencies.hertz, subject.excitations),
                        kind.frequencies, subject, escape),
        surface_(kind.surface, space(), excitations()),
        grid_(space().ranks.make_together([&] { return grid_for(kind, surface_); })),
        spectra_(follow(surface_.surface())),
        weights_(kind.beam_weights),
        turn_(subject.turn),
        pool_(std::move(pool)) {
    // A PEC wall under an antenna is a ground plane, unless the case calls it a symmetry plane.
    for (const dg::Mirror& mirror : surface_.mirrors()) {
      if (mirror.is_electric && !mirror.is_symmetry_plane && !excitations().tfsf) {
        grounds_.push_back(mirror.normal);
      }
    }
  }

  void open(const std::filesystem::path& folder) override {
    space().ranks.on_root([&] { shapes_.emplace(folder, name()); });
  }

 private:
  /// The powers at one frequency, in W, of the whole model including its mirror images.
  struct Powers {
    double radiated;
    double supplied;  ///< by the ports, or else radiated plus dissipated
    double incident;
    PowerSinks::Budget budget;
  };

  /// A quantity proportional to the radiation intensity, such as the directivity.
  struct Measure {
    std::string name;
    double factor;
  };

  std::vector<Measure> measures(const Powers& powers) const {
    std::vector<Measure> all{{"directivity", whole_sphere / powers.radiated}};
    if (const auto& light = excitations().tfsf) {
      all.push_back({"rcs_m2", whole_sphere / light->intensity()});
      return all;
    }
    all.push_back({"gain", whole_sphere / powers.supplied});
    if (excitations().drives_ports_alone()) all.push_back({"realised_gain", whole_sphere / powers.incident});
    return all;
  }

  /// How many copies of the mesh make up the model. An image in a ground plane is not one.
  double model_copies() const { return surface_.copies() >> grounds_.size(); }

  /// The power in one frequency's pattern, before the part behind any ground plane is hidden.
  double power_in(const std::vector<ComplexVector>& fields, std::size_t frequency) const {
    double total = 0;
    for (int k = 0; k < grid_.size(); ++k) {
      total += grid_.solid_angle(k) * surface_.intensity(fields[frequency * grid_.size() + k]);
    }
    return total / (1 << grounds_.size());
  }

  std::vector<Powers> powers_of(const ArrayBeam& beam) const {
    std::vector<Powers> all(hertz().size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = {power_in(beam.fields, i),
                model_copies() * (accepted_power(beam.ports[i]) + power_of_lumped_parts(beam.ports[i])),
                model_copies() * incident_power(beam.ports[i]), PowerSinks::Budget::unknown()};
    }
    return all;
  }

  /// Each turn has its own damping taken out, so their sum may radiate a little more than the ports supply.
  void keep_passive(std::vector<Powers>& all, Worst& imbalance) const {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].radiated <= all[i].supplied) continue;
      imbalance.note((all[i].radiated - all[i].supplied) / all[i].incident, hertz()[i]);
      all[i].supplied = all[i].radiated;
    }
  }

  /// What the sums give at each frequency, for the part of the model that is meshed.
  struct Measured {
    std::vector<double> flux;
    std::vector<std::vector<em::PortPhasors>> ports;
    std::vector<PowerSinks::Budget> spent;
  };

  Measured measure() { return {power_through(*spectra_), port_phasors(), budgets()}; }

  /// The power that the scheme has damped goes back to the radiation and the heat, and to the ports.
  void undamp(Measured& own, std::vector<ComplexVector>& fields) {
    if (surface_.has_strays()) return;
    std::vector<PowerSinks::Budget> with_flux = own.spent;
    for (std::size_t i = 0; i < with_flux.size(); ++i) with_flux[i].escaped = own.flux[i];
    auto field = fields.begin();
    for (std::size_t i = 0; const auto& [ports, gain] : undamped(with_flux)) {
      own.flux[i] *= gain;
      own.spent[i] = gain * own.spent[i];
      own.ports[i++] = ports;
      for (const auto end = field + grid_.size(); field != end; ++field) {
        *field = Complex(std::sqrt(gain)) * *field;
      }
    }
  }

  std::vector<Powers> powers_of(const Measured& own) const {
    const double copies = model_copies();
    const auto& [flux, ports, spent] = own;
    std::vector<Powers> all(flux.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      PowerSinks::Budget lost = spent[i];
      lost.walls += power_of_lumped_parts(ports[i]);
      const double accepted = accepted_power(ports[i]) + power_of_lumped_parts(ports[i]);
      const double supplied =
          excitations().drives_ports_alone() ? accepted : flux[i] + lost.heat() - accepted;
      all[i] = {copies * flux[i], copies * supplied, copies * incident_power(ports[i]), copies * lost};
    }
    return all;
  }

  /// The radiated power, floored at the noise level of an incident plane wave.
  double noticeable(double watts) const {
    const auto& light = excitations().tfsf;
    return std::max(std::abs(watts), light ? surface_.faint_area() * light->intensity() : 0);
  }

  void advise(Log& log) const override { surface_.point_out_strays(name(), log); }

  std::vector<Watched> watch() override {
    const std::vector<Point> directions{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-0.48, -0.6, -0.64}};
    const std::vector<ComplexVector> fields = far_field(*spectra_, surface_, directions);
    std::vector<Watched> watched;
    auto field = fields.begin();
    for (const Powers& own : powers_of(measure())) {
      watched.push_back({own.radiated, noticeable(own.radiated)});
      if (excitations().drives_ports_alone()) {
        watched.push_back({own.supplied, std::max(own.supplied, own.incident / 100)});
      }
      const double typical =
          std::sqrt(noticeable(own.radiated) / whole_sphere / surface_.intensity({1, 0, 0}));
      for (const auto end = field + std::ssize(directions); field != end; ++field) {
        watched.insert(watched.end(), {{field->x, typical}, {field->y, typical}, {field->z, typical}});
      }
    }
    return watched;
  }

  /// The pattern must integrate to the surface's flux, and flux plus heat must equal the ports' supply.
  void check(const std::vector<Powers>& all, const std::vector<ComplexVector>& fields, Worst& imbalance,
             Worst& gain) const {
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Powers& own = all[i];
      // Layers may guide or absorb a part of the flux.
      if (surface_.layers() != nullptr) continue;
      imbalance.note(std::abs(power_in(fields, i) - own.radiated) / noticeable(own.radiated), hertz()[i]);
      if (!excitations().drives_ports_alone()) continue;
      gain.note((own.radiated - own.supplied) / own.incident, hertz()[i]);
      if (own.budget.is_known()) {
        imbalance.note(own.budget.mismatch(own.supplied - own.radiated) / std::abs(own.supplied), hertz()[i]);
      }
    }
  }

  void add_pattern(double frequency, std::span<const ComplexVector> fields, const Powers& powers) {
    const std::vector<Measure> own = measures(powers);
    for (int k = 0; k < grid_.size(); ++k) {
      const auto along = [&](const Point& axis) {
        return axis.x * fields[k].x + axis.y * fields[k].y + axis.z * fields[k].z;
      };
      const Complex e_theta = along(grid_.along_theta(k)), e_phi = along(grid_.along_phi(k));
      std::vector<double> row{frequency,      grid_.theta_degrees(k), grid_.phi_degrees(k), e_theta.real(),
                              e_theta.imag(), e_phi.real(),           e_phi.imag()};
      for (const Measure& measure : own) row.push_back(measure.factor * surface_.intensity(fields[k]));
      if (!excitations().tfsf) row.push_back(powers.radiated / powers.supplied);
      own_result().values->add_row(row);
    }
  }

  /// The 3D pattern. Its radius is proportional to the intensity, and peaks at the size of the surface.
  io::Polylines shape_of(std::span<const ComplexVector> fields, double peak,
                         const std::vector<Measure>& own) const {
    const Bounds& bounds = surface_.surface().sheet().bounds();
    io::Polylines shape;
    for (const Measure& measure : own) shape.point_arrays.push_back({measure.name, 1, {}});
    for (int k = 0; k < grid_.size(); ++k) {
      const double intensity = surface_.intensity(fields[k]);
      const Point at = 0.5 * (bounds.min + bounds.max) +
                       (peak > 0 ? bounds.longest_side() * intensity / peak : 0) * grid_.outward(k);
      shape.points.insert(shape.points.end(), {at.x, at.y, at.z});
      for (std::size_t m = 0; m < own.size(); ++m) {
        shape.point_arrays[m].values.push_back(own[m].factor * intensity);
      }
      const int below = k + grid_.columns();
      if (below < grid_.size()) {
        shape.triangles.insert(shape.triangles.end(),
                               {{k, below, grid_.beside(below)}, {k, grid_.beside(below), grid_.beside(k)}});
      }
    }
    return shape;
  }

  std::vector<double> powers_behind(const std::vector<double>& flux,
                                    const std::vector<ComplexVector>& fields) const {
    if (!excitations().tfsf) return flux;
    double peak = 0;
    for (const ComplexVector& field : fields) peak = std::max(peak, surface_.intensity(field));
    return surface_.powers_of_echo(whole_sphere * peak / excitations().tfsf->intensity(), excitations(),
                                   hertz());
  }

  void hide_behind_grounds(std::vector<ComplexVector>& fields) const {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const Point outward = grid_.outward(static_cast<int>(i % grid_.size()));
      constexpr double grazing = 1e-6;
      if (std::ranges::any_of(grounds_, [&](const Point& down) { return dot(down, outward) > grazing; })) {
        fields[i] = {};
      }
    }
  }

  void serialize_earlier_passes(const checkpoint::State& state) override {
    if (!pool_) return;
    pool_->beam.serialize(state);
    state.common("checks", pool_->imbalance.share, pool_->imbalance.hertz, pool_->gain.share,
                 pool_->gain.hertz, pool_->truncation_error, pool_->numerical_loss);
  }

  bool finish(Log& log) override {
    Measured measured = measure();
    std::vector<ComplexVector> fields = far_field(*spectra_, surface_, grid_.directions());
    undamp(measured, fields);
    std::vector<Powers> all = powers_of(measured);
    set_reference_powers(powers_behind(measured.flux, fields));
    Pool alone;
    Pool& pool = pool_ ? *pool_ : alone;
    check(all, fields, pool.imbalance, pool.gain);
    if (!pool_ && !excitations().tfsf) check_heat(budgets(), log);
    if (pool_) {
      pool.beam.add(weights_[turn_], fields, measured.ports);
      pool_errors(pool.truncation_error, pool.numerical_loss);
      if (pool.beam.turns < std::ssize(weights_)) return false;
      all = powers_of(pool.beam);
      keep_passive(all, pool.imbalance);
      fields = pool.beam.fields;
    }
    check_balance(pool.imbalance, log);
    check_passivity(pool.gain, log);
    write(all, fields, log);
    return true;
  }

  void write(const std::vector<Powers>& all, std::vector<ComplexVector>& fields, Log& log) {
    hide_behind_grounds(fields);
    if (!grounds_.empty()) {
      log.info(name() + ": a pec wall closes its surface, and counts as an endless ground plane");
    }

    std::map<std::string, std::vector<double>> series;
    space().ranks.on_root([&] {
      own_result().start_values();
      for (std::size_t i = 0; i < all.size(); ++i) {
        const auto own = std::span(fields).subspan(i * grid_.size(), grid_.size());
        const auto peak = std::ranges::max_element(
            own, {}, [&](const ComplexVector& at) { return surface_.intensity(at); });
        add_pattern(hertz()[i], own, all[i]);
        shapes_.value().add(hertz()[i], shape_of(own, surface_.intensity(*peak), measures(all[i])));
        for (const Measure& measure : measures(all[i])) {
          series[measure.name].push_back(measure.factor * surface_.intensity(*peak));
        }
        series["peak_theta_deg"].push_back(grid_.theta_degrees(static_cast<int>(peak - own.begin())));
        series["peak_phi_deg"].push_back(grid_.phi_degrees(static_cast<int>(peak - own.begin())));
        note_powers(all[i], series);
      }
    });
    add_series("frequency_Hz", hertz());
    for (const auto& [key, values] : series) add_series(key, values);
  }

  void note_powers(const Powers& own, std::map<std::string, std::vector<double>>& series) const {
    series["radiated_W"].push_back(own.radiated);
    if (excitations().tfsf) return;
    series["directivity_dBi"].push_back(10 * std::log10(series["directivity"].back()));
    series["radiation_efficiency"].push_back(own.radiated / own.supplied);
    series["medium_loss_W"].push_back(own.budget.media);
    series["wall_loss_W"].push_back(own.budget.walls);
    if (excitations().drives_ports_alone()) series["accepted_W"].push_back(own.supplied);
  }

  RadiatingSurface surface_;
  DirectionGrid grid_;
  std::unique_ptr<dg::SurfaceSpectra> spectra_;
  std::vector<Complex> weights_;
  int turn_;
  std::shared_ptr<Pool> pool_;
  std::vector<Point> grounds_;  // the ground planes' normals
  std::optional<io::PointSeries> shapes_;
};

MonitorRecipe read_far_field(const config::Table& table, const MonitorContext& context) {
  if (context.em.sources.size() > 1 && context.em.has_incident_wave()) {
    table["type"].fail("a radar cross-section is that for one plane wave. Leave out the other sources.");
  }
  const GroupName surface = read_response_surface(table, context.em);
  const FarFieldSettings settings{read_frequencies(table, context.em), surface,
                                  table.find_positive("step", quantity::angle),
                                  read_beam_weights(table, context.em)};
  constexpr double degree = two_pi / 360;
  const double step = settings.angle_step.value_or(5 * degree);
  if (step < 0.099 * degree || step > 15.1 * degree) {
    table["step"].fail(R"(it must lie between "0.1 deg" and "15 deg". A bare number is in radians.)");
  }

  const std::string& name = context.settings.name;
  const double rows = DirectionGrid(static_cast<int>(std::lround(two_pi / 4 / step))).size() *
                      static_cast<double>(settings.frequencies.hertz.size());
  config::Requirements needs = surface_requirements(settings.frequencies, surface, context);
  needs.results = {{name + ".csv", config::table_bytes(rows, 8)},
                   {name + ".pvd", config::point_bytes(rows, 6)}};
  needs.needs_constant_background = true;
  if (!settings.beam_weights.empty()) {
    return pooled_recipe<FarFieldMonitor>(needs, settings.frequencies, name, settings);
  }
  return spectral_recipe<FarFieldMonitor>(needs, settings.frequencies, name, settings, nullptr);
}

}  // namespace

MonitorType far_field_monitor() {
  std::vector<config::Key> keys{
      RadiatingSurface::key(),
      frequencies_key(),
      {"step", "angle", "The angle between directions. By default, 5°, or less for a large surface."}};
  std::ranges::copy(beam_keys(), std::back_inserter(keys));
  return {
      "far_field",
      "The radiation pattern with the gain, or the radar cross-section, by a near-to-far-field transform.",
      keys, read_far_field};
}

}  // namespace curlew::monitors
