#include "mesh/load_mesh.hpp"

#include "core/files.hpp"
#include "core/plain_text.hpp"
#include "core/text.hpp"
#include "mesh/box.hpp"
#include "mesh/gambit_reader.hpp"
#include "mesh/gmsh_program.hpp"
#include "mesh/gmsh_reader.hpp"
#include "mesh/vtu_reader.hpp"

namespace curlew {
namespace {

enum class Format { gmsh, gambit, vtu, unknown };

Format format_of(std::string_view content) {
  const auto starts_like = [head = content.substr(0, 1 << 16)](std::string_view mark) {
    return head.find(mark) != std::string_view::npos;
  };
  if (starts_like("$MeshFormat")) return Format::gmsh;
  if (starts_like("CONTROL INFO") || starts_like("GAMBIT NEUTRAL")) return Format::gambit;
  return starts_like("<VTKFile") ? Format::vtu : Format::unknown;
}

}  // namespace

bool looks_like_a_mesh(std::string_view content) { return format_of(content) != Format::unknown; }

Mesh load_mesh(const MeshSettings& settings, Log& log) {
  if (const auto* file = std::get_if<MeshFile>(&settings.source)) {
    // A model is a script, with no signature to tell it by.
    const bool is_model = lower_case(file->path.extension().string()) == ".geo";
    if (!is_model) return parse_mesh(read_file(file->path, settings.origin), *file, log);
    return parse_mesh(read_file(mesh_with_gmsh(file->path, settings.origin, log), settings.origin),
                      {"the mesh of " + file->path.string(), file->length_unit}, log);
  }
  MeshBuilder builder("the box", 1);
  add_box(std::get<Box>(settings.source), builder);
  Mesh box = std::move(builder).finish(log);
  box.left_handed_count = 0;  // there is no file in which they could be
  return box;
}

Mesh parse_mesh(std::string content, const MeshFile& file, Log& log) {
  const std::string name = file.path.string();
  content = plain_text(std::move(content), name, TextKind::table);

  const Format format = format_of(content);

  Scanner scanner(content, name);
  MeshBuilder builder(name, file.length_unit);
  if (format == Format::gmsh) {
    read_gmsh(scanner, builder, log);
  } else if (format == Format::gambit) {
    read_gambit(scanner, builder, log);
  } else if (format == Format::vtu) {
    read_vtu(content, builder, log);
  } else {
    throw InputError(
        Origin{name},
        std::string(content.empty() ? "the file is empty" : "the format is unknown") +
            ". curlew reads Gmsh MSH 2.2 and 4.1, Gambit neutral and VTK .vtu meshes. A model's name must "
            "end in .geo. `check` also takes field maps, files of tracks, and cases that end in .toml.");
  }
  std::string().swap(content);  // connecting the elements needs the room
  return std::move(builder).finish(log);
}

}  // namespace curlew
