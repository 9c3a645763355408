#include "monitors/resonance/surface_peak.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <span>

#include "parallel/gather.hpp"

namespace curlew::monitors {
namespace {

/// A fit does not reach round a corner of the wall.
constexpr double least_cosine = 0.5;

/// The means over each face, with the face's area.
std::vector<WallSample> faces_of(std::span<const WallSample> samples, int per_face) {
  std::vector<WallSample> faces;
  for (; !samples.empty(); samples = samples.subspan(per_face)) {
    WallSample sum{};
    for (const WallSample& own : samples.first(per_face)) {
      sum = {sum.position + own.area * own.position, sum.normal + own.area * own.normal, sum.area + own.area,
             sum.value + own.area * own.value};
    }
    faces.push_back(
        {1 / sum.area * sum.position, 1 / norm(sum.normal) * sum.normal, sum.area, sum.value / sum.area});
  }
  return faces;
}

void keep_strongest(std::vector<WallSample>& faces) {
  constexpr std::size_t candidates = 12;
  std::ranges::sort(faces, std::greater{}, &WallSample::value);
  faces.resize(std::min(faces.size(), candidates));
}

/// Moving least squares, under a Gaussian weight of this radius.
double fitted_at(const WallSample& centre, const std::vector<WallSample>& patch, double radius) {
  using Terms = Eigen::Matrix<double, 6, 1>;
  const Point aside = cross(centre.normal, std::abs(centre.normal.x) < 0.5 ? Point{1, 0, 0} : Point{0, 1, 0});
  const Point first = 1 / norm(aside) * aside, second = cross(centre.normal, first);
  Eigen::Matrix<double, 6, 6> normal = Eigen::Matrix<double, 6, 6>::Zero();
  Terms moments = Terms::Zero();
  for (const WallSample& own : patch) {
    const Point way = 1 / radius * (own.position - centre.position);
    if (dot(own.normal, centre.normal) < least_cosine) continue;
    const double u = dot(way, first), v = dot(way, second), weight = own.area * std::exp(-dot(way, way));
    const Terms terms(1, u, v, u * u, u * v, v * v);
    normal += weight * terms * terms.transpose();
    moments += weight * own.value * terms;
  }
  normal.diagonal().tail<5>().array() += 1e-6 * normal(0, 0);  // a sliver may not fix all terms
  const Terms fit = normal.ldlt().solve(moments);

  // The summit may lie between the samples.
  const Eigen::Vector2d slope = fit.segment<2>(1);
  const Eigen::LLT<Eigen::Matrix2d> bend(-Eigen::Matrix2d{{2 * fit[3], fit[4]}, {fit[4], 2 * fit[5]}});
  if (bend.info() != Eigen::Success) return fit[0];
  const Eigen::Vector2d summit = bend.solve(slope);
  return fit[0] + (summit.norm() < 0.5 ? slope.dot(summit) / 2 : 0);
}

}  // namespace

double surface_peak(const std::vector<WallSample>& samples, int per_face, int order, double wave_number,
                    const parallel::Communicator& ranks) {
  std::vector<WallSample> faces = faces_of(samples, per_face);
  keep_strongest(faces);
  faces = gathered(ranks, faces);
  keep_strongest(faces);

  double peak = 0;
  for (const WallSample& face : faces) {
    // The error oscillates once over about two nodes, but a quadratic follows only a radian of a wave.
    const double edge = 1.5 * std::sqrt(face.area),
                 radius = std::clamp(0.5 / wave_number, 0.7 * edge / order, 2 * edge / order);
    std::vector<WallSample> patch;
    std::ranges::copy_if(samples, std::back_inserter(patch), [&](const WallSample& own) {
      return norm(own.position - face.position) < edge + 3 * radius;
    });
    patch = gathered(ranks, patch);
#pragma omp parallel for schedule(dynamic, 8) reduction(max : peak)
    for (const WallSample& own : patch) {
      if (norm(own.position - face.position) < edge) peak = std::max(peak, fitted_at(own, patch, radius));
    }
  }
  return peak;
}

}  // namespace curlew::monitors
