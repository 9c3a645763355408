#include "coupling/starts.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/formula.hpp"
#include "core/text.hpp"
#include "coupling/emission_times.hpp"
#include "coupling/place.hpp"
#include "mesh/locate.hpp"
#include "mesh/named_sets.hpp"
#include "parallel/homes.hpp"
#include "parallel/threaded_rows.hpp"
#include "particles/particle_source.hpp"
#include "particles/random_stream.hpp"

namespace curlew {
namespace {

/// Elements or faces, laid end to end by their sizes in the order of the whole mesh. Integers make that the
/// same on any ranks.
struct Lots {
  struct Lot {
    int element, face;
    std::int64_t first, end;
  };

  std::vector<Lot> own;  ///< ascending
  std::int64_t total = 0;

  /// Each comes with its size as its `end`, and an element's faces come together.
  Lots(std::vector<Lot> lots, const StartContext& context) : own(std::move(lots)) {
    const auto number = [&](const Lot& lot) { return context.part.elements[lot.element].number.value(); };
    struct Size {
      std::int32_t index;
      std::int64_t size;
    };
    std::vector<Size> sizes;
    sizes.reserve(own.size());
    for (const Lot& lot : own) sizes.push_back({number(lot), lot.end});

    const Homes homes(context.part.outline.element_count, context.ranks);
    const std::vector<std::int64_t> firsts = homes.ask(sizes, [&](const std::vector<Size>& arrivals) {
      std::vector<std::int64_t> next(homes.size());
      for (const Size& each : arrivals) next[each.index - homes.begin()] += each.size;
      const std::vector<std::int64_t> of_ranks =
          context.ranks.all_gather(std::reduce(next.begin(), next.end()));
      total = std::reduce(of_ranks.begin(), of_ranks.end());
      std::exclusive_scan(next.begin(), next.end(), next.begin(),
                          std::reduce(of_ranks.begin(), of_ranks.begin() + context.ranks.rank()));

      std::vector<std::int64_t> starts;
      starts.reserve(arrivals.size());
      for (const Size& each : arrivals) {
        starts.push_back((next[each.index - homes.begin()] += each.size) - each.size);
      }
      return starts;
    });
    for (auto first = firsts.begin(); Lot & lot : own) {
      lot.first = *first++;
      lot.end += lot.first;
    }
    std::sort(own.begin(), own.end(), [](const Lot& a, const Lot& b) {
      return std::pair(a.first, a.end) < std::pair(b.first, b.end);
    });
  }
};

/// Makes the particles of one set.
class Starter {
 public:
  Starter(const ParticleSettings& settings, int set, const TimeGrid& grid, const StartContext& context,
          Kinds& kinds, Starts& starts)
      : settings_(settings),
        set_(set),
        context_(context),
        part_(context.part),
        random_(context.seed, set),
        kinds_(kinds),
        starts_(starts) {
    if (const auto& current = settings.current) {
      times_ =
          context.ranks.make_together([&] { return EmissionTimes(*current, grid.end_time, grid.steps); });
    }
  }

  void operator()(const Beam& beam) { locate_all(beam.count); }
  void operator()(const std::filesystem::path& /*file*/) { locate_all(0); }

  void operator()(const Cloud& cloud) {
    const double unit = 0x1p-60 * std::pow(part_.outline.bounds.longest_side(), 3);
    const Lots lots(context_.ranks.make_together([&] { return volumes_of(cloud.regions, unit); }), context_);
    const double per_unit = static_cast<double>(cloud.count) / static_cast<double>(lots.total);
    const auto id_at = [&](std::int64_t place) {
      return std::llround(per_unit * static_cast<double>(place));
    };
    context_.ranks.together([&] {
      const std::uint8_t kind = kinds_.number_of(set_, settings_.species.value(), settings_);
      append(in_pieces<std::vector<MeshParticle>>(
          0, std::ssize(lots.own), [&](std::vector<MeshParticle>& own, std::int64_t from, std::int64_t to) {
            std::vector<Formula> formulas{{cloud.density.text, cloud.density.origin}};
            for (const FormulaText& text : cloud.velocity) formulas.emplace_back(text.text, text.origin);
            for (const Lots::Lot& lot : std::span(lots.own).subspan(from, to - from)) {
              for (std::int64_t id = id_at(lot.first); id < id_at(lot.end); ++id) {
                MeshParticle& particle = own.emplace_back(
                    MeshParticle{.weight = unit / per_unit, .id = id, .element = lot.element, .kind = kind});
                fill_in(particle, cloud, formulas);
              }
            }
          }));
    });
  }

