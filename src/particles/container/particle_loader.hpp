// What the sources use to place their particles in a mesh, and to time their starts.
#pragma once

#include <fmt/format.h>

#include <numeric>

#include "core/text.hpp"
#include "mesh/search/locate.hpp"
#include "parallel/owner_ranks.hpp"
#include "parallel/threaded_rows.hpp"
#include "particles/container/injector.hpp"
#include "particles/random_stream.hpp"
#include "particles/tracking/particle_source.hpp"

namespace curlew::particles {

/// The cumulative distribution of element volumes or face areas, in the order of the whole mesh. It is summed
/// in integers, so that it does not depend on the partition.
struct Cdf {
  struct Interval {
    int element, face;
    std::int64_t first, end;
  };

  std::vector<Interval> own;  ///< this rank's, in ascending order
  std::int64_t total = 0;

  /// Each interval arrives with its size in `end`. The faces of one element must be adjacent.
  Cdf(std::vector<Interval> intervals, const dg::Discretisation& space) : own(std::move(intervals)) {
    struct Size {
      std::int32_t index;
      std::int64_t size;
    };
    std::vector<Size> sizes;
    sizes.reserve(own.size());
    for (const Interval& interval : own) {
      sizes.push_back({space.part.elements[interval.element].number.value(), interval.end});
    }

    const parallel::OwnerRanks owners(space.part.outline.element_count, space.ranks);
    const std::vector<std::int64_t> firsts = owners.ask(sizes, [&](const std::vector<Size>& arrivals) {
      std::vector<std::int64_t> next(owners.size());
      for (const Size& each : arrivals) next[each.index - owners.begin()] += each.size;
      const std::vector of_ranks = space.ranks.all_gather(std::reduce(next.begin(), next.end()));
      total = std::reduce(of_ranks.begin(), of_ranks.end());
      std::exclusive_scan(next.begin(), next.end(), next.begin(),
                          std::reduce(of_ranks.begin(), of_ranks.begin() + space.ranks.rank()));

      std::vector<std::int64_t> starts;
      starts.reserve(arrivals.size());
      for (const Size& each : arrivals) {
        starts.push_back((next[each.index - owners.begin()] += each.size) - each.size);
      }
      return starts;
    });
    for (auto first = firsts.begin(); Interval & interval : own) {
      interval.first = *first++;
      interval.end += interval.first;
    }
    std::ranges::sort(own, {}, [](const Interval& each) { return std::pair(each.first, each.end); });
  }
};

/// The times at which equal charges must be emitted to produce a given current.
class EmissionTimes {
 public:
  /// The current's sign is ignored. Throws an InputError if it is not finite or carries no charge.
  EmissionTimes(const Formula& amperes, double end_time, std::int64_t steps) : charges_{0} {
    const std::int64_t samples = std::clamp<std::int64_t>(64 * steps, 1 << 14, 1 << 22);
    interval_ = end_time / static_cast<double>(samples);
    for (std::int64_t i = 0; i < samples; ++i) {
      const double time = (static_cast<double>(i) + 0.5) * interval_;
      charges_.push_back(charges_.back() + interval_ * std::abs(amperes({}, time)));
      if (!std::isfinite(charges_.back())) {
        throw InputError(amperes.origin(),
                         fmt::format("the current is not finite at {}.", format_quantity(time, "s")));
      }
    }
    if (coulombs() == 0) {
      throw InputError(
          amperes.origin(),
          fmt::format("the current is 0 throughout the run, which lasts {}. Its t is in seconds.",
                      format_quantity(end_time, "s")));
    }
  }

  double coulombs() const { return charges_.back(); }
  /// Returns the time in seconds.
  double time_of(std::int64_t particle, std::int64_t count) const {
    const double charge = (static_cast<double>(particle) + 0.5) / static_cast<double>(count) * coulombs();
    const auto above = std::upper_bound(charges_.begin(), charges_.end(), charge);
    return interval_ *
           (static_cast<double>(above - charges_.begin()) - (*above - charge) / (*above - above[-1]));
  }

 private:
  double interval_;
  std::vector<double> charges_;  // the charge emitted up to each multiple of the interval
};

/// Adds one set's particles to a mesh, collectively. Only a set with a `current` uses the time grid.
class ParticleLoader {
 public:
  ParticleLoader(const PicSetup& setup, int set, const monitors::TimeGrid& grid, LoadedParticles& loaded)
      : settings(setup.sets[set]), space(setup.space), setup_(setup), set_(set), loaded_(loaded) {
    if (const auto& current = settings.current) {
      times_ = ranks.make_together([&] { return EmissionTimes(*current, grid.end_time, grid.steps); });
    }
  }

  const PicSetup& setup() const { return setup_; }
  /// The set's own kind, or else one more that feels this level of the RF field.
  std::uint8_t kind() { return loaded_.kinds.number_of(set_, settings.species.value(), settings); }
  std::uint8_t add_kind_at(double level) {
    return loaded_.kinds.add(
        {.set = set_, .species = settings.species.value(), .drives = false, .level = level}, settings);
  }

  void load() { settings.source.load ? settings.source.load(*this) : locate_all(); }

