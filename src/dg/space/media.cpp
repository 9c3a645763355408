#include "dg/space/media.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "mesh/partition/partition.hpp"
#include "mesh/topology/named_sets.hpp"
#include "mesh/topology/periodic.hpp"
#include "mesh/topology/pipe_extension.hpp"
#include "mesh/topology/unjoined_faces.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::dg {
namespace {

bool is_of_pipes(const mesh::Groups& regions, int set) {
  const auto pipes = std::ranges::find(regions.all(), mesh::pipe_region, &mesh::Group::name);
  return pipes != regions.all().end() && regions.members(mesh::GroupSet{set}) == std::vector{pipes->number};
}

std::vector<int> assign_materials(const mesh::MeshOutline& mesh,
                                  const std::vector<MaterialSettings>& materials) {
  std::vector<int> assigned(mesh.regions.set_count());
  if (materials.empty()) return assigned;

  std::vector<const MaterialSettings*> sources(assigned.size());
  for (const MaterialSettings& settings : materials) {
    for (const GroupName& name : settings.regions) {
      for (const mesh::GroupSet set : mesh.regions.sets_with(mesh.regions.find(name, "region"))) {
        const MaterialSettings*& source = sources[set.value()];
        if (source != nullptr && source != &settings && mesh.elements_in_set[set.value()] > 0) {
          throw InputError(name.origin,
                           fmt::format("the elements of region {} already have a material, from {}. "
                                       "Give each element one.",
                                       mesh.regions.describe(set), source->origin.text));
        }
        source = &settings;
        assigned[set.value()] = static_cast<int>(&settings - materials.data());
      }
    }
  }

  std::vector<std::string> left_out;
  for (int set = 0; set < mesh.regions.set_count(); ++set) {
    if (sources[set] == nullptr && mesh.elements_in_set[set] > 0 && !is_of_pipes(mesh.regions, set)) {
      left_out.push_back(mesh.regions.describe(mesh::GroupSet{set}));
    }
  }
  if (!left_out.empty()) {
    throw InputError(
        materials.front().origin,
        fmt::format("no material is given for region {}. Once any [[material]] is there, every region "
                    "needs one; for vacuum, add one that has only \"regions\".",
                    listed(left_out, "or")));
  }
  return assigned;
}

void check_surface(const GroupName& name, const Boundary& boundary, const mesh::FaceCounts& faces) {
  if (faces.stray > 0 && !(boundary.is_conductor && boundary.is_perfect())) {
    throw InputError(name.origin,
                     fmt::format("{} of this surface's triangles are no face of any tetrahedron, so the "
                                 "boundary would have holes. Mesh the surface and the volume together.",
                                 faces.stray));
  }
  if (faces.outer + faces.interior == 0) {
    throw InputError(name.origin, "this surface has no face of any tetrahedron. Check its physical group.");
  }
  if (faces.interior > 0 && boundary.is_open) {
    throw InputError(name.origin,
                     fmt::format("only outer faces can be absorbing, but this surface has {} inside the "
                                 "mesh. Give its outer part a group of its own.",
                                 faces.interior));
  }
}

std::vector<std::optional<Boundary>> assign_boundaries(const mesh::MeshOutline& mesh,
                                                       const std::vector<BoundarySettings>& boundaries) {
  std::vector<std::optional<Boundary>> assigned(mesh.surfaces.set_count());
  std::vector<const Origin*> sources(assigned.size());
  for (const BoundarySettings& settings : boundaries) {
    for (const GroupName& name : settings.surfaces) {
      mesh::FaceCounts total;
      for (const mesh::GroupSet set : mesh.surfaces.sets_with(mesh.surfaces.find(name, "surface"))) {
        const mesh::FaceCounts& faces = mesh.faces_in_set[set.value()];
        total += faces;
        std::optional<Boundary>& boundary = assigned[set.value()];
        if (boundary && boundary != settings.boundary && faces.outer + faces.interior > 0) {
          throw InputError(
              name.origin,
              fmt::format("the faces of surface {} are already {}, from {}. Give each "
                          "face one boundary.",
                          mesh.surfaces.describe(set), boundary->type, sources[set.value()]->text));
        }
        boundary = settings.boundary;
        if (&name != settings.surfaces.data()) boundary->phase *= -1;
        sources[set.value()] = &settings.origin;
      }
      check_surface(name, settings.boundary, total);
    }
  }
  return assigned;
}

std::vector<bool> assign_ports(const mesh::MeshOutline& mesh, const std::vector<PortSurfaces>& ports,
                               const std::vector<std::optional<Boundary>>& boundaries) {
  std::vector<bool> is_port(mesh.surfaces.set_count());
  for (const PortSurfaces& port : ports) {
    std::vector<int> numbers;
    for (const GroupName& name : port) {
      const std::vector<int> own = mesh.surfaces.find(name, "surface");
      numbers.insert(numbers.end(), own.begin(), own.end());
    }
    for (const mesh::GroupSet set : mesh.surfaces.sets_with(numbers)) {
      const mesh::FaceCounts& faces = mesh.faces_in_set[set.value()];
      if (faces.outer + faces.interior > 0 && (is_port[set.value()] || boundaries[set.value()])) {
        throw InputError(
            port.front().origin,
            fmt::format("the faces of surface {} already have {}. Give each face one boundary or port.",
                        mesh.surfaces.describe(set), is_port[set.value()] ? "a port" : "a [[boundary]]"));
      }
      is_port[set.value()] = true;
    }
  }
  return is_port;
}

/// Unjoined faces would silently act as PEC walls.
void refuse_unnamed_joints(const Media& media, const mesh::Mesh& mesh) {
  std::vector<mesh::UnjoinedFace> unnamed = mesh.unjoined_faces;
  std::erase_if(unnamed, [&](const mesh::UnjoinedFace& each) {
    const mesh::GroupSet surfaces = mesh[each.face.element()].surfaces[each.face.face()];
    const std::optional<Boundary>& named = media.boundary(surfaces);
    return (named && !named->is_penetrable) || media.is_port(surfaces);
  });
  if (unnamed.empty()) return;
  throw InputError(
      Origin{mesh.outline.source},
      fmt::format("volumes touch but are not joined, so no wave could cross between them. {} If a "
                  "solid wall is meant, name the faces on both sides in a [[boundary]].",
                  describe_unjoined(unnamed, mesh)));
}

/// The PML stretches its medium but not a sheet's conductance, so waves would reflect there.
void refuse_sheet_at_pml(const GroupName& surface, const Media& media, const mesh::Mesh& mesh) {
  const auto is_in_pml = [&](mesh::GlobalFace side) {
    return side.exists() && !media.material(mesh[side.element()].regions).is_physical();
  };
  for_each_face_on({surface}, mesh, [&](mesh::GlobalFace face, mesh::GlobalFace neighbour) {
    if (!is_in_pml(face) && !is_in_pml(neighbour)) return;
    throw InputError(surface.origin,
                     "this sheet has faces in or on the PML. End it before the PML, or let it end "
                     "on periodic, pec or pmc walls.");
  });
}

void constrain_pml_interface(const Media& media, mesh::Mesh& mesh) {
  const auto is_pml = [&](mesh::GlobalElement element) {
    return media.material(mesh[element].regions).is_pml;
  };
  for (int index = 0; index < mesh.size(); ++index) {
    const mesh::GlobalElement element{index};
    if (!is_pml(element)) continue;
    for (const mesh::GlobalFace neighbour : mesh[element].neighbours) {
      if (neighbour.exists() && !is_pml(neighbour.element())) {
        mesh.partition_constraints.push_back({element, neighbour.element()});
      }
    }
  }
}

}  // namespace

