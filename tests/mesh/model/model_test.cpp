// What a [model] is meshed as, and which flaws are refused.
#include <fmt/format.h>

#include <random>
#include <ranges>
#include <regex>

#include "mesh/read/load_mesh.hpp"
#include "simulation/case.hpp"
#include "support/open_cases.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::AllOf;
using testing::HasSubstr;

class Models : public WithModels<testing::Test> {
 protected:
  /// `model` is the content of [model], in mm.
  Mesh mesh_of(const std::string& model, const std::string& rest = "") const {
    const std::string text =
        fmt::format("length_unit = 'mm'\nsolver.steps = 1\n{}\n[model]\n{}", rest, model);
    Log quiet;
    return load_mesh(parse_case(text, folder / "case.toml", {}).mesh.value(), quiet);
  }

  std::string flaw_in(const std::string& model, const std::string& rest = "") const {
    return input_error_of([&] { mesh_of(model, rest); });
  }

  /// Has Gmsh write the file, and returns a model of it.
  std::string cad_file(const std::string& name, const std::string& script,
                       const std::string& keys = "") const {
    folder.write("part.geo", "SetFactory(\"OpenCASCADE\");\n" + script + "\n");
    EXPECT_EQ(
        run_in_shell(fmt::format("gmsh part.geo -{} -o {}", name.ends_with("stl") ? 2 : 0, name), folder)
            .status,
        0);
    return fmt::format("solid = [{{ name = 'part', file = '{}'{} }}]", name, keys);
  }

  ScratchFolder folder;
};

std::string name_in(const Groups& groups, int number) {
  return std::ranges::find(groups.all(), number, &Group::number)->name;
}

/// In mm³. Without a name, that of all.
double volume_in(const Mesh& mesh, const std::string& region = "") {
  double sum = 0;
  for (const Tetrahedron& element : mesh.tetrahedra) {
    const auto is_it = [&](int number) { return name_in(mesh.outline.regions, number) == region; };
    if (!region.empty() && std::ranges::none_of(mesh.outline.regions.members(element.regions), is_it)) {
      continue;
    }
    sum += 1e9 * (element.curved_shape < 0 ? volume_of(mesh.corners(element))
                                           : mesh.curved_shape(element)->volume());
  }
  return sum;
}

/// In mm², by flat triangles.
double area_of(const Mesh& mesh, const std::string& surface) {
  double sum = 0;
  for (const Tetrahedron& element : mesh.tetrahedra) {
    for (int face = 0; face < faces_per_element; ++face) {
      const auto is_it = [&](int number) { return name_in(mesh.outline.surfaces, number) == surface; };
      if (std::ranges::none_of(mesh.outline.surfaces.members(element.surfaces[face]), is_it)) continue;
      sum += norm(edges_of(mesh.corners(element)).scaled_gradient(face)) *
             (element.neighbours[face].exists() ? 0.25e6 : 0.5e6);
    }
  }
  return sum;
}

/// A box in inches as six loose bilinear patches, which is how IGES files hold solids.
std::string iges_box(const Point& size) {
  std::string directory, parameters;
  int lines = 0;
  for (int face = 0; face < 6; ++face) {
    std::vector<std::string> rows{"128,1,1,1,1,0,0,1,0,0,0,0,1,1,0,0,1,1,1,1,1,1,"};
    for (int corner = 0; corner < 4; ++corner) {
      Point at = size;
      at[face % 3] *= face < 3 ? 0 : 1;
      at[(face + 1) % 3] *= corner % 2;
      at[(face + 2) % 3] *= corner < 2 ? 0 : 1;
      rows.push_back(fmt::format("{:.3f},{:.3f},{:.3f},", at.x, at.y, at.z));
    }
    rows.emplace_back("0,1,0,1;");
    directory +=
        fmt::format("{0:8}{1:8}{2:8}{2:8}{2:8}{2:8}{2:8}{2:8}00000000D{3:7}\n", 128, lines + 1, 0,
                    2 * face + 1) +
        fmt::format("{0:8}{1:8}{1:8}{2:8}{1:8}{3:32}D{4:7}\n", 128, 0, rows.size(), "", 2 * face + 2);
    for (const std::string& row : rows) {
      parameters += fmt::format("{:64}{:8}P{:7}\n", row, 2 * face + 1, ++lines);
    }
  }
  return fmt::format("{:72}S{:7}\n{:72}G{:7}\n{:72}G{:7}\n{}{}{:72}T{:7}\n", "", 1,
                     "1H,,1H;,1Ha,1Ha,1Ha,1Ha,32,38,6,308,15,1Ha,1.,1,4HINCH,1,1.,", 1,
                     "15H20200101.000000,1.E-6,10.,1Ha,1Ha,11,0;", 2, directory, parameters,
                     fmt::format("S{:7}G{:7}D{:7}P{:7}", 1, 2, 12, lines), 1);
}

