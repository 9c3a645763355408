// Higher-order elements from every source, .vtu files and .geo models.
#include <fmt/format.h>

#include <cstdlib>
#include <numbers>
#include <sstream>

#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/survey.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

// The unit tetrahedron under z -> z (1 + x), whose volume is 5/24. Only the edge from (1, 0, 0) to (0, 0, 1)
// bends.
constexpr std::string_view bent_msh = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
10
4 0 0 1
2 1 0 0
1 0 0 0
3 0 1 0
5 0.5 0 0
6 0.5 0.5 0
7 0 0.5 0
8 0 0 0.5
9 0 0.5 0.5
10 0.5 0 0.75
$EndNodes
$Elements
2
1 9 2 8 1 1 2 3 5 6 7
2 11 2 3 1 1 2 3 4 5 6 7 8 9 10
$EndElements
)";

constexpr std::string_view bent_neu = R"(CONTROL INFO 2.4.6
NUMNP NELEM NGRPS NBSETS NDFCD NDFVL
10 1 1 1 3 3
ENDOFSECTION
NODAL COORDINATES 2.4.6
1 0 0 0
2 0.5 0 0
3 1 0 0
4 0 0.5 0
5 0.5 0.5 0
6 0 1 0
7 0 0 0.5
8 0.5 0 0.75
9 0 0.5 0.5
10 0 0 1
ENDOFSECTION
ELEMENTS/CELLS 2.4.6
1 6 10 1 2 3 4 5 6 7
       8 9 10
ENDOFSECTION
ELEMENT GROUP 2.4.6
GROUP: 3 ELEMENTS: 1 MATERIAL: 2 NFLAGS: 0
inside
1
ENDOFSECTION
BOUNDARY CONDITIONS 2.4.6
floor 1 1 0
1 6 1
ENDOFSECTION
)";

std::string bent_vtu(int cell_type, int last_point = 9) {
  return fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0">
<UnstructuredGrid><Piece NumberOfPoints="10" NumberOfCells="2">
<Points><DataArray type="Float64" NumberOfComponents="3" format="ascii">
0 0 0  1 0 0  0 1 0  0 0 1  0.5 0 0  0.5 0.5 0  0 0.5 0  0 0 0.5  0.5 0 0.75  0 0.5 0.5
</DataArray></Points>
<Cells>
<DataArray type="Int32" Name="connectivity" format="ascii">0 1 2  0 1 2 3 4 5 6 7 8 {}</DataArray>
<DataArray type="Int32" Name="offsets" format="ascii">3 13</DataArray>
<DataArray type="UInt8" Name="types" format="ascii">5 {}</DataArray>
</Cells>
<CellData>
<DataArray type="Int32" Name="gmsh:geometrical" format="ascii">1 1</DataArray>
<DataArray type="Int32" Name="gmsh:physical" format="ascii">8 3</DataArray>
</CellData>
</Piece></UnstructuredGrid>
</VTKFile>
)",
                     last_point, cell_type);
}

constexpr int quadratic_tetrahedron = 24;
constexpr int lagrange_tetrahedron = 71;

MeshSurvey survey_of(std::string_view content) {
  Log log;
  return survey(parse_mesh(std::string(content), {"file"}, log));
}

TEST(CurvedInput, IsTheSameElementInEveryFormat) {
  for (const std::string& content : {std::string(bent_msh), std::string(bent_neu),
                                     bent_vtu(quadratic_tetrahedron), bent_vtu(lagrange_tetrahedron)}) {
    const MeshSurvey mesh = survey_of(content);
    EXPECT_EQ(mesh.curved_elements, 1);
    EXPECT_NEAR(mesh.volume, 5.0 / 24, 1e-15);
    EXPECT_EQ(mesh.regions.at(0).group.number, 3);
    EXPECT_EQ(mesh.surfaces.at(0).faces.outer, 1);
  }
}

TEST(CurvedInput, IsRefusedIfItFolds) {
  std::string folded(bent_msh);
  folded.replace(folded.find("0.75"), 4, "0.1");
  EXPECT_THAT(
      input_error_of([&] { survey_of(folded); }),
      HasSubstr("Jacobian changes sign, or all but vanishes, in 1 curved tetrahedron, first in element 2"));
}

TEST(VtuReader, TakesAppendedDataWhereverItStarts) {
  using namespace std::string_literals;
  for (const std::string& data : {"\"raw\">_\2\0\0\0\5\30"s, "\"base64\">_AgAAAA==BRg="s}) {
    std::string content = bent_vtu(quadratic_tetrahedron);
    const std::string_view types = R"("ascii">5 24)";
    content.replace(content.find(types), types.size(), R"("appended" offset="0">)");
    const std::size_t end = content.find("</VTKFile>");
    content.insert(end, "<AppendedData encoding=" + data + "</AppendedData>");
    for (std::size_t place = 4060; place < 4100; ++place) {
      EXPECT_NEAR(survey_of(std::string(content).insert(end, place - end, ' ')).volume, 5.0 / 24, 1e-15);
    }
  }
}

