#include <gtest/gtest.h>

#include <cmath>

#include "element/reference_element.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {
namespace {

class Orders : public testing::TestWithParam<int> {
 protected:
  /// A polynomial of full degree, in which every monomial takes part.
  static double base(const Barycentric& at) { return 0.3 + 0.9 * at[1] - 0.4 * at[2] + 0.6 * at[3]; }

  double row_times_power(const Matrix& matrix, int row) const {
    double sum = 0;
    for (int node = 0; node < element.node_count(); ++node) {
      sum += matrix(row, node) * std::pow(base(element.nodes()[node]), GetParam());
    }
    return sum;
  }

  ReferenceElement element{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(ReferenceElement, Orders, testing::Range(lowest_order, highest_order + 1));

TEST_P(Orders, DifferentiateAndInterpolatePolynomialsExactly) {
  const int order = GetParam();
  const std::array slopes{0.9, -0.4, 0.6};
  for (int direction = 0; direction < 3; ++direction) {
    for (int node = 0; node < element.node_count(); ++node) {
      EXPECT_NEAR(row_times_power(element.derivative(direction), node),
                  order * slopes[direction] * std::pow(base(element.nodes()[node]), order - 1), 1e-12);
    }
  }
  const Barycentric point{0.1, 0.2, 0.3, 0.4};
  EXPECT_NEAR(row_times_power(element.interpolation_to({&point, 1}), 0), std::pow(base(point), order), 1e-14);
}

TEST_P(Orders, HaveDerivativesThatFactorThroughTheOrderBelow) {
  const auto [at_lower_nodes, raise] = element.factored_derivatives();
  ASSERT_EQ(raise.columns(), nodes_per_element(GetParam() - 1));
  std::vector<double> values(element.node_count());
  for (int node = 0; node < element.node_count(); ++node) values[node] = std::sin(1.0 + node * node);
  for (int direction = 0; direction < 3; ++direction) {
    const std::vector<double> expected = element.derivative(direction) * values;
    const std::vector<double> found = raise * (at_lower_nodes[direction] * values);
    for (int node = 0; node < element.node_count(); ++node) EXPECT_NEAR(found[node], expected[node], 1e-12);
  }
}

TEST_P(Orders, IntegrateSquaresExactly) {
  const int order = GetParam();
  double mean = 0;
  for (int row = 0; row < element.node_count(); ++row) {
    double mode = 0;
    for (int node = row; node < element.node_count(); ++node) {
      mode += element.mass_factor()(row, node) * std::pow(element.nodes()[node][2], order);
    }
    mean += mode * mode;
  }
  EXPECT_NEAR(mean * (2 * order + 1) * (2 * order + 2) * (2 * order + 3) / 6, 1, 1e-12);
}

TEST_P(Orders, HaveTheSameNodesOnEveryFace) {
  for (int i = 0; i < element.face_node_count(); ++i) {
    const Barycentric& on_last_face = element.nodes()[element.face_node(3, i)];
    for (int face = 0; face < faces_per_element; ++face) {
      const Barycentric& node = element.nodes()[element.face_node(face, i)];
      EXPECT_NEAR(node[face], 0, 1e-16);
      for (int corner = 0; corner < 3; ++corner) {
        EXPECT_NEAR(node[corner < face ? corner : corner + 1], on_last_face[corner], 1e-15);
      }
    }
  }
}

// The energy estimate rests on this: the integral of u du/dr is that of u² n_r / 2 over the surface.
TEST_P(Orders, IntegrateByParts) {
  const int nodes = element.node_count();
  const auto u = [](int node) { return std::sin(1.0 + node * node); };
  for (int direction = 0; direction < 3; ++direction) {
    std::vector<double> difference(nodes);
    for (int row = 0; row < nodes; ++row) {
      for (int node = 0; node < nodes; ++node) {
        difference[row] += element.derivative(direction)(row, node) * u(node);
      }
      for (const auto& [face, normal] : {std::pair{0, 1.0}, {direction + 1, -1.0}}) {
        for (int i = 0; i < element.face_node_count(); ++i) {
          difference[row] -= element.lift()(row, face * element.face_node_count() + i) * normal *
                             u(element.face_node(face, i)) / 2;
        }
      }
    }
    double integral = 0;
    for (int row = 0; row < nodes; ++row) {
      double left = 0;
      double right = 0;
      for (int node = 0; node < nodes; ++node) {
        left += element.mass_factor()(row, node) * u(node);
        right += element.mass_factor()(row, node) * difference[node];
      }
      integral += left * right;
    }
    EXPECT_NEAR(integral, 0, 1e-13);
  }
}

}  // namespace
}  // namespace curlew::test
