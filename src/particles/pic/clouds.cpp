#include "particles/pic/clouds.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/text.hpp"
#include "device/launch.hpp"
#include "parallel/gather.hpp"
#include "particles/pic/resolution.hpp"

namespace curlew::particles {
namespace {

double knob2(const char* name, double usual) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : usual;
}

/// Four satellites in a ring keep the centre, and average a harmonic field exactly up to its third
/// derivatives.
constexpr int ring_size = 4;

/// A low-discrepancy sample of the density (1 - r²)³ on the unit disc. Successive clouds continue the
/// sequence, so that together they are quiet.
Point offset_of(std::int64_t cloud, int rings, int ring, int corner, const std::array<Point, 3>& axes) {
  constexpr double first_step = 0.7548776662466927, second_step = 0.5698402909980532;
  const auto sequence = [](double step, std::int64_t index) {
    return std::fmod(0.5 + step * static_cast<double>(index), 1);
  };
  const double share = (ring + sequence(first_step, cloud)) / rings;
  const double angle = two_pi / ring_size * (corner + sequence(second_step, cloud * rings + ring));
  return std::sqrt(1 - std::pow(1 - share, 0.25)) * (std::cos(angle) * axes[0] + std::sin(angle) * axes[1]);
}

}  // namespace

void Clouds::form(LoadedParticles& loaded, double end_time) {
  const auto count = static_cast<int>(loaded.kinds.all().size());
  for (int kind = 0; setup_.has_space_charge && kind < count; ++kind) {
    if (!loaded.kinds[kind].drives || loaded.kinds[kind].species.charge == 0) continue;
    const BunchShape bunch(kind, loaded, space_);
    const double radius = bunch.weight > 0 ? radius_for(bunch, loaded, setup_, end_time) : 0;
    if (radius > 0) add_satellites(fitted(radius, bunch, loaded), bunch, loaded);
  }
  space_.ranks.together([&] {
    names_on_device_ = {space_.device, names_};
    sums_ = {space_.device, names_.size()};
  });
}

double Clouds::fitted(double radius, const BunchShape& bunch, const LoadedParticles& loaded) const {
  const ParticleSettings& set = setup_.sets[loaded.kinds[bunch.kind].set];
  const mesh::Locator locator(space_.part);
  const auto is_inside = [](const mesh::Locator::Found& found) { return found.is_in_the_mesh; };
  std::vector<Point> way = bunch.way_through(space_.part.outline.bounds);
  const std::vector<mesh::Locator::Found> on_the_way = locator(way, space_.ranks);
  way.resize(std::ranges::find_if_not(on_the_way, is_inside) - on_the_way.begin());
  // An end wall that is not square to the beam cuts any disc.
  std::erase_if(way, [&, last = way.empty() ? Point{} : way.back()](const Point& point) {
    return norm(point - last) < radius;
  });

  constexpr int directions = 12;
  constexpr std::array shares{1.0, 0.93, 0.86, 0.8, 0.74, 0.68, 0.6, 0.5, 0.35, 0.2, 0.1};
  const auto clears = [&](double share) {
    std::vector<Point> rims;
    for (const Point& point : way) {
      for (int i = 0; i < directions; ++i) {
        const double angle = two_pi * i / directions;
        rims.push_back(point +
                       std::hypot(share * radius, 2 * bunch.sigmas.x) * std::cos(angle) * bunch.axes[0] +
                       std::hypot(share * radius, 2 * bunch.sigmas.y) * std::sin(angle) * bunch.axes[1]);
      }
    }
    return std::ranges::all_of(locator(rims, space_.ranks), is_inside);
  };
  const auto* const share = std::ranges::find_if(shares, clears);
  constexpr double least_share = 0.65;
  if (share != shares.end() && *share >= (set.radius ? 1 : least_share)) return *share * radius;
  const std::string problem =
      set.radius ? R"(a disc of this "radius" does not pass between the walls. Make it smaller.)"
      : share != shares.end()
          ? fmt::format(
                "this beam is narrower than the mesh resolves, and has too little room to be spread out. "
                "Along its way, use a mesh size of {} or less.",
                format_quantity(*share * std::max(bunch.element_sizes.x, bunch.element_sizes.y), "m"))
          : R"(this beam is narrower than the mesh resolves, and runs along a wall or a mirror plane, so it cannot be spread out. Mesh the whole model, or resolve the beam, or make it "one_way".)";
  throw parallel::SharedError(InputError(set.origin, problem).what(), ExitStatus::bad_input);
}

