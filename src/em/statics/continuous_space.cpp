#include "em/statics/continuous_space.hpp"

#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "element/nodes.hpp"
#include "parallel/gather.hpp"

namespace curlew::em {
namespace {

/// A DOF is named by its first node in the whole mesh, and belongs to the rank of that node.
struct Name {
  std::int64_t node, rank;
  auto operator<=>(const Name&) const = default;
};

/// Lists a face's nodes, as places in [element][node], in the order of the face that reads it.
class FaceNodes {
 public:
  explicit FaceNodes(int order)
      : triples_(element::multi_indices(3, order)), per_element_(element::nodes_per_element(order)) {}

  std::vector<int> operator()(const mesh::LocalFace& face,
                              const mesh::CornerOrder& corners = mesh::same_corner_order) const {
    std::vector<int> places;
    places.reserve(triples_.size());
    for (const element::MultiIndex& triple : triples_) {
      std::array<int, 4> index{};
      for (int i = 0; i < 3; ++i) index[corner_of_face(face.face, corners[i])] = triple[i];
      places.push_back(face.element.value() * per_element_ + element::place_of(index));
    }
    return places;
  }

 private:
  std::vector<element::MultiIndex> triples_;
  int per_element_;
};

/// The potential jumps across a magnetic sheet, which no flux of D passes.
bool is_cut(const mesh::FaceNeighbour& neighbour, const dg::Media& media) {
  return media.wall_is(&dg::Boundary::is_magnetic, neighbour);
}

DisjointSets::Numbering join_within_the_rank(const dg::Discretisation& space, const FaceNodes& nodes_on,
                                             int per_element) {
  using Kind = mesh::FaceNeighbour::Kind;
  const mesh::MeshPart& part = space.part;
  DisjointSets sets(part.size() * per_element);
  for (const mesh::LocalFace& face :
       faces_where(part, [&](const auto& /*own*/, const mesh::FaceNeighbour& other) {
         return (other.kind == Kind::own_element || other.kind == Kind::wrapped) &&
                !is_cut(other, space.media);
       })) {
    const mesh::FaceNeighbour& neighbour = part.neighbour(face);
    const mesh::SentFace other = neighbour.kind == Kind::wrapped
                                     ? part.wrapped_faces[neighbour.index]
                                     : mesh::SentFace{part.other_side(face), mesh::same_corner_order};
    const std::vector<int> own = nodes_on(face), theirs = nodes_on(other.own, other.corner_order);
    for (std::size_t i = 0; i < own.size(); ++i) sets.join(own[i], theirs[i]);
  }
  return sets.numbered();
}

/// Passes the least names over the partition's faces once, and tells whether any has changed.
bool pass_names(const dg::Discretisation& space, const FaceNodes& nodes_on, const std::vector<int>& set_of,
                std::vector<Name>& names) {
  std::vector<std::vector<Name>> lists(space.ranks.size());
  auto face = space.part.shared_faces.begin();
  for (const mesh::HaloPeer& peer : space.part.peers) {
    for (int i = 0; i < peer.faces; ++i, ++face) {
      for (const int place : nodes_on(face->own, face->corner_order)) {
        lists[peer.rank].push_back(names[set_of[place]]);
      }
    }
  }
  lists = all_to_all(space.ranks, std::move(lists));
  bool has_changed = false;
  face = space.part.shared_faces.begin();
  for (const mesh::HaloPeer& peer : space.part.peers) {
    auto theirs = lists[peer.rank].begin();
    for (int i = 0; i < peer.faces; ++i, ++face) {
      for (const int place : nodes_on(face->own)) {
        const Name offered = *theirs++;
        if (offered >= names[set_of[place]] || is_cut(space.part.neighbour(face->own), space.media)) continue;
        names[set_of[place]] = offered;
        has_changed = true;
      }
    }
  }
  return space.ranks.max(has_changed ? 1 : 0) > 0;
}

}  // namespace

ContinuousSpace::ContinuousSpace(const dg::Discretisation& space, int order) : ranks_(space.ranks) {
  for (const element::MultiIndex& index : element::multi_indices(4, order)) {
    std::ranges::copy(element::node_position(index), nodes_.emplace_back().begin());
  }
  ranks_.together([&] {
    if (std::in_range<int>(std::int64_t{space.part.size()} * node_count())) return;
    throw Error("a rank's share of the mesh is too large for the electrostatic solve. Use more ranks.");
  });
  const FaceNodes nodes_on(order);
  const DisjointSets::Numbering sets = join_within_the_rank(space, nodes_on, node_count());
  std::vector<Name> names(sets.count, {INT64_MAX, 0});
  for (int place = 0; place < std::ssize(sets.set_of); ++place) {
    const std::int64_t number = space.part.elements[place / node_count()].number.value();
    Name& name = names[sets.set_of[place]];
    name = std::min(name, {number * node_count() + place % node_count(), ranks_.rank()});
  }
  while (pass_names(space, nodes_on, sets.set_of, names)) {
  }

  // Owned DOFs keep the order of the elements, which is local in memory. Sets may meet on another rank only.
  std::unordered_map<std::int64_t, int> dof_named;
  std::vector<std::vector<std::int64_t>> asked(ranks_.size());
  std::map<int, Link> links;
  for (const bool is_owned : {true, false}) {
    owned_ = static_cast<int>(dof_named.size());
    for (const auto [node, rank] : names) {
      if ((rank == ranks_.rank()) != is_owned) continue;
      const auto [entry, is_new] = dof_named.try_emplace(node, static_cast<int>(dof_named.size()));
      if (is_owned || !is_new) continue;
      asked[rank].push_back(node);
      links[static_cast<int>(rank)].borrowed.push_back(entry->second);
    }
  }
  asked = all_to_all(ranks_, std::move(asked));
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    for (const std::int64_t node : asked[rank]) links[rank].lent.push_back(dof_named.at(node));
  }
  for (auto& [rank, link] : links) {
    peers_.push_back(rank);
    links_.push_back(std::move(link));
  }

