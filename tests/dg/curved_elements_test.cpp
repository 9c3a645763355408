// Curved and anisotropic elements.
#include <fmt/format.h>

#include <Eigen/Cholesky>

#include "dg/access/snapshot.hpp"
#include "dg/space/piola_map.hpp"
#include "mesh/topology/bend.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

/// The energy that the weight-adjusted scheme keeps, by dense algebra: q M M_W⁻¹ M q on each element.
class SchemeNorm {
 public:
  explicit SchemeNorm(const Solver& solver) : space_(solver.space()), snapshot_(solver) {
    const Quadrature& rule = space_.element.quadrature();
    mass_ = weighted_mass([](const Barycentric& /*at*/) { return Tensor::identity(); }, rule);
    for (const PartElement& element : space_.part.elements) {
      const Material& material = space_.media.material(element.regions);
      for (const Tensor& constant : {material.permittivity.tensor(), material.permeability.tensor()}) {
        weighted_.emplace_back(weighted_mass(
            [&](const Barycentric& at) {
              return PiolaMap{space_.part.shape(element).deformation(at)}.weight(inverse(constant));
            },
            rule));
      }
    }
  }

  double operator()() {
    snapshot_.capture();
    snapshot_.wait();
    double energy = 0;
    for (int element = 0; element < space_.part.size(); ++element) {
      const ElementFields fields = snapshot_.read(LocalElement{element});
      for (int field = 0; field < 2; ++field) {
        Eigen::VectorXd q(mass_.rows());
        for (int i = 0; i < q.size(); ++i) {
          q[i] = field == 0 ? fields[i / 3].E[i % 3] : si::z0 * fields[i / 3].H[i % 3];
        }
        const Eigen::VectorXd moments = mass_ * q;
        energy += curlew::volume_of(space_.part.elements[element].corners) *
                  moments.dot(weighted_[2 * element + field].solve(moments));
      }
    }
    return si::eps0 * energy / 2;
  }

 private:
  Eigen::MatrixXd weighted_mass(const std::function<Tensor(const Barycentric&)>& weight,
                                const Quadrature& rule) const {
    const Matrix& values = space_.element.to_quadrature();
    const int size = 3 * values.columns();
    Eigen::MatrixXd mass = Eigen::MatrixXd::Zero(size, size);
    for (int point = 0; point < values.rows(); ++point) {
      const Tensor w = rule.weights[point] * weight(rule.points[point]);
      const std::array rows{w.x, w.y, w.z};
      for (int i = 0; i < size; ++i) {
        for (int j = 0; j < size; ++j) {
          mass(i, j) += values(point, i / 3) * values(point, j / 3) * rows[i % 3][j % 3];
        }
      }
    }
    return mass;
  }

  const Discretisation& space_;
  Snapshot snapshot_;
  Eigen::MatrixXd mass_;
  std::vector<Eigen::LLT<Eigen::MatrixXd>> weighted_;
};

void expect_norm_never_to_rise(const Problem& problem, int order, const std::optional<ExactFields>& start,
                               int steps, Backend backend) {
  Rig rig(problem, {order, Precision::float64, PipelineKind::fused}, backend);
  start ? rig.start_from(*start) : rig.start_from_noise();
  SchemeNorm norm(rig.solver());
  const double first = norm();
  EXPECT_NEAR(rig.energy() / first, 1, start ? 1e-4 : 0.05);
  Worst highest;
  double last = 1;
  for (int step = 0; step < steps;) {
    const int stride = step < 200 ? 1 : 200;
    rig.take_steps(stride);
    step += stride;
    const double ratio = norm() / first;
    ASSERT_LE(ratio, last + 1e-12) << "step " << step;
    highest.note(last = ratio);
  }
  fmt::print("order {}: highest energy over the first: 1 {:+.1e}, last {:.6f}\n", order, highest.value() - 1,
             last);
}

/// The ball's lowest mode, at its start: TM with l = 1.
constexpr double ball_wave_number = 2.743707269992;
EH<double> ball_mode(const Point& at, double /*time*/) {
  const double x = std::max(ball_wave_number * norm(at), 1e-3);
  return {{}, (std::sin(x) / x - std::cos(x)) / (x * x * si::z0) * cross({0.6, 0, 0.8}, at)};
}

double error_of_ball(int n, int order, int geometry_order, Backend backend) {
  Rig rig({[=] { return curved_ball(n, geometry_order); }}, {order, Precision::float64, PipelineKind::fused},
          backend);
  rig.start_from(ball_mode);
  const std::vector<Resonance> modes = rig.resonances({1e8, 1.6e8}, 4e-8, {});
  EXPECT_EQ(modes.size(), 1U);
  const double error = std::abs(two_pi * modes.at(0).frequency / (si::c0 * ball_wave_number) - 1);
  fmt::print("{} elements of geometry {} at order {}: {:.2e}\n", 8 * n * n * n, geometry_order, order, error);
  return error;
}

constexpr std::string_view crystal = R"(material = [
    {regions = 1, permittivity = [[3, 0.5, -1], [0.5, 2, 0.3], [-1, 0.3, 5]], permeability = [1, 2, 0.7]},
    {regions = 2}])";

