#include <rapidcheck.h>

#include "mesh/read/load_mesh.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::array brick_files{
    "layered_brick_22.msh", "layered_brick_22_binary.msh", "layered_brick_22_parametric.msh",
    "layered_brick_41.msh", "layered_brick_41_binary.msh", "layered_brick_41_partitioned.msh"};

constexpr std::string_view small_msh = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
4
900000000000 0 0 0
7 1 0 0
3 0 1 0
50 0 0 1
$EndNodes
$Elements
1
12 4 2 0 1 7 900000000000 3 50
$EndElements
)";

constexpr std::string_view small_neu = R"(        CONTROL INFO 2.4.6
** GAMBIT NEUTRAL FILE
two elements
PROGRAM:                Gambit     VERSION:  2.4.6

     NUMNP     NELEM     NGRPS    NBSETS     NDFCD     NDFVL
         5         2         2         2         3         3
ENDOFSECTION
   NODAL COORDINATES 2.4.6
         1   0.0e+00   0.0e+00   0.0e+00
         2   1.0e+00   0.0e+00   0.0e+00
         3   0.0e+00   1.0e+00   0.0e+00
         4   0.0e+00   0.0e+00   1.0e+00
         5   0.0e+00   0.0e+00  -2.0e+00
ENDOFSECTION
      ELEMENTS/CELLS 2.4.6
       1  6  4        1       2       3       4
       2  6  4        2       1       3       5
ENDOFSECTION
       ELEMENT GROUP 2.4.6
GROUP:          1 ELEMENTS:          1 MATERIAL:          2 NFLAGS:          1
                      upper half
       0
       1
ENDOFSECTION
       ELEMENT GROUP 2.4.6
GROUP:          2 ELEMENTS:          1 MATERIAL:          2 NFLAGS:          0
                           lower
       2
ENDOFSECTION
 BOUNDARY CONDITIONS 2.4.6
                          port 1       1       1       0       6
         1    6    3
ENDOFSECTION
 BOUNDARY CONDITIONS 2.4.6
sheet 1 1 0
1 6 1
ENDOFSECTION
)";

Mesh parsed(std::string_view content, double length_unit = 1) {
  Log log;
  return parse_mesh(std::string(content), {"file", length_unit}, log);
}

std::string refusal_of(std::string_view content) {
  return input_error_of([&] { parsed(content); });
}

std::string replaced(std::string_view content, const std::string& from, const std::string& to) {
  std::string text(content);
  return text.replace(text.find(from), from.size(), to);
}

bool is_in(const Groups& groups, GroupSet set, const std::string& name) {
  const std::vector<int>& members = groups.members(set);
  return std::count(members.begin(), members.end(), groups.find({name, {}}, "group").at(0)) > 0;
}

double volume_in(const Mesh& mesh, const std::string& region) {
  double volume = 0;
  for (const Tetrahedron& element : mesh.tetrahedra) {
    if (is_in(mesh.outline.regions, element.regions, region)) {
      volume += curlew::volume_of(mesh.corners(element));
    }
  }
  return volume;
}

/// An interior face counts from both sides.
double area_of(const Mesh& mesh, const std::string& surface) {
  double area = 0;
  for (const Tetrahedron& element : mesh.tetrahedra) {
    for (int face = 0; face < faces_per_element; ++face) {
      if (!is_in(mesh.outline.surfaces, element.surfaces[face], surface)) continue;
      area += norm(edges_of(mesh.corners(element)).scaled_gradient(face)) / 2;
    }
  }
  return area;
}

TEST(GmshReader, ReadsTheSameMeshFromEveryFormat) {
  for (const char* name : brick_files) {
    SCOPED_TRACE(name);
    const Mesh mesh = parsed(content_of(source_folder() / "meshes" / name), 2);
    EXPECT_EQ(mesh.size(), 48);
    EXPECT_NEAR(volume_in(mesh, "air"), 8, 1e-12);
    EXPECT_NEAR(volume_in(mesh, "fused silica"), 8, 1e-12);
    EXPECT_NEAR(volume_in(mesh, "everything"), 16, 1e-12);
    EXPECT_NEAR(area_of(mesh, "inlet"), 4, 1e-12);
    EXPECT_NEAR(area_of(mesh, "interface"), 8, 1e-12);
  }
}