  std::vector<int> dof_of_set(names.size());
  std::ranges::transform(names, dof_of_set.begin(),
                         [&](const Name& name) { return dof_named.at(name.node); });
  starts_.resize(dof_named.size() + 1);
  dofs_.reserve(sets.set_of.size());
  for (const int set : sets.set_of) ++starts_[dofs_.emplace_back(dof_of_set[set])];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  places_.resize(dofs_.size());
  for (std::int64_t place = std::ssize(dofs_); place-- > 0;) places_[--starts_[dofs_[place]]] = place;
}

ContinuousSpace::Values ContinuousSpace::assemble(const Values& by_element) const {
  Values sums(size());
#pragma omp parallel for if (size() > least_for_threads)
  for (int dof = 0; dof < size(); ++dof) {
    for (std::int64_t i = starts_[dof]; i < starts_[dof + 1]; ++i) sums[dof] += by_element[places_[i]];
  }
  combine(sums, std::plus());
  return sums;
}

void ContinuousSpace::send(std::vector<int> Link::*from, std::vector<int> Link::*to, Values& values,
                           const std::function<double(double, double)>& join) const {
  std::vector<std::string> messages;
  messages.reserve(links_.size());
  for (const Link& link : links_) {
    Values own((link.*from).size());
    std::ranges::transform(link.*from, own.begin(), [&](int dof) { return values[dof]; });
    messages.push_back(parallel::to_message(own));
  }
  for (auto link = links_.begin(); const std::string& message : ranks_.exchange(peers_, messages)) {
    auto dof = (*link++.*to).begin();
    for (const double value : parallel::from_message<Values>(message)) {
      values[*dof] = join(values[*dof], value);
      ++dof;
    }
  }
}

void ContinuousSpace::combine(Values& values, const std::function<double(double, double)>& join) const {
  send(&Link::borrowed, &Link::lent, values, join);
  send(&Link::lent, &Link::borrowed, values, [](double /*own*/, double owners) { return owners; });
}

double ContinuousSpace::dot(const Values& a, const Values& b) const {
  return ranks_.sum(std::transform_reduce(a.begin(), a.begin() + owned_, b.begin(), 0.0));
}

}  // namespace curlew::em
