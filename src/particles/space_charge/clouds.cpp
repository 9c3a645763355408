#include "particles/space_charge/clouds.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"
#include "device/launch.hpp"
#include "parallel/gather.hpp"
#include "particles/space_charge/resolution.hpp"

namespace curlew::particles {

void Clouds::form(LoadedParticles& loaded, double end_time) {
  const auto count = static_cast<int>(loaded.kinds.all().size());
  for (int kind = 0; setup_.has_space_charge && kind < count; ++kind) {
    if (!loaded.kinds[kind].drives || loaded.kinds[kind].species.charge == 0) continue;
    const BunchShape bunch(kind, loaded, space_);
    const double radius = bunch.weight > 0 ? radius_for(bunch, loaded, setup_, end_time) : 0;
    if (radius > 0) {
      add_satellites(Disc(radius, bunch, setup_.sets[loaded.kinds[kind].set], space_), bunch, loaded);
    }
  }
  space_.ranks.together([&] {
    names_on_device_ = {space_.device, names_};
    weights_on_device_ = {space_.device, weights_};
    sums_ = {space_.device, names_.size()};
  });
}

void Clouds::add_satellites(const Disc& disc, const BunchShape& bunch, LoadedParticles& loaded) {
  const parallel::Communicator& ranks = space_.ranks;
  const ParticleSettings& set = setup_.sets[loaded.kinds[bunch.kind].set];
  std::vector<MeshParticle> centres;
  std::ranges::copy_if(loaded.inside, std::back_inserter(centres),
                       [&](const MeshParticle& each) { return std::cmp_equal(each.kind, bunch.kind); });
  std::vector<std::pair<std::int64_t, double>> all;
  all.reserve(centres.size());
  for (const MeshParticle& centre : centres) all.emplace_back(centre.id, centre.weight);
  all = gathered(ranks, all);
  std::ranges::sort(all);
  std::vector<std::int64_t> ids;
  for (const auto& [id, weight] : all) {
    ids.push_back(id);
    weights_.push_back(weight);
  }
  const std::uint8_t kind = ranks.make_together([&] {
    if (std::ranges::adjacent_find(ids) != ids.end()) {
      throw InputError(set.origin, "two particles have one id. Number them apart, or leave the ids out.");
    }
    return loaded.kinds.add_satellites_to(bunch.kind, set);
  });

  setup_.log.info(fmt::format("{}: each macroparticle is a {}disc of radius {}, in {} points", set.name,
                              disc.is_sharpened ? "sharpened " : "", format_quantity(disc.radius, "m"),
                              disc.rings * Disc::ring_size));
  const auto number_of = [&](const MeshParticle& centre) {
    return std::ranges::lower_bound(ids, centre.id) - ids.begin();
  };
  std::vector<Point> positions;
  std::vector<MeshParticle> satellites;
  for (const MeshParticle& centre : centres) {
    const Point position = state_of(centre, space_.part).position;
    for (const auto& [offset, share] : disc.satellites_of(number_of(centre))) {
      positions.push_back(position + offset);
      MeshParticle& satellite = satellites.emplace_back(centre);
      satellite.id = std::ssize(names_) + number_of(centre);
      satellite.weight *= share;
      satellite.kind = kind;
    }
  }
  const auto addresses = mesh::Locator(space_.part).find_anywhere(positions, ranks);
  std::vector<std::vector<MeshParticle>> lists(ranks.size());
  for (auto satellite = satellites.begin(); const auto& address : addresses) {
    // The few satellites that would start beyond a wall start at their centre.
    if (address) put_at(address->point, *satellite);
    lists[address ? address->rank : ranks.rank()].push_back(*satellite++);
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
    space_.ranks.sum(std::span(&sums[0].weight, sums_.bytes() / sizeof(double)));
    stream.copy(sums_.data(), sums.data(), sums_.bytes());
  }
  for_each(space_.device, particles.most_slots(),
           TieClouds{summing, names_on_device_.data(), weights_on_device_.data(), std::ssize(names_)});
}

void Clouds::note_path(const MeshParticle& particle, const Kinds::Kind& kind) {
  if (kind.role == Role::centre) paths_[0] += particle.weight * particle.path;
  if (kind.role == Role::satellite) paths_[1] += particle.weight * particle.path;
}

void Clouds::serialize(const checkpoint::State& state) {
  if (!empty()) state.sums("cloud_paths", paths_);
}

void Clouds::conclude() const {
  const double centres = space_.ranks.sum(paths_[0]), satellites = space_.ranks.sum(paths_[1]);
  // Satellites fly on where [swim] ends their centres.
  if (satellites > centres && setup_.swim.has_ends_in_space()) return;
  if (constexpr double noticeable = 0.02; !(std::abs(satellites - centres) > noticeable * centres)) return;
  setup_.log.warn(fmt::format(
      R"(walls have cut the macroparticles' discs, so the beam's field is off by about {:.0f}%. Refine the mesh along the beam, which makes them smaller.)",
      100 * std::abs(1 - satellites / centres)));
}

}  // namespace curlew::particles
