#include "mesh/partition/distribute.hpp"

#include <algorithm>

#include "core/disjoint_sets.hpp"
#include "mesh/partition/curve_order.hpp"
#include "mesh/partition/node_mapping.hpp"
#include "mesh/partition/partition.hpp"
#include "parallel/archive.hpp"

namespace curlew::mesh {
namespace {

/// Cuts a partitioned mesh into parts, one at a time.
class PartCutter {
 public:
  PartCutter(Mesh mesh, int ranks, const std::vector<int>& nodes)
      : mesh_(std::move(mesh)),
        owners_(mapped_to_nodes(mesh_.owners.empty() ? partition(mesh_, ranks) : std::move(mesh_.owners),
                                mesh_, nodes)),
        members_(ranks),
        runs_(ranks),
        local_numbers_(mesh_.size()),
        copies_(static_cast<int>(mesh_.vertices.size())) {
    join_periodic_vertices();
    for (const GlobalElement element : curve_order(mesh_)) members_[owner(element)].push_back(element);
    for (int rank = 0; rank < ranks; ++rank) {
      std::vector<GlobalElement>& members = members_[rank];
      runs_[rank] = arrange(members);
      for (int i = 0; i < std::ssize(members); ++i) local_numbers_[members[i].value()] = LocalElement{i};
    }
  }

  MeshPart cut(int rank) {
    MeshPart part{.outline = mesh_.outline, .levels = runs_[rank]};
    part.elements.reserve(members_[rank].size());
    std::vector<SharedFace> shared;
    for (const GlobalElement number : members_[rank]) {
      const Tetrahedron& element = mesh_[number];
      PartElement& own =
          part.elements.emplace_back(PartElement{mesh_.corners(element), element.vertices, element.tag,
                                                 number, element.regions, -1, mesh_.level(number)});
      own.factors = mesh_.factors(number);
      for (std::int32_t& vertex : own.vertices) vertex = copies_.first_of(vertex);
      if (const element::CurvedShape* const shape = mesh_.curved_shape(element)) {
        own.curved_shape = static_cast<std::int32_t>(part.curved_shapes.size());
        part.curved_shapes.push_back(*shape);
      }
      for (int face = 0; face < faces_per_element; ++face) {
        const GlobalFace here(number, face);
        const GlobalFace other = element.neighbours[face];
        FaceNeighbour& neighbour = own.faces[face] = look_beyond(number, face);
        if (neighbour.kind == FaceNeighbour::Kind::other_rank) {
          shared.push_back({owner(other.element()), std::min(other, here), as_sent(here, other)});
        } else if (neighbour.kind == FaceNeighbour::Kind::wrapped) {
          neighbour.index = static_cast<std::int32_t>(part.wrapped_faces.size());
          part.wrapped_faces.push_back(as_sent(other, here));
        }
      }
    }
    list_shared_faces(std::move(shared), part);
    return part;
  }

 private:
  struct SharedFace {
    int peer;
    GlobalFace name;  // identifies the face on both ranks
    SentFace sent;
  };

  std::vector<LevelRun> arrange(std::vector<GlobalElement>& members) const {
    std::vector<LevelRun> runs;
    const auto place_of = [&](auto member) { return static_cast<int>(member - members.begin()); };
    const auto kind_of = [&](GlobalElement element) { return kinds_[element.value()]; };
    auto begin = members.begin();
    for (int level = 0; level < mesh_.outline.level_count(); ++level) {
      const auto end = std::stable_partition(
          begin, members.end(), [&](GlobalElement element) { return mesh_.level(element) == level; });
      const auto partition_boundary =
          std::stable_partition(begin, end, [&](GlobalElement element) { return is_interior(element); });
      // The dearest kinds lie in the middle, so that each kind and all dearer ones are one run.
      std::ranges::stable_sort(begin, partition_boundary, std::less(), kind_of);
      std::ranges::stable_sort(partition_boundary, end, std::greater(), kind_of);
      runs.push_back({place_of(begin), place_of(partition_boundary), place_of(end)});
      begin = end;
    }
    return runs;
  }

  int owner(GlobalElement element) const { return owners_[element.value()]; }
  LocalElement local(GlobalElement element) const { return local_numbers_[element.value()]; }

