#include "em/ports/port_terminals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "em/ports/port_polarity.hpp"
#include "em/potentials/surface_flow.hpp"
#include "mesh/topology/edge_chains.hpp"
#include "parallel/gather.hpp"

namespace curlew::em {
namespace {

using Contacts = std::vector<std::vector<mesh::EdgeKey>>;

/// The chains of edges in which each piece of a port touches the metal.
std::vector<Contacts> contacts_by_piece(const mesh::Sheet& sheet, const std::set<mesh::EdgeKey>& metal) {
  std::vector<std::set<mesh::EdgeKey>> edges(sheet.piece_count());
  for (const mesh::EdgeKey& edge : metal) edges[sheet.piece_of(edge)].insert(edge);
  std::vector<Contacts> contacts(edges.size());
  std::ranges::transform(edges, contacts.begin(), mesh::chains_of);
  return contacts;
}

bool lacks_a_terminal(const Contacts& piece) { return piece.size() < 2; }

/// Makes the branches of one port, which agree with each other in sign.
class BranchFinder {
 public:
  BranchFinder(const PortSettings& settings, const dg::Surface& surface, const mesh::Conductors& metal)
      : settings_(settings), surface_(surface), metal_(metal) {
    for (const mesh::Triangle& triangle : surface.sheet().triangles()) {
      faces_.push_back(dg::FaceShape::of(triangle));
    }
  }

  /// The launched TEM mode drives the smallest conductor against all the others.
  UnsignedPort waveguide() const {
    const Contacts contacts = conductors_of(surface_);
    if (contacts.size() < 2) return {};
    const PortBranches branches{{contacts.front(), mesh::all_but(0, contacts)}};
    const std::optional<bool> is_as_directed = runs_as_directed(branches);
    if (settings_.direction && !is_as_directed) refuse(no_such_polarization);
    return {branches, is_as_directed};
  }

