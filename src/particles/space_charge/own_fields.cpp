#include "particles/space_charge/own_fields.hpp"

#include <map>
#include <utility>

#include "dg/access/field_patterns.hpp"
#include "dg/access/snapshot.hpp"
#include "parallel/gather.hpp"
#include "particles/space_charge/bunch_shape.hpp"

namespace curlew::particles {
namespace {

/// Charge on such a wall has no field until it leaves, and the deposited current then builds that.
bool starts_on_metal(const MeshParticle& particle, const dg::Discretisation& space) {
  constexpr double rounding = 1e-7;
  const Barycentric weights = weights_of(particle.place);
  for (int face = 0; face < faces_per_element; ++face) {
    const dg::Boundary* const wall = space.media.wall(space.part.elements[particle.element].faces[face]);
    if (weights[face] < rounding && wall != nullptr && !wall->is_magnetic) return true;
  }
  return false;
}

/// Charge that fills a model without metal must have a background, and so is a plasma, however it was given.
bool is_a_plasma(int kind, const Injector& injector, const dg::Discretisation& space) {
  const auto ends_flux = [&](const auto& /*own*/, const mesh::FaceNeighbour& face) {
    return space.media.wall(face) != nullptr && !space.media.wall(face)->is_magnetic;
  };
  if (space.ranks.max(faces_where(space.part, ends_flux).empty() ? 0 : 1) > 0) return false;
  const BunchShape bunch(kind, injector.loaded(), space);
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int axis) { return bunch.sigmas[axis] >= bunch.spanning_sigmas[axis]; });
}

Point mean_velocity_of(const std::vector<MeshParticle>& particles, double mass,
                       const parallel::Communicator& ranks) {
  std::array<double, 4> sums{};
  for (const MeshParticle& each : particles) {
    for (int axis = 0; axis < 3; ++axis) sums[axis] += each.weight * each.momentum[axis];
    sums[3] += each.weight * (mass + kinetic_energy(each.momentum, mass));
  }
  ranks.sum(sums);
  return 1 / sums[3] * Point{sums[0], sums[1], sums[2]};
}

em::Poisson::Fields present_fields(const dg::Solver& solver) {
  dg::Snapshot snapshot(solver);
  snapshot.capture();
  snapshot.wait();
  em::Poisson::Fields fields(solver.space().part.size());
  for (int index = 0; index < std::ssize(fields); ++index) {
    fields[index] = snapshot.read(mesh::LocalElement{index});
  }
  return fields;
}

}  // namespace

OwnFields::OwnFields(const PicSetup& setup, const Injector& injector, const monitors::TimeGrid& grid)
    : setup_(setup), kinds_(injector.kinds()), grid_(grid) {
  for (int number = 0; setup.has_space_charge && number < std::ssize(kinds_.all()); ++number) {
    const Kinds::Kind& kind = kinds_[number];
    if (!kind.drives || kind.species.charge == 0 || setup.sets[kind.set].is_neutralised) continue;
    if (is_a_plasma(number, injector, setup.space)) continue;
    std::vector<MeshParticle> particles;
    std::copy_if(injector.waiting().rbegin(), injector.waiting().rend(), std::back_inserter(particles),
                 [&](const MeshParticle& each) {
                   return std::cmp_equal(each.kind, number) && each.weight != 0 &&
                          !starts_on_metal(each, setup.space);
                 });
    std::vector<std::int64_t> instants = plan_lots(particles);
    if (instants.empty()) continue;
    const Point beta = mean_velocity_of(particles, kind.species.mass, setup.space.ranks);
    bunches_.push_back({number, beta, std::move(particles), std::move(instants)});
  }
}

std::int64_t OwnFields::instant_of(const MeshParticle& particle) const {
  constexpr double never = 1e15;
  return particle.time > 0
             ? 1 + static_cast<std::int64_t>(std::min(particle.time / (si::c0 * grid_.step), never))
             : 0;
}

std::vector<std::int64_t> OwnFields::plan_lots(const std::vector<MeshParticle>& particles) const {
  std::map<std::int64_t, std::int64_t> counts;
  for (const MeshParticle& each : particles) ++counts[instant_of(each)];
  const auto of_all = gathered(
      setup_.space.ranks, std::vector<std::pair<std::int64_t, std::int64_t>>(counts.begin(), counts.end()));
  counts.clear();
  std::int64_t total = 0, pending = 0, since = 0;
  for (const auto& [instant, count] : of_all) {
    counts[instant] += count;
    total += count;
  }
  // A lot ends with its share of the particles, or once its first has waited for that share of their whole
  // span.
  constexpr std::int64_t lots = 200;
  std::vector<std::int64_t> instants;
  for (auto own = counts.begin(); own != counts.end(); ++own) {
    if (pending == 0) since = own->first;
    pending += own->second;
    const auto next = std::next(own);
    if (own->first > 0 && next != counts.end() && lots * pending < total &&
        lots * (next->first - since) < counts.rbegin()->first - counts.begin()->first) {
      continue;
    }
    instants.push_back(own->first);
    pending = 0;
  }
  return instants;
}

bool OwnFields::is_due(std::int64_t instant) const {
  return std::ranges::any_of(
      bunches_, [&](const Bunch& bunch) { return std::ranges::binary_search(bunch.instants, instant); });
}

void OwnFields::add(std::int64_t instant, const Visit& visit) {
  // The initial field may hold the charge's field already.
  const em::Poisson::Fields given = instant == 0 ? present_fields(setup_.solver) : em::Poisson::Fields{};
  for (Bunch& bunch : bunches_) {
    const auto due = std::ranges::find(bunch.instants, instant);
    if (due == bunch.instants.end()) continue;
    const auto after = [&](std::int64_t own) {
      return std::ranges::upper_bound(bunch.particles, own, {},
                                      std::bind_front(&OwnFields::instant_of, this));
    };
    std::vector<em::PointCharge> charges;
    for (const MeshParticle& each :
         std::span(after(due == bunch.instants.begin() ? -1 : due[-1]), after(instant))) {
      charges.push_back({each.element, weights_of(each.place),
                         si::elementary_charge * each.weight * kinds_[each.kind].species.charge});
      visit(each);
    }
    if (!bunch.poisson) bunch.poisson = std::make_unique<em::Poisson>(setup_.space, bunch.beta);
    const em::Poisson::Fields fields = bunch.poisson->field_of_charges(charges, given);
    setup_.space.ranks.together([&] { add_fields(setup_.solver, fields); });
  }
  bunches_.remove_if([&](const Bunch& bunch) { return bunch.instants.back() <= instant; });
}

}  // namespace curlew::particles
