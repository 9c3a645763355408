#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "core/box_tree.hpp"
#include "element/lattice.hpp"
#include "element/reference_element.hpp"
#include "element/shape.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {
namespace {

Barycentric random_point(std::mt19937& random) {
  Barycentric weights{};
  for (double& weight : weights) weight = std::exponential_distribution()(random);
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

TEST(Quadrature, IsExactForTwiceTheOrder) {
  for (int order = lowest_order; order <= highest_order; ++order) {
    const Quadrature rule(order);
    ASSERT_EQ(std::ssize(rule.points), quadrature_points(order));
    EXPECT_GT(*std::min_element(rule.weights.begin(), rule.weights.end()), 0);
    for (const MultiIndex& powers : multi_indices(4, 2 * order)) {
      double exact = 6 / std::tgamma(2 * order + 4);
      for (const int power : powers) exact *= std::tgamma(power + 1);
      double mean = 0;
      for (std::size_t i = 0; i < rule.points.size(); ++i) {
        double term = rule.weights[i];
        for (int corner = 0; corner < 4; ++corner) term *= std::pow(rule.points[i][corner], powers[corner]);
        mean += term;
      }
      EXPECT_NEAR(mean / exact, 1, 1e-13) << order;
    }
  }
}

TEST(Shape, FindsPointsAgainAndKnowsItsBending) {
  std::mt19937 random(1);
  for (int order = 2; order <= highest_order; ++order) {
    const auto map = [](const Barycentric& at) {
      return Point{at[1] + 0.4 * at[2] * at[3], at[2] - 0.3 * at[1] * (1 - at[1]),
                   at[3] + 0.5 * at[1] * at[2]};
    };
    std::vector<Point> nodes;
    for (const Barycentric& point : Lattice::of_order(order).points()) nodes.push_back(map(point));
    const CurvedShape curved(nodes);
    const Shape shape(curved.corners(), &curved);
    for (int trial = 0; trial < 50; ++trial) {
      const Barycentric at = random_point(random);
      EXPECT_LT(norm(shape.position(at) - map(at)), 1e-13);
      EXPECT_TRUE(shape.loose_bounds().contains(map(at)));
      const Barycentric found = shape.weights_of(map(at));
      for (int corner = 0; corner < 4; ++corner) EXPECT_NEAR(found[corner], at[corner], 1e-12);
      EXPECT_LT(norm(shape.deformation(at).y - Point{0.6 * at[1] - 0.3, 1, 0}), 1e-12);
    }
    EXPECT_GT(overshoot(shape.weights_of({0.5, 0.5, 0.5})), 0.1);
  }
}

TEST(BoxTree, FindsWhatASearchOfAllBoxesFinds) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> uniform;
  const auto any_point = [&] { return Point{uniform(random), uniform(random), uniform(random)}; };
  for (const int count : {0, 1, 2, 7, 300}) {
    std::vector<Bounds> boxes(count);
    for (Bounds& box : boxes) {
      for (int i = 0; i < 3; ++i) box.include(any_point());
    }
    const BoxTree tree(boxes);
    for (int trial = 0; trial < 100; ++trial) {
      const Point point = any_point();
      std::vector<int> visits(count);
      tree.for_each_around(point, [&](int box) { ++visits[box]; });
      for (int box = 0; box < count; ++box) EXPECT_EQ(visits[box], boxes[box].contains(point) ? 1 : 0);
    }
  }
}

}  // namespace
}  // namespace curlew::test
