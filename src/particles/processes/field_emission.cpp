#include "element/reference_face.hpp"
#include "particles/processes/births.hpp"
#include "particles/processes/field_emitter.hpp"
#include "particles/processes/wall_emission.hpp"
#include "particles/sources/surface_points.hpp"

namespace curlew::particles {
namespace {

struct EmittingWall {
  std::vector<GroupName> surfaces;
  FowlerNordheim law;
};

/// Gives all macroparticles of a step one weight, so that most start where and when the current is highest.
class FieldEmission final : public Process {
 public:
  FieldEmission(const std::vector<EmittingWall>& walls, std::int64_t count, const ProcessSetup& setup)
      : space_(setup.pic.space),
        grid_(setup.grid),
        seed_(setup.pic.seed),
        rate_(static_cast<double>(count) / static_cast<double>(grid_.steps)) {
    const element::FaceQuadrature rule(space_.scheme.order);
    std::vector<MeshParticle> sites;
    std::vector<EmittingPoint> points;
    for (const auto& [surfaces, law] : walls) {
      for (const mesh::LocalFace& face : faces_on(surfaces, space_.part)) {
        for (std::int64_t i = 0; const auto& [a, b, c] : rule.points) {
          const Point place = place_on(face.face, {a, b, c});
          sites.push_back({.place = place,
                           .element = face.element.value(),
                           .kind = kind_of_its_set(setup),
                           .face = static_cast<std::uint8_t>(face.face)});
          points.push_back(
              {law, rule.weights[i] * norm(inward_area(space_.part, face.element.value(), face.face, place)),
               name_of(face, space_.part) * most_births_per_face +
                   i * (most_births_per_face / std::ssize(rule.points))});
          ++i;
        }
      }
    }
    sites_ = tables_.keep(sites);
    probes_ = {space_.device, sites.size()};
    current_ = {tables_.keep(points).data(), probes_.data()};
  }

  void act(const StepEvents& events, std::vector<MeshParticle>& births) override {
    events.mover.probe(sites_, true, probes_.data());
    summation_(std::ssize(sites_), current_, total_.data());
    const double amperes = space_.ranks.sum(total_.to_host()[0]);
    if (!std::isfinite(amperes)) {
      throw parallel::SharedError(
          "the field at a wall with field_emission is not finite. Check that the applied fields cover it.");
    }
    // Single precision hides the order of the sum over the ranks.
    constexpr double negligible = 1e-30;
    if (amperes > negligible) peak_amperes_ = std::max<double>(peak_amperes_, static_cast<float>(amperes));
    if (peak_amperes_ == 0) return;
    births_.collect(
        std::ssize(sites_),
        EmitByTunnelling{current_, sites_.data(), peak_amperes_ / rate_, grid_.step_to(events.step), seed_,
                         events.step, si::c0 * grid_.time(events.step)},
        births);
  }

  void serialize(const checkpoint::State& state) override { state.common("peak", peak_amperes_); }

 private:
  const dg::Discretisation& space_;
  const monitors::TimeGrid& grid_;
  std::uint64_t seed_;
  double rate_;  // of macroparticles per step, at the peak current
  double peak_amperes_ = 0;
  device::DeviceTables tables_{space_.device};
  std::span<const MeshParticle> sites_;
  device::Buffer<WallProbe> probes_;
  TunnellingCurrent current_{};
  device::Summation summation_{space_.device};
  device::Buffer<double> total_{space_.device, 1};
  Births births_{space_.device};
};

}  // namespace

config::Section field_emission_section() {
  return {
      "boundary.field_emission",
      "[[boundary]] field_emission",
      "The last three keys hold for all emitting walls together.",
      {{"work_function", "energy", "The height of the barrier, in eV."},
       {"enhancement", "number", "The factor β by which microscopic tips raise the field.", "1"},
       {"image_charge", "true or false",
        "Whether the electron's image lowers the barrier, as in Murphy and Good's formula.", "false"},
       {"count", "integer",
        "About how many macroparticles would start if the current stayed at its peak. The largest counts.",
        "100000"},
       {"coupling",
        "",
        "Whether the electrons drive the field. By default they do if any other particles do.",
        "",
        {"one_way", "two_way"}},
       {"trajectories", "true or false", "Whether to write their trajectories.", "false"}}};
}

std::optional<ParticleSettings> read_field_emission(const std::vector<config::Table>& walls,
                                                    bool drives_the_field) {
  ParticleSettings set{
      .name = "field_emission", .species = *find_species("e-"), .drives_the_field = drives_the_field};
  std::vector<EmittingWall> emitters;
  std::int64_t count = 0;
  for (const config::Table& wall : walls) {
    const auto value = wall.find("field_emission");
    if (!value) continue;
    const config::Table table(*value, {"boundary.field_emission"});
    const FowlerNordheim law{table["work_function"].positive(quantity::energy), table["enhancement"].number(),
                             table["image_charge"].flag()};
    if (law.work_function < 0.5 || law.work_function > 10) {
      table["work_function"].fail("materials have from 0.5 to 10 eV. Check the unit.");
    }
    if (!(law.enhancement > 0)) table["enhancement"].fail("this factor must be above 0.");
    emitters.push_back({wall["surfaces"].group_names(), law});
    count = std::max(count, table["count"].integer(1, 1'000'000'000));
    if (const auto coupling = table.find("coupling")) set.drives_the_field = coupling->choice() == 1;
    set.has_trajectories = set.has_trajectories || table["trajectories"].flag();
    set.origin = value->origin();
  }
  if (emitters.empty()) return std::nullopt;
  set.source = {.count = count,
                .load = [](ParticleLoader& loader) { loader.kind(); },
                .emit =
                    [=](const ProcessSetup& setup) {
                      return setup.pic.space.ranks.make_together(
                          [&] { return std::make_unique<FieldEmission>(emitters, count, setup); });
                    }};
  for (const auto& [surfaces, law] : emitters) {
    set.source.emitters.push_back({surfaces, [law = law](double field) { return law(-field); }});
  }
  return set;
}

}  // namespace curlew::particles
