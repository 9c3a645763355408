#include "particles/push/migration.hpp"

#include "parallel/archive.hpp"

namespace curlew::particles {
namespace {

struct Parcel {
  std::vector<MeshParticle> particles;
  std::vector<std::string> cargo;

  friend void serialize(auto& archive, Parcel& own) { archive(own.particles, own.cargo); }
};

}  // namespace

PeriodicMap periodic_map_of(const mesh::SentFace& face) {
  const auto byte = [](int value) { return static_cast<std::uint8_t>(value); };
  const mesh::CornerOrder& order = face.corner_order;
  return {face.own.element.value(), byte(face.own.face), {byte(order[0]), byte(order[1]), byte(order[2])}};
}

std::vector<MeshParticle> migrate(std::vector<MeshParticle> leavers, const mesh::MeshPart& part,
                                  const parallel::Communicator& ranks, std::vector<std::string>* cargo) {
  std::vector<int> peers;
  std::vector<int> first_faces{0};
  for (const mesh::HaloPeer& peer : part.peers) {
    peers.push_back(peer.rank);
    first_faces.push_back(first_faces.back() + peer.faces);
  }
  // In transit, `element` holds the index of the particle's face among those that the two ranks share.
  std::vector<Parcel> parcels(peers.size());
  for (std::size_t item = 0; MeshParticle & particle : leavers) {
    const int face = part.elements[particle.element].faces[particle.face].index;
    const auto peer =
        std::upper_bound(first_faces.begin(), first_faces.end(), face) - first_faces.begin() - 1;
    particle.element = face - first_faces[peer];
    parcels[peer].particles.push_back(particle);
    if (cargo != nullptr) parcels[peer].cargo.push_back(std::move((*cargo)[item++]));
  }
  std::vector<std::string> messages;
  messages.reserve(parcels.size());
  for (Parcel& parcel : parcels) messages.push_back(parallel::to_message(std::move(parcel)));

  std::vector<MeshParticle> arrivals;
  if (cargo != nullptr) cargo->clear();
  for (std::size_t peer = 0; const std::string& message : ranks.exchange(peers, messages)) {
    const auto parcel = parallel::from_message<Parcel>(message);
    if (cargo != nullptr) cargo->insert(cargo->end(), parcel.cargo.begin(), parcel.cargo.end());
    for (MeshParticle particle : parcel.particles) {
      pass(periodic_map_of(part.shared_faces[first_faces[peer] + particle.element]), particle);
      particle.fate = Fate::flying;
      arrivals.push_back(particle);
    }
    ++peer;
  }
  return arrivals;
}

}  // namespace curlew::particles