  void join_periodic_vertices() {
    for (const auto& [face, order] : mesh_.periodic_faces) {
      const GlobalFace other = mesh_[face.element()].neighbours[face.face()];
      for (int corner = 0; corner < 3; ++corner) {
        copies_.join(mesh_[face.element()].vertices[corner_of_face(face.face(), corner)],
                     mesh_[other.element()].vertices[corner_of_face(other.face(), order[corner])]);
      }
    }
  }

  /// What the kernels must do for an element, by rising cost.
  enum class Kind : std::uint8_t { plain, with_terms, weighted, curved };

  static std::vector<Kind> kinds_in(const Mesh& mesh) {
    std::vector<Kind> kinds;
    kinds.reserve(mesh.tetrahedra.size());
    for (const Tetrahedron& element : mesh.tetrahedra) {
      const auto is_in = [&](const std::vector<GroupSet>& sets) {
        return std::ranges::count(sets, element.regions) > 0;
      };
      kinds.push_back(element.curved_shape >= 0        ? Kind::curved
                      : is_in(mesh.general_regions)    ? Kind::weighted
                      : is_in(mesh.regions_with_terms) ? Kind::with_terms
                                                       : Kind::plain);
    }
    for (const auto& [element, factors] : mesh.corrected) {
      kinds[element.value()] = std::max(kinds[element.value()], Kind::weighted);
    }
    return kinds;
  }

  SentFace as_sent(GlobalFace sender, GlobalFace reader) const {
    const auto periodic = mesh_.periodic_faces.find(reader);
    return {{local(sender.element()), sender.face()},
            periodic == mesh_.periodic_faces.end() ? same_corner_order : periodic->second};
  }

  bool is_interior(GlobalElement element) const {
    return std::ranges::all_of(mesh_[element].neighbours, [&](GlobalFace other) {
      return !other.exists() || owner(other.element()) == owner(element);
    });
  }

  FaceNeighbour look_beyond(GlobalElement element, int face) const {
    const GlobalFace other = mesh_[element].neighbours[face];
    const GroupSet surfaces = mesh_[element].surfaces[face];
    if (!other.exists()) return {.kind = FaceNeighbour::Kind::nothing, .surfaces = surfaces};
    const bool is_periodic = mesh_.periodic_faces.contains(other);
    const FaceNeighbour::Kind if_own =
        is_periodic ? FaceNeighbour::Kind::wrapped : FaceNeighbour::Kind::own_element;
    return {owner(other.element()) == owner(element) ? if_own : FaceNeighbour::Kind::other_rank,
            static_cast<std::uint8_t>(other.face()),
            static_cast<std::uint8_t>(mesh_.level(other.element())),
            local(other.element()).value(),
            mesh_[other.element()].regions,
            surfaces};
  }

  static void list_shared_faces(std::vector<SharedFace> shared, MeshPart& part) {
    std::ranges::sort(shared, {}, [](const SharedFace& face) { return std::pair(face.peer, face.name); });
    for (const SharedFace& face : shared) {
      if (part.peers.empty() || part.peers.back().rank != face.peer) part.peers.push_back({face.peer, 0});
      ++part.peers.back().faces;
      const LocalFace& own = face.sent.own;
      part.elements[own.element.value()].faces[own.face].index =
          static_cast<std::int32_t>(part.shared_faces.size());
      part.shared_faces.push_back(face.sent);
    }
  }

  Mesh mesh_;
  std::vector<Kind> kinds_ = kinds_in(mesh_);
  std::vector<int> owners_;
  std::vector<std::vector<GlobalElement>> members_;
  std::vector<std::vector<LevelRun>> runs_;
  std::vector<LocalElement> local_numbers_;
  DisjointSets copies_;  // of each periodic vertex
};

}  // namespace

MeshPart distribute_mesh(const std::function<Mesh()>& load, const parallel::RankGroups& groups) {
  const parallel::Communicator& ranks = groups.all();
  const std::vector<int> nodes = groups.own().nodes(), parts = ranks.all_gather(groups.own().rank());
  std::optional<PartCutter> cutter;
  ranks.on_root([&] { cutter.emplace(load(), groups.own().size(), nodes); });
  if (!ranks.is_root()) return parallel::from_message<MeshPart>(ranks.receive(0));
  for (int rank = 1; rank < ranks.size(); ++rank) {
    ranks.send(parallel::to_message(cutter->cut(parts[rank])), rank);
  }
  return cutter->cut(0);
}

}  // namespace curlew::mesh