  void operator()(const Emitter& emitter) {
    const double unit = 0x1p-48 * std::pow(part_.outline.bounds.longest_side(), 2);
    const Lots lots(context_.ranks.make_together([&] { return areas_of(emitter, unit); }), context_);
    context_.ranks.together([&] {
      if (lots.total == 0) {
        throw InputError(settings_.origin,
                         "this direction leads into the mesh from no face of these surfaces. Turn it round.");
      }
      const std::uint8_t kind = kinds_.number_of(set_, settings_.species.value(), settings_);
      append(in_pieces<std::vector<MeshParticle>>(
          0, emitter.count, [&](std::vector<MeshParticle>& own, std::int64_t from, std::int64_t to) {
            for (std::int64_t id = from; id < to; ++id) {
              const std::array<double, 3> even = even_point(id);
              const auto at = std::min(lots.total - 1,
                                       static_cast<std::int64_t>(even[0] * static_cast<double>(lots.total)));
              const auto lot = std::partition_point(lots.own.begin(), lots.own.end(),
                                                    [&](const Lots::Lot& each) { return each.end <= at; });
              if (lot == lots.own.end() || lot->first > at) continue;
              const auto [low, high] = std::minmax(even[1], even[2]);
              MeshParticle& particle =
                  own.emplace_back(MeshParticle{.place = place_on(lot->face, {low, high - low, 1 - high}),
                                                .id = id,
                                                .element = lot->element,
                                                .kind = kind});
              emit(particle, lot->face, emitter);
              schedule(particle, emitter.count);
            }
          }));
    });
  }

 private:
  void append(const std::vector<MeshParticle>& more) {
    starts_.own.insert(starts_.own.end(), more.begin(), more.end());
  }