Media::Media(const mesh::MeshOutline& mesh, const std::vector<MaterialSettings>& materials,
             const std::vector<BoundarySettings>& boundaries, Log& log,
             const std::vector<PortSurfaces>& ports)
    : materials_(materials.empty() ? std::vector<MaterialSettings>(1) : materials),
      material_numbers_(assign_materials(mesh, materials)),
      boundaries_(assign_boundaries(mesh, boundaries)),
      is_port_(assign_ports(mesh, ports, boundaries_)) {
  const auto pipe = std::ranges::find_if(
      boundaries, [](const BoundarySettings& each) { return each.boundary.is_beam_pipe; });
  for (int set = 0; pipe != boundaries.end() && set < mesh.regions.set_count(); ++set) {
    if (!is_of_pipes(mesh.regions, set)) continue;
    material_numbers_[set] = pipe_material_ = static_cast<int>(materials_.size());
    materials_.push_back({.material = {.is_pml = true}, .origin = pipe->origin});
  }
  std::int64_t unnamed = 0;
  for (std::size_t set = 0; set < boundaries_.size(); ++set) {
    if (!boundaries_[set] && !is_port_[set]) unnamed += mesh.faces_in_set[set].outer;
  }
  if (unnamed > 0) {
    log.info(fmt::format("walls: {} that no [[boundary]] names {} pec",
                         counted(unnamed, "outer face", "outer faces"), unnamed == 1 ? "is" : "are"));
  }
}

