#pragma once

#include "coupling/kinds.hpp"
#include "physics/mesh_particle.hpp"
#include "physics/swim.hpp"

namespace curlew {

// What checkpoints hold of particles; see checkpoint/record.hpp.

void list_state(auto& list, Kinematics<double>& state) {
  list(state.position, state.momentum, state.path, state.time);
}

void list_state(auto& list, TrackPoint& point) { list(point.state, point.fields.E, point.fields.B); }

/// Of one that is in flight, or yet to start.
void list_state(auto& list, MeshParticle& own) {
  list(own.id, own.kind, own.place, own.momentum, own.weight, own.path, own.time, own.wanted);
}

void list_state(auto& list, ParticleRecord& own) {
  list(own.id, own.kind, own.status, own.surface, own.state, own.weight);
}

}  // namespace curlew