TEST(VtuReader, SaysWhatIsWrong) {
  const auto refusal_of = [](const std::string& content) {
    return input_error_of([&] { survey_of(content); });
  };
  const std::string sound = bent_vtu(quadratic_tetrahedron);
  EXPECT_THAT(refusal_of(sound.substr(0, 400)), HasSubstr("cut off"));
  EXPECT_THAT(refusal_of(sound.substr(0, 400) + "</VTKFile>"), HasSubstr("VTK cannot read it"));
  EXPECT_THAT(refusal_of(bent_vtu(quadratic_tetrahedron, 10)), HasSubstr("cell 1 cites point 10"));
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(sound).replace(sound.find(from), from.size(), to);
  };
  EXPECT_THAT(refusal_of(with(">8 3<", ">8<")), HasSubstr(R"("gmsh:physical" is too short)"));
  EXPECT_THAT(refusal_of(with(R"(Cells="2")", R"(Cells="-2")")), HasSubstr("NumberOfCells is -2"));
  EXPECT_THAT(refusal_of(with(R"(Points="10")", R"(Points="1000000000000")")), HasSubstr("cannot hold"));
  EXPECT_THAT(refusal_of(bent_vtu(99)), HasSubstr("unknown type 99"));
  EXPECT_THAT(refusal_of(bent_vtu(10)), HasSubstr("cell 1 has 10 points"));
  EXPECT_THAT(refusal_of(bent_vtu(15)), HasSubstr("1 of type vtkPentagonalPrism"));
}

class GeoModel : public testing::Test {
 protected:
  void SetUp() override {
    setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no threads yet
  }
  void TearDown() override {
    unsetenv("XDG_CACHE_HOME");  // NOLINT(concurrency-mt-unsafe): as above
  }

  /// A cube of side 1 beside a ball of radius 1, with the order in a file of its own.
  MeshSurvey at_order(int order) {
    folder.write("order.geo", fmt::format("Mesh.ElementOrder = {};\n", order));
    return meshed(R"(SetFactory("OpenCASCADE"); Include "order.geo"; Mesh.MeshSizeMax = 0.5;
                     Box(1) = {0, 0, 0, 1, 1, 1}; Sphere(2) = {3, 0, 0, 1};
                     Physical Volume("cube") = {1}; Physical Volume("ball") = {2};
                  )");
  }

  MeshSurvey meshed(const std::string& model) {
    std::ostringstream stream;
    Log log(stream, false);
    MeshSurvey mesh = survey(load_mesh({MeshFile{folder.write("-a $(model).geo", model)}, {}}, log));
    messages = stream.str();
    return mesh;
  }

  ScratchFolder folder;
  std::string messages;
};

TEST_F(GeoModel, ComesCloserToASphereWithEachOrder) {
  double error = 0.2;
  for (int order = 1; order <= CurvedShape::highest_geometry_order; ++order) {
    const MeshSurvey mesh = at_order(order);
    EXPECT_THAT(messages, HasSubstr("meshing")) << "an included file has changed";
    EXPECT_NEAR(mesh.regions.at(0).volume, 1, 1e-12);
    EXPECT_LE(mesh.curved_elements, order == 1 ? 0 : mesh.regions.at(1).elements)
        << "the cube's are straight";
    const double next = std::abs(mesh.regions.at(1).volume / (4 * std::numbers::pi / 3) - 1);
    EXPECT_LT(next, error / 2) << "order " << order;
    error = next;
  }
}

TEST_F(GeoModel, IsMeshedOnce) {
  const std::int64_t elements = at_order(1).elements;
  EXPECT_EQ(at_order(1).elements, elements);
  EXPECT_THAT(messages, HasSubstr("is unchanged"));
}

TEST_F(GeoModel, IsMeshedAgainIfItComputesAFilesName) {
  for (const int length : {2, 3}) {
    folder.write("part1.geo", fmt::format("Box(1) = {{0, 0, 0, {}, 1, 1}};\n", length));
    EXPECT_NEAR(meshed("SetFactory('OpenCASCADE'); Include Sprintf('part%g.geo', 1);\n").volume, length,
                1e-12);
  }
}

TEST_F(GeoModel, KeepsAMeshThatItMadeItself) {
  EXPECT_GT(
      meshed("SetFactory('OpenCASCADE'); Sphere(1) = {0, 0, 0, 1}; Mesh.Format = 16; Mesh 3; SetOrder 2;\n")
          .curved_elements,
      0);
}

TEST_F(GeoModel, PassesOnGmshsComplaintEveryTime) {
  for (int time = 0; time < 2; ++time) {
    EXPECT_THAT(input_error_of([&] { meshed("\nBox(1) = {0, 0;\n"); }), HasSubstr("line 2: syntax error"));
  }
}

}  // namespace
}  // namespace curlew::test