  UnsignedPort lumped(const std::set<mesh::EdgeKey>& metal_edges) const {
    if (settings_.direction) check_along_surface(*settings_.direction);
    const std::vector<Contacts> contacts = contacts_by_piece(surface_.sheet(), metal_edges);
    if (const auto odd = std::ranges::find_if(contacts, lacks_a_terminal); odd != contacts.end()) {
      check_for_point_contacts(metal_edges);
      if (!settings_.direction || !std::ranges::all_of(contacts, lacks_a_terminal)) {
        refuse_loose_piece(static_cast<int>(odd - contacts.begin()), *odd);
      }
      check_uniform_current(*settings_.direction, metal_edges);
      return {};
    }
    std::vector<PortBranches> pieces;
    pieces.reserve(contacts.size());
    for (const Contacts& piece : contacts) pieces.push_back(branches_of(piece));
    const PortBranches branches = in_parallel(std::move(pieces));
    return {branches, runs_as_directed(branches)};
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const { throw InputError(surface_.origin(), problem); }

  [[noreturn]] void refuse_loose_piece(int piece, const Contacts& contacts) const {
    const Bounds& bounds = surface_.sheet().bounds_of_piece(piece);
    refuse(fmt::format(
        "a lumped port or part joins two conductors, but {} at {} m touches {}. Check that the metal at "
        "its ends has a [[boundary]] and is meshed together with it, and that no metal runs along "
        "its side.",
        surface_.sheet().piece_count() > 1 ? "its piece" : "this one",
        format_point(0.5 * (bounds.min + bounds.max)), contacts.empty() ? "none" : "only one"));
  }

  void check_along_surface(const Point& direction) const {
    double along = 0;
    for (const mesh::Triangle& triangle : surface_.sheet().triangles()) {
      along += triangle.area() * (1 - std::pow(dot(direction, triangle.normal()), 2));
    }
    if (along < suitable_share * surface_.sheet().area()) {
      refuse(R"(the port's "direction" points through this surface. It must lie along it.)");
    }
  }

  void check_for_point_contacts(const std::set<mesh::EdgeKey>& metal_edges) const {
    for (const mesh::EdgeKey& edge : surface_.sheet().rim()) {
      for (const Point& point : {edge.end(0), edge.end(1)}) {
        const auto ends_there = [&](const mesh::EdgeKey& each) {
          return each.end(0) == point || each.end(1) == point;
        };
        if (!metal_.has_vertex(point) || std::ranges::any_of(metal_edges, ends_there)) continue;
        refuse(
            fmt::format("this port touches the metal at {} m in a point alone, through which no current can "
                        "pass. Let them share an edge.",
                        format_point(point)));
      }
    }
  }

  /// Each end of a uniform current must be wholly connected (to metal, another port or a periodic boundary),
  /// or both must be free. A partly connected end would charge the free edge, like a series capacitor.
  void check_uniform_current(const Point& direction, std::set<mesh::EdgeKey> carried) const {
    for (const dg::Surface::Contact& contact : surface_.contacts()) {
      if (contact.boundary == nullptr || contact.is_periodic()) carried.insert(contact.edge);
    }
    std::array<double, 2> all{}, loose{};  // the inflow and the outflow; `loose` is on free edges
    for (const mesh::Triangle& triangle : surface_.sheet().triangles()) {
      for (int i = 0; i < 3; ++i) {
        if (!surface_.sheet().is_on_rim(triangle.edge(i))) continue;
        const double outflow =
            dot(direction, cross(triangle.corners[(i + 1) % 3] - triangle.corners[i], triangle.normal()));
        all[outflow > 0 ? 1 : 0] += std::abs(outflow);
        if (!carried.contains(triangle.edge(i))) loose[outflow > 0 ? 1 : 0] += std::abs(outflow);
      }
    }
    constexpr double rounding = 1e-4;
    for (const int end : {0, 1}) {
      if (std::min(loose[end], all[end] - loose[end]) <= rounding * all[end]) continue;
      refuse(fmt::format(
          R"(this port joins no two separate edges of metal, and {:.2g}% of a uniform current along its "direction" )"
          "would end on its bare rim. Let it touch metal at two ends, and nowhere between them.",
          100 * loose[end] / all[end]));
    }
    if ((loose[0] > all[0] / 2) == (loose[1] > all[1] / 2)) return;
    refuse(
        "one end of this port touches nothing, so it would be a capacitor in series. Check that the metal "
        "there has a [[boundary]], and shares an edge with the port.");
  }

  /// Which of a piece's contacts share a terminal with its first.
  std::vector<bool> sides_of(const Contacts& contacts) const {
    const int count = static_cast<int>(contacts.size());
    if (count == 2) return {true, false};
    std::vector<std::tuple<double, int, int>> ways;
    for (int a = 0; a < count; ++a) {
      for (int b = 0; b < a; ++b) ways.emplace_back(metal_.distance(contacts[a], contacts[b]), a, b);
    }
    std::sort(ways.begin(), ways.end());

    // Cluster the contacts by distance until two sets are left, which must be clearly further apart.
    DisjointSets joined(count);
    double longest = 0;
    std::vector<bool> sides(count);
    for (int sets = count; const auto& [length, a, b] : ways) {
      if (joined.first_of(a) == joined.first_of(b)) continue;
      if (sets-- == 2) {
        if (!(2 * longest < length)) break;
        for (int i = 0; i < count; ++i) sides[i] = joined.first_of(i) == 0;
        return sides;
      }
      joined.join(a, b);
      longest = length;
    }

    // Failing that, look for a strip between its grounds.
    for (int i = 0; i < count; ++i) sides[i] = lies_between(contacts[i], mesh::all_but(i, contacts));
    if (std::count(sides.begin(), sides.end(), true) != 1) {
      refuse(fmt::format(
          "a lumped port or part has two terminals, but this one touches {} at {} m, and no one of them "
          "lies between the others. Give each gap a surface of its own.",
          counted(count, "conductor", "conductors"), format_point(centre_of(contacts.front()))));
    }
    return sides;
  }

  /// The branches form a spanning tree of the contacts, so the external circuit decides each one's current.
  PortBranches branches_of(const Contacts& contacts) const {
    const std::vector<bool> is_positive = sides_of(contacts);
    const auto first_that_is = [&](bool side) {
      return static_cast<std::size_t>(std::ranges::find(is_positive, side) - is_positive.begin());
    };
    const std::size_t positive = first_that_is(true), negative = first_that_is(false);
    PortBranches branches;
    for (std::size_t i = 0; i < contacts.size(); ++i) {
      if (i == positive) continue;
      branches.push_back({contacts[is_positive[i] ? i : positive], contacts[is_positive[i] ? negative : i]});
    }
    return branches;
  }

  /// The shortest path through metal between two pieces' like terminals, or opposite ones if `is_crossed`.
  double distance_between(const PortBranches& a, const PortBranches& b, bool is_crossed) const {
    double shortest = Bounds::infinity;
    for (const PortBranch& own : a) {
      for (const PortBranch& other : b) {
        shortest =
            std::min({shortest, metal_.distance(own.positive, is_crossed ? other.negative : other.positive),
                      metal_.distance(own.negative, is_crossed ? other.positive : other.negative)});
      }
    }
    return shortest;
  }

  /// Connects the pieces in parallel, nearest first, pairing the terminals that metal joins.
  PortBranches in_parallel(std::vector<PortBranches> pieces) const {
    struct Way {
      double alike = Bounds::infinity, crossed = Bounds::infinity;
      double length() const { return std::min(alike, crossed); }
    };
    PortBranches all;
    std::vector<Way> ways(pieces.size());
    while (!pieces.empty()) {
      const auto way = std::ranges::min_element(ways, {}, &Way::length);
      PortBranches piece = std::move(pieces[way - ways.begin()]);
      const bool is_apart = !all.empty() && way->length() == Bounds::infinity;
      if (is_apart ? !runs_like(piece, all) : way->crossed < way->alike) reverse(piece);
      pieces.erase(pieces.begin() + (way - ways.begin()));
      ways.erase(way);
      for (std::size_t i = 0; i < pieces.size(); ++i) {
        ways[i] = {std::min(ways[i].alike, distance_between(piece, pieces[i], false)),
                   std::min(ways[i].crossed, distance_between(piece, pieces[i], true))};
      }
      all.insert(all.end(), piece.begin(), piece.end());
    }
    return all;
  }

  bool runs_like(const PortBranches& piece, const PortBranches& others) const {
    const std::optional<bool> own = runs_as_directed(piece), theirs = runs_as_directed(others);
    if (!own || !theirs) {
      refuse(fmt::format(
          "the piece of this port at {} m shares no conductor with the others, so it is not known which of "
          R"(its terminals is positive. Give the "direction" of E in all of them, or a port to each.)",
          format_point(centre_of(piece.front().positive))));
    }
    return own == theirs;
  }

  /// The mean of a branch's current, normalised so that a uniform current gives a unit vector.
  Point mean_flow(const PortBranch& branch) const {
    const SurfaceFlow flow(faces_, 0, branch.positive, branch.negative, surface_.magnetic_edges());
    const mesh::Sheet& sheet = surface_.sheet();
    Point sum{};
    double area = 0, square = 0;
    for (int face = 0; face < std::ssize(faces_); ++face) {
      if (sheet.piece_of(faces_[face].edge(0)) != sheet.piece_of(branch.positive.front())) continue;
      const Point density = flow.density(face, {1, 0, 0});
      const double own = sheet.triangles()[face].area();
      sum = sum + own * density;
      square += own * dot(density, density);
      area += own;
    }
    return 1 / std::sqrt(area * square) * sum;
  }

  /// Empty if the case gives no direction, or if E has no mean direction, as in a coaxial or coplanar line.
  std::optional<bool> runs_as_directed(const PortBranches& branches) const {
    if (!settings_.direction) return std::nullopt;
    std::set<bool> answers;
    std::optional<Point> across;
    for (const PortBranch& branch : branches) {
      const Point mean = mean_flow(branch);
      const double along = dot(mean, *settings_.direction);
      if (constexpr double faint = 0.05; norm(mean) < faint) continue;
      if (constexpr double glancing = 0.1; std::abs(along) < glancing * norm(mean)) {
        across = 1 / norm(mean) * mean;
      } else {
        answers.insert(along > 0);
      }
    }
    if (answers.empty() && across && settings_.is_lumped()) {
      refuse(fmt::format(
          R"(the current between this port's conductors flows along {}, across its "direction". Turn that, or leave it out.)",
          format_point(*across)));
    }
    return answers.size() == 1 ? std::optional(*answers.begin()) : std::nullopt;
  }

  const PortSettings& settings_;
  const dg::Surface& surface_;
  const mesh::Conductors& metal_;
  std::vector<dg::FaceShape> faces_;
};

/// The surfaces of media that conduct far better than any in which these ports lie, on the root rank.
std::vector<mesh::Triangle> conducting_skins(const std::vector<const dg::Surface*>& ports,
                                             const dg::Discretisation& space, double hertz) {
  const auto admittivity = [&](mesh::GroupSet regions) {
    const dg::Material& material = space.media.material(regions);
    return std::abs(material.permittivity.mean() + material.susceptibility(hertz));
  };
  double around = 0;
  for (const dg::Surface* const port : ports) {
    for (const dg::SurfaceFace& own : port->own_faces()) {
      around = std::max(around, admittivity(space.part[own.face.element].regions));
    }
  }
  constexpr double far_better = 10;
  const double least = far_better * space.ranks.max(around);
  const auto conducts = [&](mesh::GroupSet regions) {
    return space.media.material(regions).carries_currents() && admittivity(regions) > least;
  };
  const auto is_skin = [&](const mesh::PartElement& element, const mesh::FaceNeighbour& neighbour) {
    return conducts(element.regions) &&
           (neighbour.kind == mesh::FaceNeighbour::Kind::nothing || !conducts(neighbour.regions));
  };
  return gathered_at_root(space.ranks, space.triangles_where(is_skin));
}

/// The triangles of conducting walls, on the root rank. A sheet appears once for each side.
std::vector<mesh::Triangle> metal_walls(const dg::Discretisation& space) {
  const auto is_metal = [&](const mesh::PartElement& /*element*/, const mesh::FaceNeighbour& neighbour) {
    return space.media.wall_is(&dg::Boundary::is_conductor, neighbour);
  };
  return gathered_at_root(space.ranks, space.triangles_where(is_metal));
}

std::set<mesh::EdgeKey> metal_edges_with(const std::vector<mesh::Triangle>& skins,
                                         const dg::Surface& surface) {
  std::set<mesh::EdgeKey> edges = surface.metal_edges();
  for (const mesh::Triangle& triangle : skins) {
    for (int i = 0; i < 3; ++i) {
      if (surface.sheet().has_edge(triangle.edge(i))) edges.insert(triangle.edge(i));
    }
  }
  return edges;
}

}  // namespace

std::vector<PortBranches> find_port_branches(const std::vector<PortSettings>& ports,
                                             const std::vector<dg::Surface>& surfaces,
                                             const dg::Discretisation& space, double hertz) {
  bool needs_metal = false;
  std::vector<const dg::Surface*> loose;  // lumped ports that do not find both terminals on walls
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const std::vector<Contacts> pieces = contacts_by_piece(surfaces[i].sheet(), surfaces[i].metal_edges());
    const bool is_loose = std::ranges::any_of(pieces, lacks_a_terminal);
    if (ports[i].is_lumped() && is_loose) loose.push_back(&surfaces[i]);
    needs_metal = needs_metal || ports[i].is_lumped() || !is_loose;
  }
  if (!needs_metal) return std::vector<PortBranches>(ports.size());

  std::vector<mesh::Triangle> triangles = metal_walls(space);
  const std::vector<mesh::Triangle> skins =
      loose.empty() ? std::vector<mesh::Triangle>{} : conducting_skins(loose, space, hertz);
  triangles.insert(triangles.end(), skins.begin(), skins.end());
  std::string message;
  space.ranks.on_root([&] {
    const mesh::Conductors metal(triangles);
    std::vector<UnsignedPort> found;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const BranchFinder finder(ports[i], surfaces[i], metal);
      const bool is_loose = std::find(loose.begin(), loose.end(), &surfaces[i]) != loose.end();
      const std::set<mesh::EdgeKey> edges =
          is_loose ? metal_edges_with(skins, surfaces[i]) : surfaces[i].metal_edges();
      found.push_back(ports[i].is_lumped() ? finder.lumped(edges) : finder.waveguide());
    }
    message = parallel::to_message(settle_polarities(std::move(found), metal));
  });
  space.ranks.broadcast(message);
  return parallel::from_message<std::vector<PortBranches>>(message);
}

}  // namespace curlew::em
