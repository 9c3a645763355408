#include "mesh/partition/partition.hpp"

#include <fmt/format.h>
#include <metis.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "mesh/partition/curve_order.hpp"
#include "mesh/topology/named_sets.hpp"

namespace curlew::mesh {
namespace {

/// The vertices of the partitioned graph: single elements, or sets that constraints keep on one rank.
using Lumps = DisjointSets::Numbering;

/// An element's cost per step of the finest LTS level.
double cost_of(GlobalElement element, const Mesh& mesh) {
  return std::ldexp(mesh.costs.empty() ? 1.0 : mesh.costs[element.value()], -mesh.level(element));
}

double whole_cost_of(GlobalElement element, const Mesh& mesh) {
  return cost_of(element, mesh) +
         (mesh.particles.empty() ? 0 : particle_cost * mesh.particles[element.value()]);
}

std::vector<int> cut_along_curve(const Mesh& mesh, const Lumps& lumps, int ranks) {
  const std::vector<GlobalElement> order = mesh.outline.is_swept ? column_order(mesh) : curve_order(mesh);
  double total = 0;
  for (const GlobalElement element : order) total += whole_cost_of(element, mesh);

  std::vector<int> owners(lumps.count);
  double before = 0;
  for (const GlobalElement element : order) {
    owners[lumps.set_of[element.value()]] = std::min(ranks - 1, static_cast<int>(before * ranks / total));
    before += whole_cost_of(element, mesh);
  }
  return owners;
}

struct Graph {
  std::vector<idx_t> starts{0};
  std::vector<idx_t> neighbours;
  std::vector<idx_t> sizes;  // the number of elements in each lump
  idx_t constraints = 1;
  std::vector<idx_t> weights;  // [lump][constraint]
};

/// Ranks synchronise in the steps of every LTS level, so each level is a separate METIS balance constraint. A
/// level that is too small to balance is merged with the next.
void weigh_levels(const Mesh& mesh, const Lumps& lumps, int ranks, Graph& graph) {
  constexpr int fewest_per_part = 100;
  const std::vector<std::int64_t>& counts = mesh.outline.elements_in_level;
  std::vector<int> group_of(mesh.outline.level_count());
  std::int64_t in_group = 0, left = mesh.size();
  for (std::size_t level = 0; level < counts.size(); ++level) {
    if (std::min(in_group, left) >= std::int64_t{fewest_per_part} * ranks) {
      ++graph.constraints;
      in_group = 0;
    }
    group_of[level] = graph.constraints - 1;
    in_group += counts[level];
    left -= counts[level];
  }
  std::vector<double> totals(graph.constraints), sizes(graph.constraints);
  for (int element = 0; element < mesh.size(); ++element) {
    const int group = group_of[mesh.level(GlobalElement{element})];
    totals[group] += cost_of(GlobalElement{element}, mesh);
    ++sizes[group];
  }
  // METIS adds the weights up in integers, which may have only 32 bits.
  const double mean_weight = std::min(100.0, 0x1p29 / mesh.size());
  graph.weights.resize(static_cast<std::size_t>(lumps.count) * graph.constraints);
  for (int element = 0; element < mesh.size(); ++element) {
    const int group = group_of[mesh.level(GlobalElement{element})];
    const double weight = mean_weight * cost_of(GlobalElement{element}, mesh) * sizes[group] / totals[group];
    graph.weights[static_cast<std::size_t>(lumps.set_of[element]) * graph.constraints + group] +=
        static_cast<idx_t>(std::max(1.0, std::round(weight)));
  }
}

/// Ranks wait for each other after the fields and again after the push, so particles are a constraint of
/// their own.
void weigh_particles(const Mesh& mesh, const Lumps& lumps, int ranks, Graph& graph) {
  const double total = std::accumulate(mesh.particles.begin(), mesh.particles.end(), 0.0);
  if (total == 0) return;
  std::vector<double> shares(lumps.count);
  for (int element = 0; element < mesh.size(); ++element) {
    shares[lumps.set_of[element]] += mesh.particles[element] / total;
  }
  std::vector<idx_t> weights;
  for (auto first = graph.weights.begin(); const double share : shares) {
    weights.insert(weights.end(), first, first + graph.constraints);
    first += graph.constraints;
    // No partition can divide a lump, and METIS would spoil the other constraint in trying.
    weights.push_back(static_cast<idx_t>(std::round(0x1p28 * std::min(share, 1.0 / ranks))));
  }
  graph.weights = std::move(weights);
  ++graph.constraints;
}

Graph graph_of(const Mesh& mesh, const Lumps& lumps) {
  std::vector<int> by_lump(mesh.size());
  std::iota(by_lump.begin(), by_lump.end(), 0);
  std::ranges::stable_sort(by_lump, {}, [&](int element) { return lumps.set_of[element]; });
  Graph graph{.sizes = std::vector<idx_t>(lumps.count)};
  graph.neighbours.reserve(mesh.tetrahedra.size() * faces_per_element);
  std::vector<int> last_met_by(lumps.count, -1);  // METIS takes each edge once
  auto member = by_lump.begin();
  for (int lump = 0; lump < lumps.count; ++lump) {
    last_met_by[lump] = lump;
    for (; member != by_lump.end() && lumps.set_of[*member] == lump; ++member) {
      ++graph.sizes[lump];
      for (const GlobalFace face : mesh.tetrahedra[*member].neighbours) {
        const int other = face.exists() ? lumps.set_of[face.element().value()] : lump;
        if (std::exchange(last_met_by[other], lump) != lump) graph.neighbours.push_back(other);
      }
    }
    graph.starts.push_back(static_cast<idx_t>(graph.neighbours.size()));
  }
  return graph;
}

std::vector<int> cut_with_metis(Graph graph, int ranks) {
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  // The slowest rank sets the pace, so allow 0.5% imbalance, or 3% per level if there are several.
  options[METIS_OPTION_UFACTOR] = graph.constraints == 1 ? 5 : 30;
  auto lumps = static_cast<idx_t>(graph.sizes.size());
  idx_t parts = ranks;
  idx_t cut_faces = 0;
  std::vector<idx_t> owners(lumps);
  const int status = METIS_PartGraphKway(&lumps, &graph.constraints, graph.starts.data(),
                                         graph.neighbours.data(), graph.weights.data(), nullptr, nullptr,
                                         &parts, nullptr, nullptr, options.data(), &cut_faces, owners.data());
  if (status != METIS_OK) {
    throw Error(fmt::format("METIS could not cut the mesh into {} parts: {}.", ranks,
                            status == METIS_ERROR_MEMORY ? "out of memory" : "it reports an error"));
  }
  return {owners.begin(), owners.end()};
}

}  // namespace

std::vector<int> partition(const Mesh& mesh, int ranks) {
  if (ranks == 1) return std::vector<int>(mesh.size());
  DisjointSets inseparable(mesh.size());
  for (const auto& [a, b] : mesh.partition_constraints) inseparable.join(a.value(), b.value());
  const Lumps lumps = inseparable.numbered();
  Graph graph = graph_of(mesh, lumps);
  weigh_levels(mesh, lumps, ranks, graph);
  weigh_particles(mesh, lumps, ranks, graph);

  // METIS fails, or complains on standard output, when some parts would be nearly empty.
  constexpr int fewest_lumps_per_part = 16;
  // It would also leave a moving window on one or two ranks.
  const bool suits_metis = !mesh.outline.is_swept && lumps.count / ranks >= fewest_lumps_per_part &&
                           std::in_range<idx_t>(graph.weights.size()) &&
                           *std::max_element(graph.sizes.begin(), graph.sizes.end()) < mesh.size() / ranks;
  const std::vector<int> owners =
      suits_metis ? cut_with_metis(std::move(graph), ranks) : cut_along_curve(mesh, lumps, ranks);
  std::vector<int> of_elements = lumps.set_of;
  for (int& lump : of_elements) lump = owners[lump];
  return of_elements;
}

void constrain_across(const GroupName& surface, Mesh& mesh) {
  for_each_face_on({surface}, mesh, [&](GlobalFace face, GlobalFace beyond) {
    if (beyond.exists()) mesh.partition_constraints.push_back({face.element(), beyond.element()});
  });
}

void constrain_along(const std::vector<GroupName>& surfaces, Mesh& mesh) {
  std::optional<GlobalElement> first;
  for_each_face_on(surfaces, mesh, [&](GlobalFace face, GlobalFace /*beyond*/) {
    first = first.value_or(face.element());
    mesh.partition_constraints.push_back({*first, face.element()});
  });
}

}  // namespace curlew::mesh