constexpr const char* block = "Box(1) = {0, 0, 0, 20, 15, 10};";
const std::string open_block = block + std::string("\nDelete { Volume{1}; }\nDelete { Surface{6}; }");

TEST_F(Models, EachShapeHasItsVolume) {
  for (const auto& [shape, volume] : std::vector<std::pair<std::string, double>>{
           {"box = { min = [0, -1, 0], max = ['2 * a', '3 mm', 5] }", 6 * 4 * 5},
           {"cylinder = { base = [1, 2, 3], axis = [3, 0, 4], radius = 'a' }", pi * 9 * 5},
           {"sphere = { center = [1, 2, 3], radius = 2 }", 4 * pi * 8 / 3},
           {"extrude = { polygon = [[0, -2, 0], [5, -2, 0], [7, 0, 0], [5, 2, 0], [0, 2, 0]], arcs = [3], "
            "along = [1, 0, 3] }",
            3 * (20 + 2 * pi)},
           {"revolve = { profile = [[0, 0], [4, 0], [2, 3], [0, 3]], axis = [1, 1, 0] }",
            pi * (16 + 8 + 4)}}) {
    EXPECT_NEAR(
        volume_in(mesh_of("parameters = { a = 3 }\nsolid = [{ name = 'it', " + shape + " }]"), "it") / volume,
        1, 3e-4)
        << shape;
  }
}

TEST_F(Models, ALaterSolidWinsInRandomOverlaps) {
  std::mt19937 random(23);
  for (int trial = 0; trial < 4; ++trial) {
    constexpr int side = 6;
    std::map<std::array<int, 3>, std::string> owners;
    std::string model;
    for (const std::string name : {"a", "b", "c", "d"}) {
      std::array<int, 3> low{}, high{side, side, side};
      for (int axis = 0; name != "a" && axis < 3; ++axis) {
        low[axis] = static_cast<int>(random() % side);
        high[axis] = low[axis] + 1 + static_cast<int>(random() % 3);
      }
      for (int x = low[0]; x < high[0]; ++x) {
        for (int y = low[1]; y < high[1]; ++y) {
          for (int z = low[2]; z < high[2]; ++z) owners[{x, y, z}] = name;
        }
      }
      model +=
          fmt::format("[[model.solid]]\nname = '{}'\nbox = {{ min = [{}, {}, {}], max = [{}, {}, {}] }}\n",
                      name, low[0], low[1], low[2], high[0], high[1], high[2]);
    }
    const Mesh mesh = mesh_of(model);
    for (const std::string name : {"a", "b", "c", "d"}) {
      EXPECT_NEAR(volume_in(mesh, name), std::ranges::count(owners | std::views::values, name), 1e-9)
          << model;
    }
  }
}

