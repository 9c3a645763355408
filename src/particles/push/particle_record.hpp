// The forms in which particles are reported and checkpointed.
#pragma once

#include "mesh/partition/mesh_part.hpp"
#include "particles/push/mesh_particle.hpp"
#include "particles/tracking/swim.hpp"

namespace curlew::particles {

/// A particle's final state, in metres and eV.
struct ParticleRecord {
  Kinematics<double> state;
  double weight;
  std::int64_t id;
  SwimStatus status;
  std::int32_t kind;
  std::int32_t surface;  ///< the number of the surface that absorbed it, or 0
};

inline Kinematics<double> state_of(const MeshParticle& particle, const mesh::MeshPart& part) {
  return {part.shape(part.elements[particle.element]).position(weights_of(particle.place)), particle.momentum,
          particle.path, particle.time};
}

inline ParticleRecord record_of(const MeshParticle& particle, SwimStatus status, const mesh::MeshPart& part) {
  ParticleRecord record{state_of(particle, part), particle.weight, particle.id, status, particle.kind, 0};
  if (status == SwimStatus::absorbed) {
    const std::vector<int>& surfaces =
        part.outline.surfaces.members(part.elements[particle.element].faces[particle.face].surfaces);
    record.surface = surfaces.empty() ? 0 : surfaces.front();
  }
  return record;
}

void serialize(auto& archive, Kinematics<double>& state) {
  archive(state.position, state.momentum, state.path, state.time);
}

void serialize(auto& archive, TrackPoint& point) { archive(point.state, point.fields.E, point.fields.B); }

/// This covers a particle that is in flight or not yet injected.
void serialize(auto& archive, MeshParticle& own) {
  archive(own.id, own.kind, own.place, own.momentum, own.weight, own.path, own.time, own.wanted);
}

void serialize(auto& archive, ParticleRecord& own) {
  archive(own.id, own.kind, own.status, own.surface, own.state, own.weight);
}

}  // namespace curlew::particles