TEST(GmshReader, TakesSparseTagsNoGroupsAndAnyLineEnds) {
  for (const std::string line_end : {"\r\n", "\r"}) {
    std::string text = "\xef\xbb\xbf";
    for (const char c : small_msh) text += c == '\n' ? line_end : std::string(1, c);
    const Mesh mesh = parsed(text);
    EXPECT_EQ(mesh.tetrahedra.at(0).tag.value(), 12);
    EXPECT_NEAR(volume_in(mesh, "0"), 1.0 / 6, 1e-15);
  }
}

TEST(GmshReader, NamesTheLineOfAFault) {
  EXPECT_THAT(refusal_of(replaced(small_msh, "3 50\n", "3 51\n")),
              HasSubstr("file:13: element 12 cites node 51"));
  EXPECT_THAT(refusal_of(replaced(small_msh, "7 1 0 0", "7 1.0.0 0 0")),
              AllOf(HasSubstr("file:7:"), HasSubstr("\"1.0.0\"")));
  EXPECT_THAT(refusal_of(replaced(small_msh, "3 0 1 0", "7 0 1 0")),
              HasSubstr("file:8: node 7 is defined twice"));
  EXPECT_THAT(refusal_of(replaced(small_msh, "2.2 0 8", "4 0 8")),
              HasSubstr("file:2: this is MSH version 4,"));
  EXPECT_THAT(refusal_of(replaced(small_msh, "$Nodes\n4", "$Nodes\n1000000000000")), HasSubstr("cut off"));
  EXPECT_THAT(refusal_of(replaced(small_msh, "12 4 2 0 1 7", "12 2 2 0 1")), HasSubstr("no tetrahedra"));
  EXPECT_THAT(refusal_of("solid cube\n"), HasSubstr("format is unknown"));
}

TEST(GambitReader, ReadsGroupsAndBoundarySets) {
  const Mesh mesh = parsed(small_neu);
  EXPECT_NEAR(volume_in(mesh, "upper half"), 1.0 / 6, 1e-15);
  EXPECT_NEAR(volume_in(mesh, "lower"), 2.0 / 6, 1e-15);
  EXPECT_NEAR(area_of(mesh, "port 1"), std::sqrt(3) / 2, 1e-15);
  EXPECT_NEAR(area_of(mesh, "sheet"), 1, 1e-15);
}

std::vector<std::string> all_samples() {
  std::vector<std::string> samples{std::string(small_neu)};
  for (const char* name : brick_files) samples.push_back(content_of(source_folder() / "meshes" / name));
  return samples;
}

TEST(Readers, NoticeAFileThatIsCutOffAtAnyByte) {
  for (const std::string& sample : all_samples()) {
    const std::size_t whole = sample.starts_with('$') ? sample.find("$EndElements") + 12 : sample.size() - 1;
    for (std::size_t size = 24; size < whole; ++size) {
      Log log;
      std::string message = input_error_of([&] { parse_mesh(sample.substr(0, size), {"file"}, log); });
      if (!log.warnings().empty()) message = log.warnings()[0];  // Gambit's, just before the boundary sets
      ASSERT_THAT(message, HasSubstr("cut off")) << "after " << size << " of " << sample.size() << " bytes";
    }
  }
}

TEST(Readers, ReadOrRefuseADamagedFile) {
  const std::vector<std::string> samples = all_samples();
  EXPECT_TRUE(rc::check([&] {
    for (std::string sample : samples) {
      sample[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, sample.size()))] =
          *rc::gen::element('0', '9', '-', ' ', '\n', 'e', '\0', '\xff');
      RC_ASSERT(refusal_of(sample) != "(another kind of error)");
    }
  }));
}

}  // namespace
}  // namespace curlew::test
