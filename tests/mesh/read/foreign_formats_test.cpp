// Other programs' meshes are read, or named with a way to convert them.
#include "app/check/check.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string checked(const fs::path& file) {
  Log log;
  return check_file({file.string()}, Communicator::world(), log);
}

std::string refusal(const std::string& name, const std::string& content) {
  const ScratchFolder folder;
  return input_error_of([&] { checked(folder.write(name, content)); });
}

TEST(ForeignMeshes, AreNamedWithAWayToConvertThem) {
  EXPECT_THAT(refusal("a.inp", "*Heading\n a.inp\n*NODE\n1, 0, 0, 1\n2, 0, 0, 0\n3, 0, 1, 1\n"),
              AllOf(HasSubstr("Abaqus"), HasSubstr("meshio convert"), HasSubstr("a.vtu")));
  EXPECT_THAT(refusal("a.txt", "    -1\r\n  2411\r\n  1  1  1  11\r\n  0.0D+00  0.0D+00  1.0D+00\r\n"),
              AllOf(HasSubstr("I-DEAS"), HasSubstr("-save -o")));
  EXPECT_THAT(
      refusal(
          "a.vtk",
          "# vtk DataFile Version 2.0\na\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 2 double\n0 0 1\n0 0 0\n"),
      HasSubstr("legacy VTK"));
  EXPECT_THAT(refusal("a.msh", "(2 3)\n(10 (0 1 17 0))\n"), HasSubstr("Fluent"));
  EXPECT_THAT(refusal("a.MED", std::string("\x89HDF\r\n\x1a\n\0\0", 10)), HasSubstr("MED"));
  EXPECT_THAT(refusal("a.stp", "ISO-10303-21;\nHEADER;\n"),
              AllOf(HasSubstr("STEP"), HasSubstr("[[model.solid]]")));
}

TEST(ForeignMeshes, AreNamedInACaseToo) {
  const ScratchFolder folder;
  folder.write("a.mesh", " MeshVersionFormatted 2\n Dimension\n 3\n");
  EXPECT_THAT(
      input_error_of([&] { checked(folder.write("a.toml", "mesh.file = 'a.mesh'\nsolver.steps = 1\n")); }),
      HasSubstr("Medit"));
}

TEST(ForeignMeshes, InNetgensNeutralFormatAreRead) {
  const std::string points = "5\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n0 0 -2\n";
  const ScratchFolder folder;
  EXPECT_THAT(checked(folder.write("a.neu", points + "2\n1 1 2 3 4\n7 1 2 3 5\n1\n3 1 2 3")),
              AllOf(HasSubstr("volume: 0.5 m^3"), HasSubstr("1 tetrahedron, 0.3333333 m^3"),
                    HasSubstr("0 outer and 1 interior faces")));
  EXPECT_THAT(refusal("a.neu", points + "1\n1 1 2 3 4 5 1 2 3 4 5\n0\n"), HasSubstr("only straight"));
  EXPECT_THAT(refusal("a.neu", points + "1\n1 1 2 3 9\n0\n"), HasSubstr("cites node 9"));
  EXPECT_THAT(refusal("a.neu", points + "2\n1 1 2 3 4\n"),
              AllOf(HasSubstr("tetrahedra"), Not(HasSubstr("map"))));
}

}  // namespace
}  // namespace curlew::test
