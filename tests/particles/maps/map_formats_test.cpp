// What other programs' files say about their units and their excitation, and which files are no maps.
#include <fmt/format.h>

#include <sstream>

#include "particles/maps/field_map.hpp"
#include "support/environment.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

class MapFormats : public testing::Test {
 protected:
  MapGrid load(const std::string& content, MapSettings settings = {}) {
    settings.file = folder.write("map", content);
    Log log(messages, false);
    return load_field_maps(settings, log).at(0).grid;
  }

  /// A cube of side 10, in which the field is (1, 2, 3).
  static std::string rows(std::string_view gap = " ") {
    std::string text;
    for (int i = 0; i < 8; ++i) {
      text += fmt::format("{1}{0}{2}{0}{3}{0}1{0}2{0}3\n", gap, i / 4 * 10, i / 2 % 2 * 10, i % 2 * 10);
    }
    return text;
  }

  ScratchFolder folder;
  std::ostringstream messages;
};

TEST_F(MapFormats, KeepTheUnitsThatTheyState) {
  const std::string comsol = "% Model: a.mph\n% Length unit: mm\n";
  for (const std::string& content :
       {comsol + "% x  y  z  mf.Bx (mT) @ I0=10  mf.By (mT) @ I0=10  mf.Bz (mT) @ I0=10\n" + rows(),
        comsol + "% x y z mf.Bx (mT) @ 1: I=1, t=0 mf.By (mT) @ 1: I=1, t=0 mf.Bz (mT) @ 1: I=1, t=0\n" +
            rows(),
        comsol + "% x  y  z  mf.Bx (mT) @ I=1 kA  mf.By (mT) @ I=1 kA  mf.Bz (mT) @ I=1 kA\n" + rows(),
        "% Model,a.mph\n% Length unit,mm\n% x,y,z,mf.Bx (mT),mf.By (mT),mf.Bz (mT)\n" + rows(","),
        "  x [mm]  y [mm]  z [mm]  Bx [mT]  By [mT]  Bz [mT]\n---------------\n" + rows(),
        "X Mm,Y Mm,Z Mm,BX_MT,BY_MT,Bz\u00a0[mT]\n" + rows(","),
        "# x_mm,y_mm,z_mm,Bx_mT,By_mT,Bz_mT\n" + rows(),
        "x y z B_x B_y B_z\n(mm) (mm) (mm) (mT) (mT) (mT)\n" + rows(),
        "X in mm;Y in mm;Z in mm;Bx (millitesla);By (milliTesla);Bz / mT\n" + rows(";")}) {
    const MapGrid grid = load(content);
    EXPECT_EQ(grid.axes[0].back(), 0.01) << content;
    EXPECT_LT(norm(grid.values.back() - Point{1e-3, 2e-3, 3e-3}), 1e-18) << content;
    MapSettings other;
    other.columns = {"x", "y", "z", "Bx", "By", "Bz"};
    other.coordinate_unit = "m";
    other.field_unit = "T";
    EXPECT_THAT(input_error_of([&] { load(content, other); }), HasSubstr("Leave that key out")) << content;
  }
  EXPECT_THAT(input_error_of([&] { load(comsol + "% x y z mf.Bx (mT) mf.By (mT)\n" + rows()); }),
              HasSubstr("units cannot be placed"));
}

TEST_F(MapFormats, OfG4beamlineSayWhichExcitationIsTaken) {
  const std::string grid = "grid nX=2 nY=2 nZ=2 dX=10 dY=10 dZ=10\ndata\n" + rows();
  EXPECT_EQ(load("param current=1 gradient=1\n" + grid).values[0].x, 1);
  EXPECT_EQ(messages.str(), "");
  EXPECT_EQ(load("param current=250 gradient=16 normB=2\n" + grid).values[0].x, 2);
  EXPECT_THAT(messages.str(), HasSubstr("B is taken at the file's own current = 250"));
  EXPECT_THAT(messages.str(), HasSubstr("E is taken at the file's own gradient = 16"));

  // Commands may follow the rows.
  const MapGrid mirrored = load(grid + "param normB=3\nextendX flip=\"By,Bz\"\n");
  EXPECT_EQ(mirrored.values[0], (Point{3, -6, -9}));
  const std::string time = "time period=2\n0 1 1\n1 0 0\n";
  for (const std::string& content : {grid + time, time + grid}) {
    EXPECT_THAT(input_error_of([&] { load(content); }), HasSubstr("a \"time\" section"));
  }
}

TEST_F(MapFormats, AndTracksAreNotConfusedWithMeshes) {
  const std::string corners = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n";
  const std::string elements = "*ELEMENT, type=C3D4\n1, 1, 2, 3, 4\n";
  std::string ply = "ply\nformat ascii 1.0\nelement vertex 40\nend_header\n";
  std::string one_line = "POINTS 20000 double\n";
  for (int i = 0; i < 20000; ++i) one_line += "0 1 2 ";
  for (int i = 0; i < 40; ++i) ply += fmt::format("{} 0 0 0 0 1 0.5 0.5\n", i % 7);
  for (const std::string& content : std::vector<std::string>{
           "    -1\n  2411\n  1  1  1  11\n   0.0D+00   0.0D+00   1.0D+00\n    -1\n",
           "*Heading\n*NODE\n1, 0, 0, 0\n2, 1, 0, 0\n3, 0, 1, 0\n" + elements,
           "# vtk DataFile Version 2.0\na\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 4 double\n" + corners +
               "CELLS 1 5\n4 0 1 2 3\n",
           "4\n" + corners + "1\n1 1 2 3 4\n", "OFF\n4 2 0\n" + corners + "3 0 1 2\n3 0 1 3\n",
           "4 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
           "Dimension 3\nVertices\n2\n0 0 0 1\n1 0 0 1\nTetrahedra\n1\n1 2 3 4 1\nEnd\n",
           "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\n",
           "% Model: a.mph\n% Coordinates\n" + corners + "% Elements (tetrahedra)\n1 2 3 4\n4 3 2 1\n",
           ply + "3 0 1 2\n3 0 1 3\n", one_line}) {
    EXPECT_NO_THROW(EXPECT_FALSE(parse_map(content, "mesh")) << content) << content;
    EXPECT_NO_THROW(EXPECT_EQ(find_tracks({.path = folder.write("mesh", content)}), nullptr) << content)
        << content;
  }
}

}  // namespace
}  // namespace curlew::test
