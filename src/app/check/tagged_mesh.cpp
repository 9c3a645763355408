#include "app/check/tagged_mesh.hpp"

#include "io/files/files.hpp"
#include "io/files/plain_file.hpp"
#include "io/vtk/cell_files.hpp"

namespace curlew::app {
namespace {

constexpr const char* radius_name = "inradius_m";

void check_place(const std::filesystem::path& path) {
  const Origin origin{"--mesh " + path.string()};
  if (path.extension() != ".vtu") throw InputError(origin, "the file's name must end in .vtu.");
  constexpr std::size_t head_size = 4096;
  if (std::filesystem::exists(path) &&
      io::PlainFile(path, origin).read(0, head_size).find(radius_name) == std::string::npos) {
    throw InputError(origin, "this file exists, and `curlew check` has not written it. Choose another name.");
  }
}

/// Of several groups, the first.
double number_of(const mesh::Groups& groups, mesh::GroupSet set) {
  return groups.members(set).empty() ? 0 : groups.members(set).front();
}

}  // namespace

void write_tagged_mesh(const mesh::Mesh& mesh, const std::filesystem::path& path) {
  check_place(path);
  std::vector<std::array<std::int32_t, 4>> tetrahedra;
  std::vector<std::array<std::int32_t, 3>> triangles;
  io::CellArray regions{"region"}, surfaces{"surface", std::vector<double>(mesh.size())}, radii{radius_name};
  for (int index = 0; index < mesh.size(); ++index) {
    const mesh::Tetrahedron& element = mesh.tetrahedra[index];
    tetrahedra.push_back(element.vertices);
    regions.values.push_back(number_of(mesh.outline.regions, element.regions));
    radii.values.push_back(inradius_of(mesh.corners(element)));
    for (int face = 0; face < faces_per_element; ++face) {
      const mesh::GlobalFace beyond = element.neighbours[face];
      if (element.surfaces[face] == mesh::GroupSet{0} ||
          (beyond.exists() && beyond.element().value() < index)) {
        continue;
      }
      const auto corner = [&](int i) { return element.vertices[corner_of_face(face, i)]; };
      triangles.push_back({corner(0), corner(1), corner(2)});
      surfaces.values.push_back(number_of(mesh.outline.surfaces, element.surfaces[face]));
    }
  }
  regions.values.resize(surfaces.values.size());
  radii.values.resize(surfaces.values.size(), NAN);
  io::write_mesh_cells(mesh.vertices, tetrahedra, {regions, surfaces, radii}, io::draft_of(path), triangles);
  std::filesystem::rename(io::draft_of(path), path);
}

}  // namespace curlew::app
