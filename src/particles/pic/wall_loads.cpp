#include "particles/pic/wall_loads.hpp"

#include "core/constants.hpp"
#include "io/vtk/polylines.hpp"
#include "parallel/gather.hpp"
#include "particles/tracking/motion.hpp"

namespace curlew::particles {

void WallLoads::add(const MeshParticle& particle, const Kinds::Kind& kind) {
  const Key key{particle.element, particle.face, kind.set};
  Load& load = loads_.try_emplace(key, Load{key}).first->second;
  load.coulombs += si::elementary_charge * particle.weight * kind.species.charge;
  load.joules +=
      si::elementary_charge * particle.weight * kinetic_energy(particle.momentum, kind.species.mass);
}

void WallLoads::serialize(const checkpoint::State& state) {
  std::vector<Load> stored;
  stored.reserve(loads_.size());
  for (const auto& [key, load] : loads_) stored.push_back(load);
  state.in_elements("wall_loads", stored, [](Load& own) -> std::int32_t& { return own.key[0]; });
  loads_.clear();
  for (const Load& own : stored) loads_[own.key] = own;
}

void WallLoads::write(int set, std::optional<double> repeats_per_second,
                      const std::filesystem::path& path) const {
  struct Facet {
    mesh::GlobalFace number;
    mesh::Triangle triangle;
    Load load;
  };
  std::vector<Facet> facets;
  for (const mesh::LocalFace& face : faces_where(
           space_.part, [&](const mesh::PartElement& /*element*/, const mesh::FaceNeighbour& neighbour) {
             return space_.media.wall(neighbour) != nullptr;
           })) {
    const auto found = loads_.find({face.element.value(), face.face, set});
    facets.push_back({{space_.part[face.element].number, face.face},
                      space_.part.triangle(face),
                      found != loads_.end() ? found->second : Load{}});
  }
  facets = gathered_at_root(space_.ranks, std::move(facets));

  space_.ranks.on_root([&] {
    std::ranges::sort(facets, {}, &Facet::number);
    io::Polylines map{.point_arrays = {{"charge_C_per_m2", 1, {}}, {"energy_J_per_m2", 1, {}}}};
    if (repeats_per_second) {
      map.point_arrays.insert(map.point_arrays.end(),
                              {{"current_A_per_m2", 1, {}}, {"power_W_per_m2", 1, {}}});
    }
    for (const auto& [number, triangle, load] : facets) {
      const std::int64_t first = std::ssize(map.points) / 3;
      map.triangles.push_back({first, first + 1, first + 2});
      for (const Point& corner : triangle.corners) {
        map.points.insert(map.points.end(), {corner.x, corner.y, corner.z});
      }
      const double rate = repeats_per_second.value_or(0);
      const std::array amounts{load.coulombs, load.joules, rate * load.coulombs, rate * load.joules};
      for (std::size_t i = 0; i < map.point_arrays.size(); ++i) {
        map.point_arrays[i].values.resize(first + 3, amounts[i] / triangle.area());
      }
    }
    write_polylines(map, path);
  });
}

}  // namespace curlew::particles
