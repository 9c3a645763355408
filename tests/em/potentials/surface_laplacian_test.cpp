#include <gtest/gtest.h>

#include <numeric>

#include "core/constants.hpp"
#include "em/potentials/surface_laplacian.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {
namespace {

/// The lowest Neumann modes of a regular polygon in the unit circle. The mesh has the polygon's symmetry.
std::vector<SurfaceLaplacian::Mode> modes_of_polygon(int sides, int order) {
  const auto corner = [&](int i) {
    return Point{std::cos(two_pi * (i % sides) / sides), std::sin(two_pi * (i % sides) / sides), 0};
  };
  std::vector<FaceShape> faces;
  faces.reserve(sides);
  for (int i = 0; i < sides; ++i) faces.push_back(FaceShape::of({{Point{}, corner(i), corner(i + 1)}}));
  return SurfaceLaplacian(faces, order, {}).lowest_modes({});
}

TEST(SurfaceLaplacian, FindsBothModesOfAnExactlyDegeneratePair) {
  for (const int sides : {3, 4, 6, 48}) {
    for (int order = 3; order <= 7; ++order) {
      const std::vector<SurfaceLaplacian::Mode> modes = modes_of_polygon(sides, order);
      ASSERT_EQ(modes.size(), 2);
      EXPECT_NEAR(modes[0].wave_number, modes[1].wave_number, 1e-10) << sides << " sides, order " << order;
      const std::vector<double>&a = modes[0].shape, &b = modes[1].shape;
      const double overlap = std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
      EXPECT_NEAR(overlap / std::inner_product(a.begin(), a.end(), a.begin(), 0.0), 0, 1e-8);
    }
  }
}

TEST(SurfaceLaplacian, GivesTheCutoffsOfSquareAndRoundGuides) {
  EXPECT_NEAR(modes_of_polygon(4, 7).at(0).wave_number, two_pi / 2 / std::sqrt(2), 1e-7);
  EXPECT_NEAR(modes_of_polygon(192, 5).at(0).wave_number, 1.84118, 3e-4);
}

}  // namespace
}  // namespace curlew::test
