#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <vector>

#include "core/text.hpp"
#include "mesh/read/readers.hpp"

namespace curlew::mesh {
namespace {

// The remedies. {0} is the file, {1} a .vtu beside it, and {2} a .msh.
constexpr std::string_view by_meshio =
    "Convert it with `meshio convert {0} {1}` (pip install meshio). Its groups then go by number, as "
    "`curlew check` lists them.";
constexpr std::string_view by_gmsh = "Convert it with `gmsh {0} -save -o {2}`.";
constexpr std::string_view by_a_model = "Give it as the file of a [[model.solid]], in a case with no [mesh].";
constexpr std::string_view by_export =
    "Export it as Gmsh MSH, Gambit neutral or VTK .vtu; or as NASTRAN or Abaqus, which meshio converts.";

struct ForeignFormat {
  std::string_view name, remedy;
  /// Signatures: the file has a line that starts with one of them, ignoring blanks and case.
  std::vector<std::string_view> marks;
  /// File extensions, which are tried if no signature matches.
  std::vector<std::string_view> endings;
};

const std::vector<ForeignFormat> foreign_formats{
    {"an LS-DYNA deck", by_export, {"*keyword"}, {}},
    {"an Abaqus mesh", by_meshio, {"*heading", "*node"}, {}},
    {"an I-DEAS universal mesh", by_gmsh, {"-1\n2411\n", "-1\n164\n", "-1\n151\n"}, {".unv"}},
    {"a legacy VTK file", by_meshio, {"# vtk datafile"}, {}},
    {"a Medit mesh", by_meshio, {"meshversionformatted"}, {".meshb"}},
    {"a NASTRAN mesh", by_meshio, {"begin bulk"}, {}},
    {"a NASTRAN mesh", by_gmsh, {"ctetra"}, {".bdf", ".nas"}},
    {"a Netgen volume mesh", by_meshio, {"mesh3d\n"}, {}},
    {"an SU2 mesh", by_meshio, {"ndime="}, {}},
    {"an Ansys Fluent mesh", by_meshio, {"(10 (0 ", "(10(0 "}, {}},
    {"an Ansys APDL mesh", by_export, {"nblock,"}, {}},
    {"an XDMF mesh", by_meshio, {"<xdmf"}, {".xdmf", ".xmf"}},
    {"a mesh of Gmsh's first format", by_gmsh, {"$nod\n"}, {}},
    {"a TetGen mesh", by_meshio, {}, {".node", ".ele"}},
    {"an Exodus mesh", by_meshio, {"cdf\x01", "cdf\x02"}, {".exo", ".ex2"}},
    {"a MED mesh", by_meshio, {}, {".med"}},
    {"a CGNS mesh", by_meshio, {}, {".cgns"}},
    {"a COMSOL mesh", by_export, {"% elements:", "% elements ("}, {".mphtxt", ".mphbin"}},
    {"an MFEM mesh", by_export, {"mfem mesh"}, {}},
    {"a STEP model", by_a_model, {"iso-10303-21"}, {}},
    {"an OpenCASCADE model", by_a_model, {"cascade topology"}, {}},
    {"an IGES model", by_a_model, {}, {".igs", ".iges"}},
    {"an STL surface", by_a_model, {"facet normal"}, {".stl"}}};

/// The text in lower case, with each line trimmed and enclosed in line feeds.
std::string plain_lines(std::string_view head) {
  std::string lines = "\n";
  std::istringstream stream(lower_case(head));
  for (std::string line; std::getline(stream, line);) lines += fmt::format("{}\n", trim(line));
  return lines;
}

}  // namespace

std::optional<std::string> advice_on_foreign_format(const std::filesystem::path& file,
                                                    std::string_view head) {
  const std::string lines = plain_lines(head);
  const auto is_marked = [&](const ForeignFormat& format) {
    return std::ranges::any_of(format.marks, [&](std::string_view mark) {
      return lines.find(fmt::format("\n{}", mark)) != std::string::npos;
    });
  };
  const auto ends_so = [ending = lower_case(file.extension().string())](const ForeignFormat& format) {
    return std::find(format.endings.begin(), format.endings.end(), ending) != format.endings.end();
  };
  auto format = std::ranges::find_if(foreign_formats, is_marked);
  if (format == foreign_formats.end()) format = std::ranges::find_if(foreign_formats, ends_so);
  if (format == foreign_formats.end()) return std::nullopt;
  const auto beside = [&](const char* ending) {
    return std::filesystem::path(file).replace_extension(ending).string();
  };
  return fmt::format("this is {}, which curlew does not read. ", format->name) +
         fmt::format(fmt::runtime(format->remedy), file.string(), beside(".vtu"),
                     beside(file.extension() == ".msh" ? ".new.msh" : ".msh"));
}

}  // namespace curlew::mesh