TEST_F(Models, RandomCurvedMetalLeavesNoFlatElement) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> place(-2, 2), radius(0.6, 2.5);
  for (int trial = 0; trial < 4; ++trial) {
    const double ball = radius(random), rod = radius(random) / 2;
    const Mesh mesh =
        mesh_of(fmt::format(R"(solid = [
        {{ name = 'air', cylinder = {{ base = [0, 0, -6], axis = [0, 0, 18], radius = 6 }} }},
        {{ name = 'metal', sphere = {{ center = [{}, {}, {}], radius = {} }} }},
        {{ name = 'metal', cylinder = {{ base = [{}, 0, 7], axis = [0, 0, 5], radius = {} }} }}])",
                            place(random), place(random), place(random), ball, place(random), rod),
                "boundary = [{ surfaces = 'metal', type = 'pec' }]");
    EXPECT_NEAR(pi * 36 * 18 - volume_in(mesh), pi * (4 * std::pow(ball, 3) / 3 + 5 * rod * rod), 0.2);
    for (const element::CurvedShape& shape : mesh.curved_shapes) {
      for (const Barycentric& corner : {Barycentric{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}) {
        ASSERT_GT(std::abs(shape.tangents(corner).jacobian()), 0.05 * 6 * shape.volume());
      }
    }
  }
}

TEST_F(Models, SheetsFacesAndSidesAreSurfaces) {
  const Mesh mesh = mesh_of(R"(
    solid = [{ name = 'air', box = { min = [0, 0, 0], max = [8, 6, 4] } }, { name = 'slab', box = { min = [0, 0, 0], max = [8, 6, 1] } }]
    sheet = [{ name = 'strip', rectangle = { min = [1, 1, 1], max = [7, 3, 1] } },
             { name = 'fin', polygon = [[1, 4, 1], [5, 4, 1], [1, 5, 3]] }]
    face = [{ name = 'floor', at = [4, 3, 0] }])");
  EXPECT_NEAR(area_of(mesh, "strip"), 12, 1e-9);
  EXPECT_NEAR(area_of(mesh, "fin"), 2 * std::sqrt(5), 1e-9);
  EXPECT_NEAR(area_of(mesh, "floor"), 48, 1e-9);
  EXPECT_NEAR(area_of(mesh, "xmax"), 24, 1e-9);
}

TEST_F(Models, AnEndlessBoardRunsThroughThePmlAndItsGroundClosesTheModel) {
  const Mesh mesh = mesh_of(R"(open = true
    solid = [{ name = 'board', box = { min = [-5, -5, 0], max = [5, 5, 1] }, endless = true }]
    sheet = [{ name = 'ground', rectangle = { min = [-5, -5, 0], max = [5, 5, 0] }, endless = true }])",
                            R"(material = [{ regions = 'board', permittivity = 2 }]
    boundary = [{ surfaces = 'ground', type = 'pec' }]
    source = [{ type = 'dipole', position = [0, 0, 2], direction = [0, 0, 1], band = [8e9, 12e9] }])");
  const Point extent = 1e3 * (mesh.outline.bounds.max - mesh.outline.bounds.min);
  EXPECT_EQ(mesh.outline.bounds.min.z, 0);
  EXPECT_NEAR(volume_in(mesh, "board") + volume_in(mesh, "board in the pml"), extent.x * extent.y, 1e-6);
  EXPECT_GT(volume_in(mesh, "pml"), volume_in(mesh, "background"));
}

TEST_F(Models, AGroundWithASlotHasSpaceBehindIt) {
  const Mesh mesh = mesh_of(R"(open = true
    sheet = [{ name = 'ground', rectangle = { min = [-5, -5, 0], max = [5, 5, 0] }, endless = true },
             { name = 'slot', rectangle = { min = [-4, -1, 0], max = [4, 1, 0] } }])",
                            R"(boundary = [{ surfaces = 'ground', type = 'pec' }]
    source = [{ type = 'dipole', position = [0, 0, 2], direction = [0, 1, 0], band = [8e9, 12e9] }])");
  EXPECT_LT(mesh.outline.bounds.min.z, -0.01);
}