const Boundary& Media::default_boundary() {
  static const Boundary pec{.type = "pec", .flux_share = kernels::WallShare::pec, .is_conductor = true};
  return pec;
}

const Boundary* Media::wall(const mesh::FaceNeighbour& neighbour) const {
  const std::optional<Boundary>& named = boundary(neighbour.surfaces);
  if (named && !named->is_periodic()) return &*named;
  return neighbour.kind == mesh::FaceNeighbour::Kind::nothing ? &default_boundary() : nullptr;
}

bool Media::has_walls_that(const std::function<bool(const Boundary&)>& question) const {
  return std::ranges::any_of(boundaries_, [&](const auto& each) { return each && question(*each); });
}

bool Media::has_losses() const {
  const auto is_lossy = [](const MaterialSettings& each) { return each.material.stiffness().decay > 0; };
  return is_open() || has_walls_that(&Boundary::is_lossy) || std::ranges::any_of(materials_, is_lossy);
}

bool Media::is_open() const {
  const auto is_pml = [](const MaterialSettings& each) { return each.material.is_pml; };
  return std::ranges::any_of(materials_, is_pml) || has_walls_that(&Boundary::is_open) ||
         std::count(is_port_.begin(), is_port_.end(), true) > 0;
}

void extend_beam_pipes(mesh::Mesh& mesh, const std::vector<MaterialSettings>& materials,
                       const std::vector<BoundarySettings>& boundaries) {
  for (const BoundarySettings& settings : boundaries) {
    if (!settings.boundary.is_beam_pipe) continue;
    for (const GroupName& surface : settings.surfaces) {
      Log quiet;
      const Media media(mesh.outline, materials, boundaries, quiet);
      mesh::for_each_face_on({surface}, mesh, [&](mesh::GlobalFace face, mesh::GlobalFace /*beyond*/) {
        if (media.material(mesh[face.element()].regions) == Material{}) return;
        throw InputError(surface.origin,
                         "a beam pipe holds vacuum, and another medium reaches this end, or it is named "
                         "twice. End any medium before it.");
      });
      const auto goes_on = [&](mesh::GroupSet surfaces) {
        const std::optional<Boundary>& wall = media.boundary(surfaces);
        return wall && wall->is_perfect();
      };
      extend_pipe(surface, goes_on, mesh);
    }
  }
}

void prepare_mesh(mesh::Mesh& mesh, const std::vector<MaterialSettings>& materials,
                  const std::vector<BoundarySettings>& boundaries, Log& log,
                  const std::vector<PortSurfaces>& ports) {
  Log quiet;
  const Media media(mesh.outline, materials, boundaries, quiet, ports);
  refuse_unnamed_joints(media, mesh);
  for (int set = 0; set < mesh.outline.regions.set_count(); ++set) {
    const Material& material = media.material(mesh::GroupSet{set});
    if (!material.is_isotropic()) mesh.general_regions.emplace_back(set);
    if (material.is_pml || material.carries_currents()) mesh.regions_with_terms.emplace_back(set);
  }
  for (const BoundarySettings& settings : boundaries) {
    for (const GroupName& surface : settings.surfaces) {
      if (settings.boundary.is_penetrable) refuse_sheet_at_pml(surface, media, mesh);
      if (settings.boundary.joins_its_sides()) mesh::constrain_across(surface, mesh);
    }
    if (!settings.boundary.is_periodic()) continue;
    const Point shift = join_periodic(mesh, settings.surfaces.at(0), settings.surfaces.at(1));
    log.info(fmt::format("periodic: the mesh repeats every {} m", format_point(shift)));
  }
  constrain_pml_interface(media, mesh);
}

}  // namespace curlew::dg
