#include "case/schema.hpp"

#include <algorithm>

#include "maxwell/settings.hpp"

namespace curlew::schema {
namespace {

std::vector<Section> describe_sections() {
  return {
      {"",
       "Top level",
       "",
       {{"length_unit", "unit", "The unit of bare lengths, and of the mesh's coordinates.", "\"m\""},
        {"mesh", "table", "The mesh."},
        {"solver", "table", "The method, and how long to run."},
        {"material", "tables", "Media, by region."},
        {"boundary", "tables", "Walls, by surface."},
        {"initial", "table", "The fields at the start."},
        {"monitor", "tables", "What to write."}}},
      {"mesh",
       "[mesh]",
       "Give one of the two keys.",
       {{.name = "file",
         .kind = "path",
         .help = "A `.msh`, `.neu` or `.vtu` mesh, or a `.geo` model for Gmsh to mesh.",
         .excludes = "box"},
        {.name = "box", .kind = "table", .help = "A box along the axes.", .excludes = "file"}}},
      {"mesh.box",
       "[mesh] box",
       "Each cell becomes six tetrahedra. The region is `box`, and the surfaces are `xmin`, `xmax`, `ymin`, "
       "`ymax`, "
       "`zmin` and `zmax`.",
       {{"min", "3 lengths", "The lowest corner."},
        {"max", "3 lengths", "The highest corner."},
        {"cells", "3 integers", "The number of cells along x, y and z."}}},
      {"solver",
       "[solver]",
       "Give `end_time` or `steps`.",
       {{"order", "integer", "The polynomial order, from 1 to 8.", "3"},
        {"precision", "", "That of the fields. Sums and times are always double.", "\"single\"",
         precision_names},
        {"backend", "", "`auto` takes the GPU if every rank has one.", "\"auto\"", {"cpu", "cuda", "auto"}},
        {"pipeline", "",
         "Both give the same answer. Left out, it is `split`, with a warning, on a GPU that cannot run "
         "`fused`.",
         "\"fused\"", pipeline_names},
        {"stepping",
         "",
         "All elements take the same step, and `local` is refused.",
         "\"auto\"",
         {"auto", "global", "local"}},
        {"integrator",
         "",
         "The five-stage, fourth-order Runge-Kutta scheme.",
         "\"auto\"",
         {"auto", "lsrk54"}},
        {.name = "end_time", .kind = "time", .help = "The run lands exactly on it.", .excludes = "steps"},
        {.name = "steps", .kind = "integer", .help = "The number of time steps.", .excludes = "end_time"}}},
      {"material",
       "[[material]]",
       "With none, all is vacuum. With any, every region needs one.",
       {{"regions", "names or numbers", "Where the medium is."},
        {"permittivity", "number", "Relative to vacuum, from 1e-5 to 1e9.", "1"},
        {"permeability", "number", "Relative to vacuum, from 1e-5 to 1e9.", "1"}}},
      {"boundary",
       "[[boundary]]",
       "Outer faces that no boundary names are `pec`.",
       {{"surfaces", "names or numbers", "Where the wall is."},
        {"type", "",
         "A perfect electric or magnetic conductor, which may also be a sheet inside the mesh; or the "
         "Silver-Müller "
         "condition, which absorbs a wave that meets it head on.",
         "", boundary_type_names}}},
      {"initial",
       "[initial]",
       "A component is a formula, a number, or a number with its unit. A field that is left out starts at 0.",
       {{"E", "3 formulas", "The electric field, in V/m."},
        {"H", "3 formulas", "The magnetic field, in A/m."}}},
      {"monitor",
       "[[monitor]]",
       "",
       {{"type", "", "What it writes.", "", {"probe", "energy", "fields"}},
        {"name", "text", "Names its files. It must be unique, and is the type if left out."},
        {"every", "time",
         "It writes at the start, at the step nearest to each multiple of this, and at the end. Left out, "
         "`probe` and "
         "`energy` write every step, and `fields` only the last."}}},
      {"monitor.probe",
       "[[monitor]] of type probe",
       "",
       {{"position", "3 lengths",
         "A point in the mesh. On a face, the element that comes first in the mesh is read."}}},
  };
}

}  // namespace

const Key* Section::find(const std::string& name) const {
  const auto found = std::find_if(keys.begin(), keys.end(), [&](const Key& key) { return key.name == name; });
  return found == keys.end() ? nullptr : &*found;
}

const std::vector<Section>& sections() {
  static const std::vector<Section> all = describe_sections();
  return all;
}

const Section* find_section(const std::string& path) {
  const std::vector<Section>& all = sections();
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Section& section) { return section.path == path; });
  return found == all.end() ? nullptr : &*found;
}

}  // namespace curlew::schema
