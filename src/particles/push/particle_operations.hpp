// The light kernels of the particle-in-cell (PIC) cycle. Each item is one particle.
#pragma once

#include "particles/push/deposit.hpp"
#include "particles/push/particle_fields.hpp"
#include "particles/tracking/swim.hpp"

namespace curlew::particles {

/// The first pass of the counting sort. There is a bin for each element, and three more: the ended particles,
/// a count of every 64th particle that has changed element, and an empty bin for the scan's total.
struct CountByElement {
  static constexpr int sample = 64, extra_bins = 3;

  const MeshParticle* particles;
  int elements;
  int* bins;
  int* places;  ///< each particle's index within its bin

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const MeshParticle& particle = particles[item];
    if (particle.fate == Fate::leaving) return;
    places[item] = kernels::take_a_number(bins[particle.fate == Fate::flying ? particle.element : elements]);
    if (item % sample == 0 && particle.has_crossed) kernels::take_a_number(bins[elements + 1]);
  }
};

/// The second pass, for which `bins` holds each bin's offset. It drops particles that left for other ranks.
struct MoveToBins {
  CountByElement counted;
  MeshParticle* sorted;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    MeshParticle particle = counted.particles[item];
    if (particle.fate == Fate::leaving) return;
    particle.has_crossed = false;
    sorted[counted.bins[particle.fate == Fate::flying ? particle.element : counted.elements] +
           counted.places[item]] = particle;
  }
};

struct PickParticles {
  const MeshParticle* particles;
  const int* places;
  MeshParticle* picked;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const { picked[item] = particles[places[item]]; }
};

struct AppendParticles {
  const MeshParticle* more;
  MeshParticle* particles;
  SlotCounts* slots;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    particles[kernels::take_a_number(slots->used)] = more[item];
  }
};

/// The terms of a sum over the particles. One extra term carries what the host adds.
struct ParticleTerms {
  enum class Of { flying, ended, kinetic_joules, driving_joules };

  Of of;
  const MeshParticle* particles;
  std::int64_t count;
  const SlotCounts* slots;  ///< if not null, `count` is only a bound
  const ParticleKind* kinds;
  double from_the_host;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    if (item == count) return from_the_host;
    if (slots != nullptr && item >= slots->used) return 0;
    const MeshParticle& particle = particles[item];
    if (particle.fate != (of == Of::ended ? Fate::ended : Fate::flying)) return 0;
    const ParticleKind& kind = kinds[particle.kind];
    if (of == Of::driving_joules ? !kind.drives : !is_shown(kind.role)) return 0;
    return of >= Of::kinetic_joules
               ? si::elementary_charge * particle.weight * kinetic_energy(particle.momentum, kind.mass)
               : 1;
  }
};

/// The charge of the two-way particles in one element, in units of e.
struct ElementCharge {
  double at_corners[4];
  double unsigned_sum;
  double stiffness;  ///< the sum of charge² over energy, which sets the plasma frequency
};

struct SumCharges {
  const MeshParticle* particles;
  const ParticleKind* kinds;
  ElementCharge* sums;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const MeshParticle particle = particles[item];
    const ParticleKind kind = kinds[particle.kind];
    if (particle.fate != Fate::flying || !kind.drives) return;
    ElementCharge& sum = sums[particle.element];
    const double charge = kind.charge * particle.weight;
    const Point& place = particle.place;
    kernels::atomic_add(sum.at_corners[0], charge * (1 - place.x - place.y - place.z));
    for (int axis = 0; axis < 3; ++axis) kernels::atomic_add(sum.at_corners[axis + 1], charge * place[axis]);
    kernels::atomic_add(sum.unsigned_sum, std::abs(charge));
    kernels::atomic_add(sum.stiffness,
                        charge * kind.charge / (kind.mass + kinetic_energy(particle.momentum, kind.mass)));
  }
};

/// Deposits the current of one step at the present velocities, which predicts the first step.
template <class T>
struct DepositVelocities {
  ParticleFields<T, true> fields;
  const MeshParticle* particles;
  const ParticleKind* kinds;
  kernels::SummedVector<T>* moments;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const MeshParticle particle = particles[item];
    const ParticleKind kind = kinds[particle.kind];
    if (particle.fate != Fate::flying || !kind.drives) return;
    const Vec3<T> place = convert<T>(particle.place);
    const double energy = kind.mass + kinetic_energy(particle.momentum, kind.mass);
    const Vec3<T> move = fields.gradients(fields.elements[particle.element], place) *
                         convert<T>((fields.until - fields.from) / energy * particle.momentum);
    deposit(fields.order, moments + std::int64_t{particle.element} * fields.terms, place, move,
            static_cast<T>(kind.charge * particle.weight));
  }
};

/// Adds up the weights of each kind. A sum has several lanes, so that threads seldom wait for each other.
struct SumWeights {
  static constexpr int lanes = 64;

  const MeshParticle* particles;
  double* sums;  ///< [kind][lane]

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    kernels::atomic_add(sums[std::int64_t{particles[item].kind} * lanes + item % lanes],
                        particles[item].weight);
  }
};

/// What a particle process needs to know of a place on a face, or in its element.
struct WallProbe {
  Point inward;  ///< the face's normal, of length 1
  Point e;       ///< at the end of the step
};

template <class T>
struct ProbeWalls {
  ParticleFields<T, true> fields;
  const MeshParticle* sites;
  bool needs_the_field;
  WallProbe* probes;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    MeshParticle site = sites[item];
    site.time = fields.until;
    const Point inward = fields.inward_at(site.face, fields.elements[site.element], site.place);
    ParticleFields<T, true> own = fields;
    probes[item] = {1 / norm(inward) * inward,
                    needs_the_field ? convert<double>(own(site, {}, 0).E) : Point{}};
  }
};

struct ParticleSample {
  TrackPoint point;
  std::int64_t id;
  double weight;
  std::int32_t kind;
};

/// Samples the position and fields of chosen particles, in any order. `count` may exceed `room`.
template <class T>
struct SampleParticles {
  ParticleFields<T, true> fields;
  const MeshParticle* particles;
  const std::uint8_t* takes;  ///< a flag for each kind
  std::int64_t id_step;
  ParticleSample* samples;
  int room;
  int* count;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const MeshParticle particle = particles[item];
    if (particle.fate != Fate::flying || takes[particle.kind] == 0 || particle.id % id_step != 0) return;
    const int place = kernels::take_a_number(*count);
    if (place >= room) return;
    ParticleFields<T, true> own = fields;
    const EB<T> there = own(particle, {}, 0);
    samples[place] = {{{fields.position(fields.elements[particle.element], particle.place), particle.momentum,
                        particle.path, particle.time},
                       {convert<double>(there.E), 1 / si::c0 * convert<double>(there.B)}},
                      particle.id,
                      particle.weight,
                      particle.kind};
  }
};

}  // namespace curlew::particles
