#include "mesh/model/physical_groups.hpp"

namespace curlew::mesh::model {
namespace {

std::array<int, 3> sorted_corners(int a, int b, int c) {
  std::array corners{a, b, c};
  std::ranges::sort(corners);
  return corners;
}

/// Those of the end points of each surface's curves, which do not depend on the mesh.
std::map<int, Bounds> bounds_of_vertices(const EntityMesh& mesh) {
  std::map<std::pair<int, int>, int> uses;
  std::map<int, int> first_nodes;
  for (const EntityMesh::Cell& line : mesh.lines) {
    first_nodes.try_emplace(line.entity, line.nodes[0]);
    for (const int node : {line.nodes[0], line.nodes[1]}) ++uses[{line.entity, node}];
  }
  std::set<int> vertices;
  for (const auto& [curve, node] : first_nodes) vertices.insert(node);
  for (const auto& [place, count] : uses) {
    if (count == 1) vertices.insert(place.second);
  }
  std::map<int, Bounds> bounds;
  for (const EntityMesh::Cell& triangle : mesh.triangles) {
    for (const int node : triangle.nodes) {
      if (vertices.contains(node)) bounds[triangle.entity].include(mesh.nodes[node]);
    }
  }
  return bounds;
}

}  // namespace

PhysicalGroups::PhysicalGroups(const Assembly& assembly, const ModelSettings& model, const Purpose& purpose)
    : assembly_(assembly), model_(model), purpose_(purpose), field_(assembly.survey) {
  cut_out();
  find_faces();
  name_regions();
  name_surfaces();
  refuse_idle_parts();
}

void PhysicalGroups::add(const std::string& name, int entity, std::vector<Group>& groups) {
  const auto found =
      std::ranges::find(groups, lower_case(name), [](const Group& each) { return lower_case(each.name); });
  (found != groups.end() ? *found : groups.emplace_back(Group{name})).entities.insert(entity);
}

std::vector<std::string> PhysicalGroups::names_of(int volume) const {
  const auto owner = owners_.of_volumes.find(volume);
  if (owner == owners_.of_volumes.end()) return {};
  const Piece& piece = assembly_.pieces[owner->second.piece];
  std::vector names{piece.part.name};
  const std::vector<std::string>& bodies = piece.survey.solid_names;
  if (const int body = owner->second.body; body < std::ssize(bodies) && !bodies[body].empty()) {
    names.push_back(bodies[body]);
  }
  return names;
}

void PhysicalGroups::cut_out() {
  const Surroundings& space = assembly_.surroundings;
  std::set<int> walled;
  for (const auto& [volume, point] : owners_.within_volumes) {
    const std::vector<std::string> names = names_of(volume);
    if ((space.whole && !space.whole->contains(point)) || (names.empty() && !model_.is_open())) continue;
    const auto is_wall = [&](const std::string& name) {
      return purpose_.walls.has(name) && !purpose_.regions.has(name);
    };
    (std::ranges::any_of(names, is_wall) ? walled : kept_).insert(volume);
  }
  if (kept_.empty()) keep_as_cavities(walled);
  for (const int volume : walled) {
    if (!kept_.contains(volume)) metal_.insert(names_of(volume).back());
  }
  if (kept_.empty()) throw InputError(model_.origin, R"(no solid lies within the "sides".)");
  std::erase_if(field_.tetrahedra,
                [&](const EntityMesh::Cell& cell) { return !kept_.contains(cell.entity); });
  for (const Point& source : purpose_.sources) refuse_source_in_metal(source, walled);
}

// With nothing else for the field to fill, the boundaries can have meant only walls, save for a part within
// another.
void PhysicalGroups::keep_as_cavities(const std::set<int>& walled) {
  for (const int volume : walled) {
    const auto own = assembly_.pieces.begin() + owners_.of_volumes.at(volume).piece;
    const auto holds_it = [&](const Piece& earlier) {
      const Bounds room = earlier.survey.bounds.widened(1e-6 * earlier.survey.bounds.longest_side());
      return room.contains(own->survey.bounds.min) && room.contains(own->survey.bounds.max);
    };
    if (std::none_of(assembly_.pieces.begin(), own, holds_it)) kept_.insert(volume);
  }
}

void PhysicalGroups::refuse_source_in_metal(const Point& source, const std::set<int>& walled) const {
  const auto outside = [&](const EntityMesh::Cell& cell) {
    return overshoot(weights_in(field_.corners(cell), source));
  };
  const auto holder = std::ranges::min_element(assembly_.survey.tetrahedra, {}, outside);
  // The survey's chords cut into a curved wall.
  constexpr double slack = 0.3;
  if (!walled.contains(holder->entity) || outside(std::ranges::min(field_.tetrahedra, {}, outside)) < slack) {
    return;
  }
  const Part& part = assembly_.pieces[owners_.of_volumes.at(holder->entity).piece].part;
  throw InputError(part.origin, fmt::format("\"{}\" is metal, since a [[boundary]] names it, but it holds "
                                            "the source at {} m. If it is a cavity "
                                            "with those walls, name it in a [[material]] too.",
                                            excerpt(part.name), format_point(source)));
}

void PhysicalGroups::find_faces() {
  std::map<std::array<int, 3>, int> samples;
  for (const EntityMesh::Cell& cell : field_.triangles) {
    if (all_beside_.try_emplace(cell.entity).second) {
      samples[sorted_corners(cell.nodes[0], cell.nodes[1], cell.nodes[2])] = cell.entity;
    }
  }
  for (const EntityMesh::Cell& cell : assembly_.survey.tetrahedra) {
    for (int face = 0; face < faces_per_element; ++face) {
      const auto corner = [&](int i) { return cell.nodes[corner_of_face(face, i)]; };
      const auto sample = samples.find(sorted_corners(corner(0), corner(1), corner(2)));
      if (sample == samples.end()) continue;
      all_beside_[sample->second].push_back(cell.entity);
      if (kept_.contains(cell.entity)) beside_[sample->second].push_back(cell.entity);
    }
  }
  std::erase_if(field_.triangles,
                [&](const EntityMesh::Cell& cell) { return !beside_.contains(cell.entity); });
}

void PhysicalGroups::name_regions() {
  const std::optional<Bounds>& air = assembly_.surroundings.air;
  for (const int volume : kept_) {
    const std::vector<std::string> names = names_of(volume);
    const bool is_background = air && (names.empty() || !purpose_.has_materials);
    if (air && !air->contains(owners_.within_volumes.at(volume))) {
      add(is_background ? pml_name : name_in_pml(names.front()), volume, regions_);
      continue;
    }
    for (const std::string& name : names) add(name, volume, regions_);
    if (is_background) add(background_name, volume, regions_);
  }
}

void PhysicalGroups::name_surfaces() {
  const std::optional<Bounds>& huygens = assembly_.surroundings.huygens;
  for (const auto& [surface, volumes] : beside_) {
    const auto is_within = [&](int volume) { return huygens->contains(owners_.within_volumes.at(volume)); };
    if (owners_.sheets.contains(surface)) {
      add(assembly_.pieces[owners_.sheets.at(surface)].part.name, surface, surfaces_);
    } else if (owners_.named_faces.contains(surface)) {
      add(model_.faces[owners_.named_faces.at(surface)].name, surface, surfaces_);
    } else if (huygens && is_within(volumes.front()) != is_within(volumes.back())) {
      add(huygens_name, surface, surfaces_);
    }
  }
  name_sides();
  name_skins();
  for (const Group& group : surfaces_) {
    if (purpose_.walls.has(group.name)) walls_.insert(group.entities.begin(), group.entities.end());
  }
}

// A face that the case uses by a name of its own is no part of a side, nor of a skin.
void PhysicalGroups::name_sides() {
  std::map<int, Bounds> bounds;
  for (const EntityMesh::Cell& cell : field_.triangles) {
    for (const int node : cell.nodes) bounds[cell.entity].include(field_.nodes[node]);
  }
  for (const Group& group : surfaces_) {
    if (purpose_.surfaces.has(group.name)) {
      std::erase_if(bounds, [&](const auto& each) { return group.entities.contains(each.first); });
    }
  }
  const Bounds all = field_.bounds_of(field_.triangles);
  const std::optional<Bounds>& air = assembly_.surroundings.air;
  for (int side = 0; side < side_count; ++side) {
    for (const auto& [surface, own] : bounds) {
      // A port ends where the PML begins.
      const bool is_in_pml = air && !air->contains(owners_.within_volumes.at(beside_.at(surface).front()));
      if (is_in_pml && purpose_.ports.has(side_names[side])) continue;
      const double farthest = position_of(side ^ 1, own);
      if (std::abs(farthest - position_of(side, all)) < 1e-6 * all.longest_side()) {
        add(side_names[side], surface, surfaces_);
      }
    }
  }
}

void PhysicalGroups::name_skins() {
  std::set<int> taken;
  for (const Group& group : surfaces_) {
    if (purpose_.surfaces.has(group.name)) taken.insert(group.entities.begin(), group.entities.end());
  }
  for (const auto& [surface, kept] : beside_) {
    if (taken.contains(surface)) continue;
    // Metal that is cut out gives its name before the cavity beside it does.
    std::vector<int> volumes = all_beside_.at(surface);
    std::ranges::stable_partition(volumes, [&](int volume) { return !kept_.contains(volume); });
    std::vector<std::string> names;
    for (const int volume : volumes) {
      const std::optional<Bounds>& whole = assembly_.surroundings.whole;
      if (!whole || whole->contains(owners_.within_volumes.at(volume))) {
        std::ranges::copy(names_of(volume), std::back_inserter(names));
      }
    }
    const auto skin = std::ranges::find_if(names, [&](const std::string& name) {
      const auto has_it = [&](int volume) { return std::ranges::count(names_of(volume), name) > 0; };
      const bool is_within_it = kept.size() == 2 && std::ranges::all_of(kept, has_it);
      // A cavity's walls do not wrap what it holds, nor close its openings into other solids.
      const bool is_between_solids =
          kept.size() == 2 && !names_of(kept[0]).empty() && !names_of(kept[1]).empty();
      return purpose_.surfaces.has(name) && !is_within_it && !(is_between_solids && purpose_.walls.has(name));
    });
    if (skin != names.end()) add(*skin, surface, surfaces_);
  }
}

void PhysicalGroups::refuse_idle_parts() const {
  NameSet placed;
  for (const std::vector<Group>* groups : {&regions_, &surfaces_}) {
    for (const Group& group : *groups) placed.add(group.name);
  }
  const auto check = [&](const std::string& name, const Origin& origin, const Point& place) {
    if (placed.has(name) || !(purpose_.surfaces.has(name) || purpose_.regions.has(name))) return;
    throw InputError(
        origin,
        fmt::format("no field reaches \"{}\", around {} m: it lies in metal, outside the model, or under a "
                    "part that comes later. Check its place, and the order of the parts.",
                    excerpt(name), format_point(place)));
  };
  for (const Piece& piece : assembly_.pieces) {
    check(piece.part.name, piece.part.origin, 0.5 * (piece.survey.bounds.min + piece.survey.bounds.max));
  }
  for (const NamedFace& face : model_.faces) check(face.name, face.origin, face.at);
}

std::optional<double> PhysicalGroups::wavelength_in(int volume) const {
  for (const std::string& name : names_of(volume)) {
    if (const auto found = purpose_.wavelengths.find(lower_case(name)); found != purpose_.wavelengths.end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

GroupNames PhysicalGroups::names() const {
  GroupNames all;
  std::ranges::transform(regions_, std::back_inserter(all.regions), &Group::name);
  std::ranges::transform(surfaces_, std::back_inserter(all.surfaces), &Group::name);
  return all;
}

void PhysicalGroups::tie(const std::array<GroupName, 2>& pair, GeoScript& script) const {
  std::map<int, Bounds> bounds = bounds_of_vertices(field_);
  std::array<std::set<int>, 2> sides;
  std::array<Bounds, 2> wholes;
  for (const int i : {0, 1}) {
    const std::string name = lower_case(std::get<std::string>(pair[i].number_or_name));
    const auto group =
        std::ranges::find(surfaces_, name, [](const Group& each) { return lower_case(each.name); });
    if (group == surfaces_.end()) return;  // the mesh's own message lists the names that there are
    sides[i] = group->entities;
    for (const int surface : sides[i]) wholes[i].include(bounds[surface].min);
  }
  const Point shift = wholes[1].min - wholes[0].min;
  for (const int surface : sides[1]) {
    const Bounds& own = bounds[surface];
    const auto partner = std::ranges::find_if(sides[0], [&](int other) {
      return norm(bounds[other].min + shift - own.min) + norm(bounds[other].max + shift - own.max) <
             1e-6 * norm(shift);
    });
    if (partner == sides[0].end()) {
      throw InputError(
          pair[1].origin,
          fmt::format("the face around {} m has no copy on the other surface. A part that crosses "
                      "one side of the cell must cross the other alike.",
                      format_point(0.5 * (own.min + own.max))));
    }
    script.line("Periodic Surface {{{}}} = {{{}}} Translate {{{}}};", surface, *partner, script.point(shift));
    sides[0].erase(partner);
  }
}

void PhysicalGroups::write(GeoScript& script) const {
  script.line("\n// The tags below are those that this script's shapes give.");
  std::vector<int> volumes, loose;
  for (const auto& [volume, point] : owners_.within_volumes) {
    if (!kept_.contains(volume)) volumes.push_back(volume);
  }
  for (const auto& [surface, beside] : all_beside_) {
    if (beside.empty()) loose.push_back(surface);
  }
  if (!volumes.empty()) script.line("Recursive Delete {{ Volume{}; }}", geo_list(volumes));
  if (!loose.empty()) script.line("Recursive Delete {{ Surface{}; }}", geo_list(loose));
  for (const auto& [kind, groups] : {std::pair{"Volume", &regions_}, {"Surface", &surfaces_}}) {
    for (int number = 1; const Group& group : *groups) {
      script.line("Physical {}({}, {}) = {};", kind, geo_label(group.name), number++,
                  geo_list(std::vector(group.entities.begin(), group.entities.end())));
    }
  }
  for (const std::array<GroupName, 2>& pair : purpose_.periodic_pairs) tie(pair, script);
}

}  // namespace curlew::mesh::model
