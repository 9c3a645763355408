#include "mesh/read/load_mesh.hpp"

#include "io/files/files.hpp"
#include "io/files/plain_file.hpp"
#include "io/files/plain_text.hpp"
#include "mesh/read/gmsh_program.hpp"
#include "mesh/read/gmsh_sources.hpp"
#include "mesh/read/readers.hpp"

namespace curlew::mesh {
namespace {

using Reader = void (*)(std::string_view content, MeshBuilder& builder, Log& log);

constexpr std::size_t head_size = 1 << 16;

/// Null if the format is unknown.
Reader reader_for(std::string_view head) {
  const auto starts_like = [&](std::string_view mark) { return head.find(mark) != std::string_view::npos; };
  if (starts_like("$MeshFormat")) return read_gmsh;
  if (starts_like("CONTROL INFO") || starts_like("GAMBIT NEUTRAL")) return read_gambit;
  if (starts_like("<VTKFile")) return read_vtu;
  return starts_like_netgen(head) ? read_netgen : nullptr;
}

}  // namespace

bool looks_like_a_mesh(const std::filesystem::path& file, const Origin& origin) {
  if (is_gmsh_model(file)) return true;
  const std::string head = io::PlainFile(file, origin).read(0, head_size);
  return reader_for(head) != nullptr || advice_on_foreign_format(file, head);
}

Mesh load_mesh(const MeshSettings& settings, Log& log) {
  if (const auto* supply = std::get_if<MeshSupplier>(&settings.source)) return (*supply)();
  if (const auto* file = std::get_if<MeshFile>(&settings.source)) {
    if (!is_gmsh_model(file->path)) return parse_mesh(io::read_file(file->path, settings.origin), *file, log);
    return parse_mesh(file->meshed
                          ? *file->meshed
                          : io::read_file(mesh_with_gmsh(*file, settings.origin, log), settings.origin),
                      {"the mesh of " + file->path.string(), file->length_unit}, log);
  }
  MeshBuilder builder("the box", 1);
  add_box(std::get<Box>(settings.source), builder);
  Mesh box = std::move(builder).finish(log);
  box.left_handed_count = 0;  // the count only matters for a file
  return box;
}

Mesh parse_mesh(std::string content, const MeshFile& file, Log& log) {
  const std::string name = file.path.string();
  content = io::plain_text(std::move(content), name, io::TextKind::table);

  const std::string_view head = std::string_view(content).substr(0, head_size);
  MeshBuilder builder(name, file.length_unit);
  if (const Reader read = reader_for(head)) {
    read(content, builder, log);
  } else if (const std::optional<std::string> advice = advice_on_foreign_format(file.path, head)) {
    builder.fail("{}", *advice);
  } else {
    builder.fail(
        "{}. curlew reads Gmsh MSH 2.2, 4.1 and 4.2, Gambit and Netgen neutral, and VTK .vtu meshes. A "
        "model's "
        "name must end in .geo. `check` also takes field maps, files of tracks, and cases that end in .toml.",
        content.empty() ? "the file is empty" : "the format is unknown");
  }
  std::string().swap(content);  // free the memory before the elements are connected
  return std::move(builder).finish(log);
}

}  // namespace curlew::mesh