TEST_F(Models, ACavitysWallsNeitherWrapADielectricNorCloseAPipe) {
  const std::string solids = R"(solid = [{ name = 'pipe', box = { min = [1, 1, 4], max = [2, 2, 6] } },
    { name = 'cell', box = { min = [0, 0, 0], max = [4, 4, 4] } }, { name = 'puck', box = { min = [1, 1, 1], max = [2, 2, 2] } }])";
  const std::string wall = "boundary = [{ surfaces = 'cell', type = 'pec' }]\n";
  EXPECT_NEAR(area_of(mesh_of(solids, wall + "material = [{ regions = ['pipe', 'cell', 'puck'] }]"), "cell"),
              95, 1e-9);
  EXPECT_NEAR(
      volume_in(mesh_of(solids, "boundary = [{ surfaces = ['pipe', 'cell', 'puck'], type = 'pec' }]")), 65,
      1e-9);
  EXPECT_THAT(flaw_in(solids, wall + "source = [{ type = 'dipole', position = [3.5, 3.5, 3], direction = [0, "
                                     "0, 1], band = [8e9, 12e9] }]"),
              HasSubstr("name it in a [[material]] too"));
}

TEST_F(Models, EachCadFormatGivesTheSamePart) {
  const std::string notched =
      block +
      std::string(
          "\nBox(2) = {5, 5, 5, 4, 4, 9};\nBooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }");
  for (const char* name : {"part.step", "part.brep", "part.stl"}) {
    EXPECT_NEAR(volume_in(mesh_of(cad_file(name, notched)), "part"), 3000 - 80, 1e-6) << name;
  }
  const Mesh moved = mesh_of(cad_file("part.stl", block, ", unit = 'cm', offset = [7, 0, 0]"));
  EXPECT_NEAR(moved.outline.bounds.max.x, 0.207, 1e-12);
  EXPECT_NEAR(volume_in(mesh_of(cad_file("faces.step", block + std::string("\nDelete { Volume{1}; }")))),
              3000, 1e-6);
}

TEST_F(Models, AnIgesFilesLooseFacesMakeASolidInItsOwnUnit) {
  folder.write("part.igs", iges_box({1, 2, 0.5}));
  EXPECT_NEAR(volume_in(mesh_of("solid = [{ name = 'part', file = 'part.igs' }]"), "part"), std::pow(25.4, 3),
              1e-6);
}

TEST_F(Models, AnStlFileMayBeBinaryOrHaveAnyLineEnds) {
  EXPECT_NEAR(volume_in(mesh_of(cad_file("part.stl", block + std::string("\nMesh.Binary = 1;")))), 3000,
              1e-6);
  const std::string model = cad_file("part.stl", block);
  folder.write("part.stl",
               "\xef\xbb\xbf" + std::regex_replace(content_of(folder / "part.stl"), std::regex("\n"), "\r"));
  EXPECT_NEAR(volume_in(mesh_of(model)), 3000, 1e-6);
}

TEST_F(Models, AStepFileKeepsItsInchesAndItsSolidsNames) {
  const std::string model = cad_file("part.step", "Box(1) = {0, 0, 0, 1, 2, 0.5};");
  std::string step =
      std::regex_replace(content_of(folder / "part.step"),
                         std::regex(R"(\( LENGTH_UNIT\(\) NAMED_UNIT\(\*\) SI_UNIT\(.MILLI.,.METRE.\) \);)"),
                         "( CONVERSION_BASED_UNIT('INCH',#9001) LENGTH_UNIT() NAMED_UNIT(#9003) );\n"
                         "#9001 = LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#9002);\n#9002 = $&\n"
                         "#9003 = DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);");
  step = std::regex_replace(step, std::regex("Open CASCADE STEP translator [0-9. ]*"), "RF window");
  folder.write("part.step", step);
  EXPECT_NEAR(volume_in(mesh_of(model), "RF window"), std::pow(25.4, 3), 1e-6);
}

