// The initial states of PIC particles, from each kind of source.
#include <fmt/format.h>

#include <numeric>

#include "core/text.hpp"
#include "mesh/search/locate.hpp"
#include "mesh/topology/named_sets.hpp"
#include "parallel/owner_ranks.hpp"
#include "parallel/threaded_rows.hpp"
#include "particles/pic/emission_times.hpp"
#include "particles/pic/injector.hpp"
#include "particles/random_stream.hpp"
#include "particles/tracking/particle_source.hpp"

namespace curlew::particles {
namespace {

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
    const auto number = [&](const Interval& interval) {
      return space.part.elements[interval.element].number.value();
    };
    struct Size {
      std::int32_t index;
      std::int64_t size;
    };
    std::vector<Size> sizes;
    sizes.reserve(own.size());
    for (const Interval& interval : own) sizes.push_back({number(interval), interval.end});

    const parallel::OwnerRanks owners(space.part.outline.element_count, space.ranks);
    const std::vector<std::int64_t> firsts = owners.ask(sizes, [&](const std::vector<Size>& arrivals) {
      std::vector<std::int64_t> next(owners.size());
      for (const Size& each : arrivals) next[each.index - owners.begin()] += each.size;
      const std::vector<std::int64_t> of_ranks =
          space.ranks.all_gather(std::reduce(next.begin(), next.end()));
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

/// Makes the particles of one set.
class Loader {
 public:
  Loader(const PicSetup& setup, int set, const monitors::TimeGrid& grid, LoadedParticles& loaded)
      : setup_(setup), set_(set), loaded_(loaded) {
    if (const auto& current = settings_.current) {
      times_ = ranks_.make_together([&] { return EmissionTimes(*current, grid.end_time, grid.steps); });
    }
  }

  void operator()(const Beam& beam) { locate_all(beam.count); }
  void operator()(const std::filesystem::path& /*file*/) { locate_all(0); }

  void operator()(const Cloud& cloud) {
    const double unit = 0x1p-60 * std::pow(part_.outline.bounds.longest_side(), 3);
    const Cdf cdf(ranks_.make_together([&] { return volumes_of(cloud.regions, unit); }), setup_.space);
    const double per_unit = static_cast<double>(cloud.count) / static_cast<double>(cdf.total);
    const auto id_at = [&](std::int64_t place) {
      return std::llround(per_unit * static_cast<double>(place));
    };
    ranks_.together([&] {
      make_in_threads(std::ssize(cdf.own), [&](std::int64_t i, std::uint8_t kind, auto& own) {
        const Cdf::Interval& interval = cdf.own[i];
        for (std::int64_t id = id_at(interval.first); id < id_at(interval.end); ++id) {
          MeshParticle& particle = own.emplace_back(
              MeshParticle{.weight = unit / per_unit, .id = id, .element = interval.element, .kind = kind});
          fill_in(particle, cloud);
        }
      });
    });
  }

  void operator()(const Emitter& emitter) {
    const double unit = 0x1p-48 * std::pow(part_.outline.bounds.longest_side(), 2);
    const Cdf cdf(ranks_.make_together([&] { return areas_of(emitter, unit); }), setup_.space);
    ranks_.together([&] {
      if (cdf.total == 0) {
        throw InputError(settings_.origin,
                         "this direction leads into the mesh from no face of these surfaces. Turn it round.");
      }
      make_in_threads(emitter.count, [&](std::int64_t id, std::uint8_t kind, auto& own) {
        const std::array<double, 3> even = quasi_random_point(id);
        const auto at =
            std::min(cdf.total - 1, static_cast<std::int64_t>(even[0] * static_cast<double>(cdf.total)));
        const auto interval = std::ranges::upper_bound(cdf.own, at, {}, &Cdf::Interval::end);
        if (interval == cdf.own.end() || interval->first > at) return;
        const auto [low, high] = std::minmax(even[1], even[2]);
        MeshParticle& particle =
            own.emplace_back(MeshParticle{.place = place_on(interval->face, {low, high - low, 1 - high}),
                                          .id = id,
                                          .element = interval->element,
                                          .kind = kind});
        emit(particle, interval->face, emitter);
        schedule(particle, emitter.count);
      });
    });
  }

 private:
  /// `make(index, kind, own)` adds to `own` the particles for one index below `count`.
  void make_in_threads(std::int64_t count, const auto& make) {
    const std::uint8_t kind = loaded_.kinds.number_of(set_, settings_.species.value(), settings_);
    const auto more = parallel::in_pieces<std::vector<MeshParticle>>(
        0, count, [&](std::vector<MeshParticle>& own, std::int64_t from, std::int64_t to) {
          for (std::int64_t index = from; index < to; ++index) make(index, kind, own);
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
    return std::sqrt(settings_.species.value().mass * temperature) *
           Point{x, y, random_.normals(id, 2 * draw + 1)[0]};
  }

  void schedule(MeshParticle& particle, std::int64_t count) const {
    if (!times_) return;
    particle.time = si::c0 * times_->time_of(particle.id, count);
    particle.weight = times_->coulombs() / (static_cast<double>(count) * si::elementary_charge *
                                            std::abs(settings_.species.value().charge));
  }

  std::vector<Cdf::Interval> volumes_of(const std::vector<GroupName>& regions, double unit) {
    const std::vector<bool> is_named = mesh::sets_named(regions, part_.outline.regions, "region");
    std::vector<Cdf::Interval> intervals;
    volume_ratios_.assign(part_.size(), 1);
    for (int index = 0; index < part_.size(); ++index) {
      const mesh::PartElement& element = part_.elements[index];
      if (!is_named[element.regions.value()]) continue;
      const double volume = element.curved_shape >= 0 ? part_.curved_shapes[element.curved_shape].volume()
                                                      : volume_of(element.corners);
      volume_ratios_[index] = volume / volume_of(element.corners);
      intervals.push_back({index, 0, 0, std::llround(volume / unit)});
    }
    return intervals;
  }

  std::vector<Cdf::Interval> areas_of(const Emitter& emitter, double unit) const {
    const std::vector<bool> is_named = mesh::sets_named(emitter.surfaces, part_.outline.surfaces, "surface");
    std::vector<Cdf::Interval> intervals;
    for (int index = 0; index < part_.size(); ++index) {
      const mesh::PartElement& element = part_.elements[index];
      for (int face = 0; face < faces_per_element; ++face) {
        if (!is_named[element.faces[face].surfaces.value()]) continue;
        const Point middle = place_on(face, {1.0 / 3, 1.0 / 3, 1.0 / 3});
        const Point area = inward_area(element, face, middle);
        if (dot(area, emitter.momentum.value_or(area)) >= 0) {
          intervals.push_back({index, face, 0, std::llround(norm(area) / unit)});
        }
      }
    }
    return intervals;
  }

  /// The inward area vector of the face, scaled by the curved element's metric at this point.
  Point inward_area(const mesh::PartElement& element, int face, const Point& place) const {
    const Edges<double> edges = edges_of(element.corners);
    const Tensor bending = part_.shape(element).deformation(weights_of(place));
    return std::copysign(determinant(bending) / 2, edges.jacobian()) *
           (transposed(inverse(bending)) * edges.scaled_gradient(face));
  }

  void fill_in(MeshParticle& particle, const Cloud& cloud) const {
    std::array<double, 3> even = quasi_random_point(particle.id);
    std::sort(even.begin(), even.end());
    particle.place = {even[0], even[1] - even[0], even[2] - even[1]};
    const element::Shape shape = part_.shape(part_.elements[particle.element]);
    const Point position = shape.position(weights_of(particle.place));
    const double density = cloud.density(position, 0);
    if (!(density >= 0 && std::isfinite(density))) {
      throw InputError(cloud.density.origin(),
                       fmt::format("the density is {} at {} m. It must be finite, and not negative.", density,
                                   format_point(position)));
    }
    particle.weight *= density * determinant(shape.deformation(weights_of(particle.place))) /
                       volume_ratios_[particle.element];
    particle.momentum = cloud.momentum;
    if (const std::vector<Formula>& v = cloud.velocity; !v.empty()) {
      const Point beta = 1 / si::c0 * Point{v[0](position, 0), v[1](position, 0), v[2](position, 0)};
      if (!(norm(beta) < 1)) {
        throw InputError(v[0].origin(), fmt::format("the speed at {} m is not below that of light.",
                                                    format_point(position)));
      }
      particle.momentum = settings_.species.value().mass / std::sqrt(1 - dot(beta, beta)) * beta;
    }
    particle.momentum = particle.momentum + thermal_momentum(particle.id, cloud.temperature, 0);
  }

  void emit(MeshParticle& particle, int face, const Emitter& emitter) const {
    const Point area = inward_area(part_.elements[particle.element], face, particle.place);
    const Point normal = 1 / norm(area) * area;
    // Thermal emission is flux-weighted, so the normal momentum follows a Rayleigh distribution.
    const Point hot = thermal_momentum(particle.id, emitter.temperature, 0);
    const double outwards =
        std::hypot(dot(hot, normal), thermal_momentum(particle.id, emitter.temperature, 1).x);
    particle.momentum = emitter.momentum.value_or(emitter.normal_momentum * normal) + hot +
                        (outwards - dot(hot, normal)) * normal;
  }

  /// Every rank reads all particles, and keeps those in its own elements.
  void locate_all(std::int64_t count) {
    const parallel::Communicator alone = ranks_.split(ranks_.rank());
    const mesh::Locator locator(part_);
    const auto source =
        ranks_.make_together([&] { return open_particles(settings_, setup_.seed, set_, alone, setup_.log); });
    while (const std::optional<ParticleBatch> batch = ranks_.make_together([&] { return source->next(); })) {
      std::vector<Point> positions;
      positions.reserve(batch->swimmers.size());
      for (const Swimmer& swimmer : batch->swimmers) positions.push_back(swimmer.state.position);
      const std::vector<mesh::Locator::Found> found = locator(positions, ranks_);
      ranks_.together([&] {
        for (std::size_t i = 0; i < found.size(); ++i) {
          add_located(batch->swimmers[i].state, batch->labels[i], found[i], count);
        }
      });
    }
  }

  void add_located(const Kinematics<double>& state, const ParticleLabel& label,
                   const mesh::Locator::Found& found, std::int64_t count) {
    if (state.time < 0) {
      throw InputError(
          settings_.origin,
          fmt::format("particle {} starts before the time 0, when the fields do. Shift its time.", label.id));
    }
    MeshParticle particle{.momentum = state.momentum,
                          .weight = label.weight,
                          .path = state.path,
                          .time = state.time,
                          .id = label.id,
                          .kind = loaded_.kinds.number_of(set_, *label.species, settings_)};
    schedule(particle, count);
    if (!found.is_in_the_mesh && ranks_.is_root()) {
      loaded_.outside.push_back(
          {state, particle.weight, label.id, SwimStatus::started_outside, particle.kind, 0});
    }
    if (!found.own) return;
    Barycentric weights = found.own->weights;
    for (double& weight : weights) weight = std::max(weight, 0.0);
    particle.place =
        1 / std::reduce(weights.begin(), weights.end()) * Point{weights[1], weights[2], weights[3]};
    particle.element = found.own->element.value();
    loaded_.inside.push_back(particle);
  }

  const PicSetup& setup_;
  int set_;
  LoadedParticles& loaded_;
  const ParticleSettings& settings_ = setup_.sets[set_];
  const mesh::MeshPart& part_ = setup_.space.part;
  const parallel::Communicator& ranks_ = setup_.space.ranks;
  RandomStream random_ = RandomStream(setup_.seed, set_);
  std::array<std::uint64_t, 4> offsets_ = random_.bits(-1, 0);
  std::optional<EmissionTimes> times_;
  std::vector<double> volume_ratios_;  // each element's volume over that of its affine element
};

}  // namespace

void load_particles(const PicSetup& setup, int set, const monitors::TimeGrid& grid, LoadedParticles& loaded) {
  std::visit(Loader(setup, set, grid, loaded), setup.sets[set].source);
}

}  // namespace curlew::particles