TestBox two_regions(int cells) {
  return {.cells = {cells, cells, cells}, .jitter = 0.1, .region = [](const Point& at) {
            return at.x < 0.5 ? 1 : 2;
          }};
}

using Curved = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Curved);
using LongCurved = OnGpu;

TEST_P(Curved, ElementsKeepTheOrderOfConvergence) {
  for (int order = 1; order <= 3; ++order) {
    std::vector<double> errors;
    for (const int cells : {4, 8}) {
      Rig rig({swirled(TestBox{.cells = {cells, cells, cells}}, 0.03)},
              {order, Precision::float64, PipelineKind::fused}, GetParam());
      rig.start_from(cube_mode);
      rig.run_to(1e-9);
      errors.push_back(rig.error_from(cube_mode));
    }
    fmt::print("order {}: {:.1e}, at a rate of {:.2f}\n", order, errors[1], std::log2(errors[0] / errors[1]));
    EXPECT_GT(std::log2(errors[0] / errors[1]), order + 0.6);
  }
}

TEST_P(Curved, ASpheresLowestModeConvergesFasterThanTheCube) {
  for (const int geometry_order : {2, 3}) {
    const double coarse = error_of_ball(2, 3, geometry_order, GetParam());
    const double fine = error_of_ball(4, 3, geometry_order, GetParam());
    EXPECT_GT(coarse / fine, 8);
  }
}

TEST_F(LongCurved, ASpheresLowestModeReachesOnePartInTenThousand) {
  for (const int geometry_order : {2, 3}) {
    const double coarse = error_of_ball(4, 3, geometry_order, Backend::cuda);
    const double fine = error_of_ball(8, 3, geometry_order, Backend::cuda);
    EXPECT_GT(coarse / fine, 8);
    EXPECT_LT(fine, 1e-4);
  }
}

TEST_P(Curved, TheSchemesNormNeverRises) {
  expect_norm_never_to_rise({[] { return curved_ball(1, 3); }}, 2, std::nullopt, 100'000, GetParam());
  expect_norm_never_to_rise(problem_on(swirled(two_regions(2)), std::string(crystal)), 3, std::nullopt, 5'000,
                            GetParam());
}

TEST_F(LongCurved, TheSchemesNormOfAResolvedModeNeverRises) {
  expect_norm_never_to_rise({[] { return curved_ball(3, 3); }}, 4, ball_mode, 100'000, Backend::cuda);
  expect_norm_never_to_rise(problem_on(swirled(two_regions(4)), std::string(crystal)), 3, std::nullopt,
                            100'000, Backend::cuda);
}

TEST_P(Curved, OnlyElementsThatAreCurvedPay) {
  const auto dented = [] {
    return bent(TestBox{.cells = {8, 8, 8}}(), 2, [](const Point& at) {
      return at + Point{std::pow(std::max(0.0, at.x - 0.875), 2), 0, 0};
    });
  };
  const Scheme scheme{3, Precision::float32, PipelineKind::split};
  const auto bytes_of = [&](const Problem& problem) {
    return static_cast<double>(Rig(problem, scheme, GetParam()).solver().space().device.peak_bytes());
  };
  const double weights = 8 * 8 * 6 * quadrature_points(3) * 6 * 4;
  EXPECT_NEAR((bytes_of({dented}) - bytes_of({TestBox{.cells = {8, 8, 8}}})) / weights, 1, 0.03);
}

TEST_P(Curved, ABoxOfCrystalKeepsItsModesWhenBothAreTurned) {
  const Tensor turn{{2.0 / 3, -1.0 / 3, 2.0 / 3}, {2.0 / 3, 2.0 / 3, -1.0 / 3}, {-1.0 / 3, 2.0 / 3, 2.0 / 3}};
  const TestBox box{.cells = {3, 3, 2}, .bounds = {{-0.5, -0.4, -0.3}, {0.5, 0.4, 0.3}}, .jitter = 0.1};
  // With E along one axis, a mode sees that permittivity and the permeabilities along the other two.
  const auto mode = [](double across, double along) { return si::c0 / 2 * std::sqrt(across + along); };
  const std::array exact{mode(1 / (4 * 1.5), 1 / (0.64 * 4)), mode(1 / (3 * 1.2), 1 / (0.36 * 3))};
  for (const Tensor& rotation : {Tensor::identity(), turn}) {
    const auto turned = [&](double x, double y, double z) {
      return RelativeConstant(rotation * Tensor::diagonal(x, y, z) * transposed(rotation));
    };
    const Band band{1e8, 1.8e8};
    Rig rig({[&] { return bent(box(), 1, [&](const Point& at) { return rotation * at; }); },
             {material_in(1, {turned(2, 3, 4), turned(1, 1.5, 1.2)})},
             {},
             {dipole_at(rotation * Point{0.1, 0.07, 0.05}, rotation * Point{0, 1, 1}, band)}},
            {4, Precision::float32, PipelineKind::fused}, GetParam());
    const std::vector<Resonance> modes = rig.resonances(band, 1e-7, {});
    for (const double frequency : exact) {
      EXPECT_THAT(modes, testing::Contains(testing::Field(&Resonance::frequency,
                                                          testing::DoubleNear(frequency, 1e-5 * frequency))));
    }
  }
}

}  // namespace
}  // namespace curlew::test