TEST_F(Models, AFlawIsToldByItsPartAndPlace) {
  for (const char* name : {"part.step", "part.stl"}) {
    EXPECT_THAT(flaw_in(cad_file(name, open_block)),
                AllOf(HasSubstr(R"("part" is no closed solid)"), HasSubstr(", 0.01) m")));
  }
  const std::string stepped =
      block +
      std::string(
          "\nBox(2) = {10, 0, 10, 10, 15, 0.001};\nBooleanUnion{ Volume{1}; Delete; }{ Volume{2}; Delete; }");
  EXPECT_THAT(flaw_in(cad_file("part.step", stepped)),
              AllOf(HasSubstr(R"(on "part")"), HasSubstr("at (0.01, "), HasSubstr("1 um across")));
  folder.write("part.step", "ISO-10303-21;\nHEADER;\n");
  EXPECT_THAT(flaw_in("solid = [{ name = 'part', file = 'part.step' }]"), HasSubstr(R"("part" )"));

  EXPECT_THAT(flaw_in("parameters = { gap = 3 }\nsolid = [{ name = 'rod', cylinder = { axis = [0, 0, 9], "
                      "radius = '2 - gap' } }]"),
              HasSubstr(R"(this length of "rod" comes to -1)"));
  EXPECT_THAT(
      flaw_in(
          "open = true\nsheet = [{ name = 'bow', polygon = [[0, 0, 0], [2, 2, 0], [2, 0, 0], [0, 2, 0]] }]"),
      HasSubstr("crosses itself at (0.001, 0.001, 0)"));
  const std::string box = "solid = [{ name = 'air', box = { min = [0, 0, 0], max = [9, 9, 9] } }]\n";
  EXPECT_THAT(flaw_in(box + "face = [{ name = 'lid', at = [4, 4, 8] }]"),
              HasSubstr("the nearest is 1 mm away"));
  EXPECT_THAT(flaw_in(box + "sheet = [{ name = 'lost', disk = { center = [20, 0, 0], radius = 1 } }]",
                      "boundary = [{ surfaces = 'lost', type = 'pec' }]"),
              HasSubstr(R"(no field reaches "lost", around (0.02, 0, 0) m)"));
  EXPECT_THAT(refusal_of(as_in_the_case, R"(port = [{ type = 'lumped', surface = 'feed' }]
      monitor = [{ type = 's_parameters', band = [1e6, 2e6] }]
      model.sheet = [{ name = 'feed', rectangle = { min = [3, 4, 3], max = [5, 4, 5] } }]
      model.)" + box),
              AllOf(HasSubstr(R"("feed")"), HasSubstr("at (4, 4, 4) m touches none")));
}

TEST_F(Models, AnExpertCanTakeOverWhateverTheNames) {
  const std::string name = R"(a"); System "touch ran"; //\ 100%s)";
  folder.write("case.toml", fmt::format(R"(solver.steps = 1
      model.solid = [{{ name = '{}', box = {{ min = [0, 0, 0], max = [3, 2, 1] }} }}])",
                                        name));
  ASSERT_EQ(run_program(1, {"run", "case.toml"}, folder).status, 0);
  EXPECT_THAT(run_program(1, {"check", "case.toml", "--mesh", "tagged.vtu"}, folder).output, HasSubstr(name));
  for (const char* file : {"case.out/model.geo", "case.out/model.msh", "tagged.vtu"}) {
    EXPECT_THAT(run_program(1, {"check", file}, folder).output, HasSubstr("volume: 6 m^3")) << file;
  }
  EXPECT_FALSE(fs::exists(folder / "ran"));
  const std::string script = content_of(folder / "case.out/model.geo");
  folder.write(
      "case.toml",
      "solver.accuracy = 0.1\nmesh.file = 'case.out/model.geo'\nmonitor = [{ type = 'resonances' }]\n"
      "source = [{ type = 'dipole', position = [1, 1, 0.5], direction = [0, 0, 1], band = [8e7, 1e8] }]");
  EXPECT_EQ(run_program(1, {"run", "case.toml"}, folder).status, 2);
  EXPECT_EQ(content_of(folder / "case.out/model.geo"), script);
  folder.write("case.toml", "solver.steps = 1\nmesh.file = 'case.out/model.msh'");
  folder.write("mine.vtu", "my own");
  EXPECT_EQ(run_program(1, {"check", "case.toml", "--mesh", "mine.vtu"}, folder).status, 2);
  EXPECT_EQ(content_of(folder / "mine.vtu"), "my own");
}

}  // namespace
}  // namespace curlew::test