  /// Points in a row fill the unit cube far more evenly than random ones, so a plasma starts quiet. They step
  /// by the inverse powers of the root of x⁴ = x + 1.
  std::array<double, 3> even_point(std::int64_t id) const {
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

  std::vector<Lots::Lot> volumes_of(const std::vector<GroupName>& regions, double unit) {
    const std::vector<bool> is_named = sets_named(regions, part_.outline.regions, "region");
    std::vector<Lots::Lot> lots;
    swelling_.assign(part_.size(), 1);
    for (int index = 0; index < part_.size(); ++index) {
      const PartElement& element = part_.elements[index];
      if (!is_named[element.regions.value()]) continue;
      const double volume = element.curved_shape >= 0 ? part_.curved_shapes[element.curved_shape].volume()
                                                      : volume_of(element.corners);
      swelling_[index] = volume / volume_of(element.corners);
      lots.push_back({index, 0, 0, std::llround(volume / unit)});
    }
    return lots;
  }

  std::vector<Lots::Lot> areas_of(const Emitter& emitter, double unit) const {
    const std::vector<bool> is_named = sets_named(emitter.surfaces, part_.outline.surfaces, "surface");
    std::vector<Lots::Lot> lots;
    for (int index = 0; index < part_.size(); ++index) {
      const PartElement& element = part_.elements[index];
      for (int face = 0; face < faces_per_element; ++face) {
        if (!is_named[element.faces[face].surfaces.value()]) continue;
        const Point middle = place_on(face, {1.0 / 3, 1.0 / 3, 1.0 / 3});
        const Point area = inward_area(element, face, middle);
        if (dot(area, emitter.momentum.value_or(area)) >= 0) {
          lots.push_back({index, face, 0, std::llround(norm(area) / unit)});
        }
      }
    }
    return lots;
  }

  /// The face's area as it is stretched there, along its normal.
  Point inward_area(const PartElement& element, int face, const Point& place) const {
    const Edges<double> edges = edges_of(element.corners);
    const Tensor bending = part_.shape(element).bending(weights_of(place));
    return std::copysign(determinant(bending) / 2, edges.jacobian()) *
           (transposed(inverse(bending)) * edges.scaled_gradient(face));
  }

  /// The formulas are the density's, and any of the velocity.
  void fill_in(MeshParticle& particle, const Cloud& cloud, std::vector<Formula>& formulas) const {
    std::array<double, 3> even = even_point(particle.id);
    std::sort(even.begin(), even.end());
    particle.place = {even[0], even[1] - even[0], even[2] - even[1]};
    const Shape shape = part_.shape(part_.elements[particle.element]);
    const Point position = shape.position(weights_of(particle.place));
    const double density = formulas[0](position, 0);
    if (!(density >= 0 && std::isfinite(density))) {
      throw InputError(cloud.density.origin,
                       fmt::format("the density is {} at {} m. It must be finite, and not negative.", density,
                                   format_point(position)));
    }
    particle.weight *=
        density * determinant(shape.bending(weights_of(particle.place))) / swelling_[particle.element];
    particle.momentum = cloud.momentum;
    if (formulas.size() > 1) {
      const Point beta =
          1 / si::c0 * Point{formulas[1](position, 0), formulas[2](position, 0), formulas[3](position, 0)};
      if (!(norm(beta) < 1)) {
        throw InputError(
            cloud.velocity[0].origin,
            fmt::format("the speed at {} m is not below that of light.", format_point(position)));
      }
      particle.momentum = settings_.species.value().mass / std::sqrt(1 - dot(beta, beta)) * beta;
    }
    particle.momentum = particle.momentum + thermal_momentum(particle.id, cloud.temperature, 0);
  }

  void emit(MeshParticle& particle, int face, const Emitter& emitter) const {
    const Point area = inward_area(part_.elements[particle.element], face, particle.place);
    const Point normal = 1 / norm(area) * area;
    // Fast ones leave a hot surface more often: along the normal, the spread is that of two normal numbers'
    // length.
    const Point hot = thermal_momentum(particle.id, emitter.temperature, 0);
    const double outwards =
        std::hypot(dot(hot, normal), thermal_momentum(particle.id, emitter.temperature, 1).x);
    particle.momentum = emitter.momentum.value_or(emitter.normal_momentum * normal) + hot +
                        (outwards - dot(hot, normal)) * normal;
  }

  /// Each rank goes through all, and keeps its own.
  void locate_all(std::int64_t count) {
    const Communicator& ranks = context_.ranks;
    const Communicator alone = ranks.split(ranks.rank());
    const Locator locator(part_);
    const auto source = ranks.make_together(
        [&] { return open_particles(settings_, context_.seed, set_, alone, context_.log); });
    while (const std::optional<ParticleBatch> batch = ranks.make_together([&] { return source->next(); })) {
      std::vector<Point> positions;
      positions.reserve(batch->swimmers.size());
      for (const Swimmer& swimmer : batch->swimmers) positions.push_back(swimmer.state.position);
      const std::vector<Locator::Found> found = locator(positions, ranks);
      ranks.together([&] {
        for (std::size_t i = 0; i < found.size(); ++i) {
          keep(batch->swimmers[i].state, batch->labels[i], found[i], count);
        }
      });
    }
  }

  void keep(const Kinematics<double>& state, const ParticleLabel& label, const Locator::Found& found,
            std::int64_t count) {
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
                          .kind = kinds_.number_of(set_, *label.species, settings_)};
    schedule(particle, count);
    if (!found.is_in_the_mesh && context_.ranks.is_root()) {
      starts_.outside.push_back(
          {state, particle.weight, label.id, SwimStatus::started_outside, particle.kind, 0});
    }
    if (!found.own) return;
    Barycentric weights = found.own->weights;
    for (double& weight : weights) weight = std::max(weight, 0.0);
    particle.place =
        1 / std::reduce(weights.begin(), weights.end()) * Point{weights[1], weights[2], weights[3]};
    particle.element = found.own->element.value();
    starts_.own.push_back(particle);
  }

  const ParticleSettings& settings_;
  int set_;
  const StartContext& context_;
  const MeshPart& part_;
  RandomStream random_;
  std::array<std::uint64_t, 4> offsets_ = random_.bits(-1, 0);
  Kinds& kinds_;
  Starts& starts_;
  std::optional<EmissionTimes> times_;
  std::vector<double> swelling_;  // each element's volume over its twin's
};

}  // namespace

void add_starts(const ParticleSettings& settings, int set, const TimeGrid& grid, const StartContext& context,
                Kinds& kinds, Starts& starts) {
  std::visit(Starter(settings, set, grid, context, kinds, starts), settings.source);
}

}  // namespace curlew
