#include "mesh/read/foreign_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <vector>

#include "core/text.hpp"

namespace curlew::mesh {
namespace {

enum class Remedy { meshio, gmsh, model, model_of_a_skin, export_again };

struct ForeignFormat {
  std::string_view name;
  Remedy remedy;
  /// Signatures: the file has a line that starts with one of them, ignoring blanks and case.
  std::vector<std::string_view> marks;
  /// File extensions, which are tried if no signature matches.
  std::vector<std::string_view> endings;
};

const std::vector<ForeignFormat>& foreign_formats() {
  static const std::vector<ForeignFormat> formats{
      {"an LS-DYNA deck", Remedy::export_again, {"*keyword"}, {}},
      {"an Abaqus mesh", Remedy::meshio, {"*heading", "*node"}, {}},
      {"an I-DEAS universal mesh", Remedy::gmsh, {"-1\n2411\n", "-1\n164\n", "-1\n151\n"}, {".unv"}},
      {"a legacy VTK file", Remedy::meshio, {"# vtk datafile"}, {}},
      {"a Medit mesh", Remedy::meshio, {"meshversionformatted"}, {".meshb"}},
      {"a NASTRAN mesh", Remedy::meshio, {"begin bulk"}, {}},
      {"a NASTRAN mesh", Remedy::gmsh, {"ctetra"}, {".bdf", ".nas"}},
      {"a Netgen volume mesh", Remedy::meshio, {"mesh3d\n"}, {}},
      {"an SU2 mesh", Remedy::meshio, {"ndime="}, {}},
      {"an Ansys Fluent mesh", Remedy::meshio, {"(10 (0 ", "(10(0 "}, {}},
      {"an Ansys APDL mesh", Remedy::export_again, {"nblock,"}, {}},
      {"an XDMF mesh", Remedy::meshio, {"<xdmf"}, {".xdmf", ".xmf"}},
      {"a mesh of Gmsh's first format", Remedy::gmsh, {"$nod\n"}, {}},
      {"a TetGen mesh", Remedy::meshio, {}, {".node", ".ele"}},
      {"an Exodus mesh", Remedy::meshio, {"cdf\x01", "cdf\x02"}, {".exo", ".ex2"}},
      {"a MED mesh", Remedy::meshio, {}, {".med"}},
      {"a CGNS mesh", Remedy::meshio, {}, {".cgns"}},
      {"a COMSOL mesh", Remedy::export_again, {"% elements:", "% elements ("}, {".mphtxt", ".mphbin"}},
      {"an MFEM mesh", Remedy::export_again, {"mfem mesh"}, {}},
      {"a STEP model", Remedy::model, {"iso-10303-21"}, {}},
      {"an OpenCASCADE model", Remedy::model, {"cascade topology"}, {}},
      {"an IGES model", Remedy::model, {}, {".igs", ".iges"}},
      {"an STL surface", Remedy::model_of_a_skin, {"facet normal"}, {".stl"}}};
  return formats;
}

/// The text in lower case, with each line trimmed and enclosed in line feeds.
std::string plain_lines(std::string_view head) {
  std::string lines = "\n";
  std::istringstream stream(lower_case(head));
  for (std::string line; std::getline(stream, line);) lines += fmt::format("{}\n", trim(line));
  return lines;
}

std::string describe(Remedy remedy, std::filesystem::path file) {
  const std::string own = file.string();
  switch (remedy) {
    case Remedy::meshio:
      return fmt::format(
          "Convert it with `meshio convert {} {}` (pip install meshio). Its groups then go by number, as "
          "`curlew "
          "check` lists them.",
          own, file.replace_extension(".vtu").string());
    case Remedy::gmsh:
      return fmt::format("Convert it with `gmsh {} -save -o {}`.", own,
                         file.replace_extension(file.extension() == ".msh" ? ".new.msh" : ".msh").string());
    case Remedy::model:
      return fmt::format(R"(Write a .geo model with `Merge "{}";` and the physical groups, and give that.)",
                         own);
    case Remedy::model_of_a_skin:
      return fmt::format(
          R"(Write a .geo model with `Merge "{}"; Surface Loop(1) = Surface{{:}}; Volume(1) = {{1}};`, and give that.)",
          own);
    case Remedy::export_again: break;
  }
  return "Export it as Gmsh MSH, Gambit neutral or VTK .vtu; or as NASTRAN or Abaqus, which meshio converts.";
}

}  // namespace

std::optional<std::string> advice_on_foreign_format(const std::filesystem::path& file,
                                                    std::string_view head) {
  const std::string lines = plain_lines(head);
  const auto is_marked = [&](const ForeignFormat& format) {
    return std::any_of(format.marks.begin(), format.marks.end(), [&](std::string_view mark) {
      return lines.find(fmt::format("\n{}", mark)) != std::string::npos;
    });
  };
  const auto ends_so = [ending = lower_case(file.extension().string())](const ForeignFormat& format) {
    return std::find(format.endings.begin(), format.endings.end(), ending) != format.endings.end();
  };
  const std::vector<ForeignFormat>& formats = foreign_formats();
  auto format = std::find_if(formats.begin(), formats.end(), is_marked);
  if (format == formats.end()) format = std::find_if(formats.begin(), formats.end(), ends_so);
  if (format == formats.end()) return std::nullopt;
  return fmt::format("this is {}, which curlew does not read. {}", format->name,
                     describe(format->remedy, file));
}

}  // namespace curlew::mesh
