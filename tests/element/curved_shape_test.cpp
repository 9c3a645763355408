#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "element/curved_shape.hpp"
#include "element/nodes.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {
namespace {

CurvedShape shape_of(int order, const std::function<Point(const Point&)>& map) {
  std::vector<Point> nodes;
  for (const MultiIndex& i : multi_indices(4, order)) {
    EXPECT_EQ(place_of({i[0], i[1], i[2], i[3]}), std::ssize(nodes));
    nodes.push_back(map((1.0 / order) * convert<double>(Vec3<int>{i[1], i[2], i[3]})));
  }
  return CurvedShape(std::move(nodes));
}

TEST(CurvedShape, HasTheExactVolumeWhateverTheOrderOfItsCorners) {
  for (int order = 2; order <= CurvedShape::highest_geometry_order; ++order) {
    // The Jacobian is 1 + x, whose mean is 5/4.
    const CurvedShape shape = shape_of(order, [](const Point& at) {
      return Point{at.x, at.y + at.z * at.z, at.z * (1 + at.x)};
    });
    EXPECT_TRUE(CurvedShape(shape).flatten_slight_bulges());
    std::array corners{0, 1, 2, 3};
    do {
      const CurvedShape turned = shape.renumbered(corners);
      EXPECT_EQ(turned.corners()[1], shape.corners()[corners[1]]);
      EXPECT_NEAR(turned.volume(), 1.25 / 6, 1e-12);
      EXPECT_FALSE(turned.find_fold());
    } while (std::next_permutation(corners.begin(), corners.end()));
  }
}

TEST(CurvedShape, FindsAFoldThatNoCornerShows) {
  // The Jacobian is (x - 0.3)² + floor, so a slightly negative floor folds a thin slab around x = 0.3.
  const auto with_floor = [](double floor) {
    return shape_of(3, [=](const Point& at) {
      return Point{std::pow(at.x - 0.3, 3) / 3 + floor * at.x, at.y, at.z};
    });
  };
  EXPECT_TRUE(with_floor(-1e-4).find_fold());
  EXPECT_FALSE(with_floor(2e-3).find_fold());
}

}  // namespace
}  // namespace curlew::test