void Clouds::add_satellites(double radius, const BunchShape& bunch, LoadedParticles& loaded) {
  const parallel::Communicator& ranks = space_.ranks;
  const ParticleSettings& set = setup_.sets[loaded.kinds[bunch.kind].set];
  std::vector<MeshParticle> centres;
  std::ranges::copy_if(loaded.inside, std::back_inserter(centres),
                       [&](const MeshParticle& each) { return each.kind == bunch.kind; });
  std::vector<std::int64_t> ids(centres.size());
  std::ranges::transform(centres, ids.begin(), &MeshParticle::id);
  ids = gathered(ranks, ids);
  std::ranges::sort(ids);
  const std::uint8_t kind = ranks.make_together([&] {
    if (std::ranges::adjacent_find(ids) != ids.end())
      throw InputError(set.origin, "two particles have one id. Number them apart, or leave the ids out.");
    return loaded.kinds.add_satellites_to(bunch.kind, set);
  });

  const double enough = knob2("K_N", 100000);
  const int rings = static_cast<int>(std::clamp(std::ceil(enough / (ring_size * bunch.count)), 2.0, 64.0)),
            each = rings * ring_size;
  setup_.log.info(fmt::format("{}: each macroparticle is a disc of radius {}, in {} points", set.name,
                              format_quantity(radius, "m"), each));
  const auto number_of = [&](const MeshParticle& centre) {
    return std::ranges::lower_bound(ids, centre.id) - ids.begin();
  };
  std::vector<Point> positions;
  for (const MeshParticle& centre : centres) {
    const Point position = state_of(centre, space_.part).position;
    for (int i = 0; i < each; ++i)
      positions.push_back(
          position + radius * offset_of(number_of(centre), rings, i / ring_size, i % ring_size, bunch.axes));
  }
  const auto addresses = mesh::Locator(space_.part).find_anywhere(positions, ranks);
  std::vector<std::vector<MeshParticle>> lists(ranks.size());
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    // The few satellites that would start beyond a wall start at their centre.
    MeshParticle satellite = centres[i / each];
    satellite.id = std::ssize(names_) + number_of(satellite);
    satellite.weight /= each;
    satellite.kind = kind;
    if (addresses[i]) put_at(addresses[i]->point, satellite);
    lists[addresses[i] ? addresses[i]->rank : ranks.rank()].push_back(satellite);
  }
  std::ranges::copy(parallel::concatenated(all_to_all(ranks, std::move(lists))),
                    std::back_inserter(loaded.inside));
  for (const std::int64_t id : ids) names_.push_back({bunch.kind, id});
}

void Clouds::tie(const ParticleContainer& particles, double from) const {
  if (empty()) return;
  device::Stream& stream = space_.device.stream();
  const SumClouds summing{particles.data(), particles.slots(), particles.kinds(), from, sums_.data()};
  stream.fill(sums_.data(), 0, sums_.bytes());
  for_each(space_.device, particles.most_slots(), summing);
  if (space_.ranks.size() > 1) {
    std::vector<CloudSum> sums = sums_.to_host();
    space_.ranks.sum(std::span(&sums[0].count, sums_.bytes() / sizeof(double)));
    stream.copy(sums_.data(), sums.data(), sums_.bytes());
  }
  for_each(space_.device, particles.most_slots(),
           TieClouds{summing, names_on_device_.data(), std::ssize(names_)});
}

void Clouds::note_path(const MeshParticle& particle, const Kinds::Kind& kind) {
  if (kind.role != Role::point) paths_[kind.role == Role::centre ? 0 : 1] += particle.weight * particle.path;
}

void Clouds::serialize(const checkpoint::State& state) {
  if (!empty()) state.sums("cloud_paths", paths_);
}

void Clouds::conclude() const {
  const double centres = space_.ranks.sum(paths_[0]), satellites = space_.ranks.sum(paths_[1]);
  if (constexpr double noticeable = 0.02; !(std::abs(satellites - centres) > noticeable * centres)) return;
  setup_.log.warn(fmt::format(
      R"(walls have cut the macroparticles' discs, so the beam's field is off by about {:.0f}%. Refine the mesh along the beam, which makes them smaller.)",
      100 * std::abs(1 - satellites / centres)));
}

}  // namespace curlew::particles