  /// `make(index, kind, own)` adds to `own` the particles for one index below `count`.
  void make_in_threads(std::int64_t count, const auto& make) {
    const std::uint8_t own_kind = kind();
    const auto more = parallel::in_pieces<std::vector<MeshParticle>>(
        0, count, [&](std::vector<MeshParticle>& own, std::int64_t from, std::int64_t to) {
          for (std::int64_t index = from; index < to; ++index) make(index, own_kind, own);
        });
    loaded_.inside.insert(loaded_.inside.end(), more.begin(), more.end());
  }

  /// The low-discrepancy R3 sequence fills the unit cube more evenly than random points, which gives a plasma
  /// a quiet start. Its increments are the inverse powers of the positive root of x⁴ = x + 1.
  std::array<double, 3> quasi_random_point(std::int64_t id) const {
    constexpr std::array<std::uint64_t, 3> steps{0xd1b54a32d192ed03, 0xabc98388fb8fac03, 0x8cb92ba72f3d8dd7};
    const auto along = [&](int axis) {
      return 0x1p-53 *
             static_cast<double>((offsets_[axis] + static_cast<std::uint64_t>(id) * steps[axis]) >> 11);
    };
    return {along(0), along(1), along(2)};
  }

  Vec3<double> thermal_momentum(std::int64_t id, double temperature, int draw) const {
    if (temperature == 0) return {};
    const auto [x, y] = random_.normals(id, 2 * draw);
    return std::sqrt(settings.species.value().mass * temperature) *
           Point{x, y, random_.normals(id, 2 * draw + 1)[0]};
  }

  void schedule(MeshParticle& particle) const {
    if (!times_) return;
    const std::int64_t count = settings.source.count.value();
    particle.time = si::c0 * times_->time_of(particle.id, count);
    particle.weight = times_->coulombs() / (static_cast<double>(count) * si::elementary_charge *
                                            std::abs(settings.species.value().charge));
  }

  const ParticleSettings& settings;
  const dg::Discretisation& space;
  const mesh::MeshPart& part = space.part;
  const parallel::Communicator& ranks = space.ranks;

 private:
  /// Each rank reads or draws a share of the particles, and sends them to the ranks of their elements.
  void locate_all() {
    const mesh::Locator locator(part);
    const auto source = open_particles(settings, setup_.seed, set_, ranks, setup_.log);
    while (const ParticleBatch* const batch = source->next()) {
      number_kinds(batch->labels);
      std::vector<Point> positions;
      positions.reserve(batch->swimmers.size());
      for (const Swimmer& swimmer : batch->swimmers) positions.push_back(swimmer.state.position);
      const auto addresses = locator.find_anywhere(positions, ranks);
      std::vector<std::vector<MeshParticle>> lists(ranks.size());
      ranks.together([&] {
        for (std::size_t i = 0; i < addresses.size(); ++i) {
          add_located(batch->swimmers[i].state, batch->labels[i], addresses[i], lists);
        }
      });
      for (const std::vector<MeshParticle>& list : all_to_all(ranks, std::move(lists))) {
        loaded_.inside.insert(loaded_.inside.end(), list.begin(), list.end());
      }
    }
  }

  /// All ranks number the species in the order in which they first appear, which checkpoints rely on.
  void number_kinds(const std::vector<ParticleLabel>& labels) {
    using Listed = std::pair<std::string, std::array<double, 2>>;
    std::vector<const Species*> seen;
    std::vector<Listed> own;
    for (const ParticleLabel& label : labels) {
      if (std::ranges::find(seen, label.species) != seen.end()) continue;
      seen.push_back(label.species);
      own.push_back({label.species->name, {label.species->charge, label.species->mass}});
    }
    const std::vector<Listed> all = gathered(ranks, own);
    ranks.together([&] {
      for (const Listed& each : all) {
        loaded_.kinds.number_of(set_, {each.first, each.second[0], each.second[1]}, settings);
      }
    });
  }

  void add_located(const Kinematics<double>& state, const ParticleLabel& label,
                   const std::optional<mesh::Locator::Address>& address,
                   std::vector<std::vector<MeshParticle>>& lists) {
    if (state.time < 0) {
      throw InputError(
          settings.origin,
          fmt::format("particle {} starts before the time 0, when the fields do. Give the set a \"delay\".",
                      label.id));
    }
    MeshParticle particle{.momentum = state.momentum,
                          .weight = label.weight,
                          .path = state.path,
                          .time = state.time,
                          .id = label.id,
                          .kind = loaded_.kinds.number_of(set_, *label.species, settings)};
    schedule(particle);
    if (!address) {
      loaded_.outside.push_back(
          {state, particle.weight, label.id, SwimStatus::started_outside, particle.kind, 0});
      return;
    }
    put_at(address->point, particle);
    lists[address->rank].push_back(particle);
  }

  const PicSetup& setup_;
  int set_;
  LoadedParticles& loaded_;
  RandomStream random_ = RandomStream(setup_.seed, set_);
  std::array<std::uint64_t, 4> offsets_ = random_.bits(-1, 0);
  std::optional<EmissionTimes> times_;
};

}  // namespace curlew::particles
