#include "monitors/network/network_forms.hpp"

#include <Eigen/Dense>

namespace curlew::monitors {
namespace {

using Eigen::MatrixXcd;
using RowMajor = Eigen::Matrix<Complex, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// `currents` takes the modes' currents to the new ones. The voltages follow, since the power stays.
io::NetworkPoint transformed(io::NetworkPoint point, const MatrixXcd& currents,
                             const std::vector<Complex>& ohms) {
  const Eigen::Index count = currents.rows();
  Eigen::Map<RowMajor> s(point.scattering.data(), count, count);
  const auto roots_of = [&](const std::vector<Complex>& each) -> MatrixXcd {
    return Eigen::VectorXcd::Map(each.data(), count).cwiseSqrt().asDiagonal();
  };
  const MatrixXcd one = MatrixXcd::Identity(count, count), before = roots_of(point.impedances),
                  after = roots_of(ohms);
  const MatrixXcd v = (currents.transpose() * after).inverse() * before * (one + s);
  const MatrixXcd i = after * currents * before.inverse() * (one - s);
  s = (v - i) * (v + i).inverse();
  point.impedances = ohms;
  return point;
}

/// How many conductors start at this line, or 0 unless it is the first of a port that lists all its TEM
/// modes.
int conductors_from(const em::NumberedLine& first) {
  const auto count = static_cast<int>(first.line->table().samples.front().currents.size());
  return first.line == first.port->lines().data() && count <= first.port->model().listed ? count : 0;
}

bool starts_pairs(const em::NumberedLine& first) {
  return conductors_from(first) > 0 && first.port->model().has_pairs;
}

}  // namespace

io::NetworkPoint renormalised(const io::NetworkPoint& modal, const std::vector<double>& ohms) {
  return transformed(modal, MatrixXcd::Identity(std::ssize(ohms), std::ssize(ohms)),
                     {ohms.begin(), ohms.end()});
}

bool has_several_conductors(std::span<const em::NumberedLine> lines) {
  return std::ranges::any_of(lines, [](const em::NumberedLine& each) { return conductors_from(each) > 1; });
}

bool has_pairs(std::span<const em::NumberedLine> lines) { return std::ranges::any_of(lines, starts_pairs); }

io::NetworkPoint by_conductor(const io::NetworkPoint& modal, std::span<const em::NumberedLine> lines,
                              double ohms, bool is_mixed) {
  MatrixXcd currents = MatrixXcd::Identity(std::ssize(lines), std::ssize(lines));
  std::vector<Complex> references = modal.impedances;
  for (Eigen::Index first = 0; first < currents.rows(); ++first) {
    const int count = conductors_from(lines[first]);
    if (lines[first].port->settings().is_lumped()) references[first] = ohms;
    for (Eigen::Index mode = first; count > 0 && mode < first + count; ++mode) {
      references[mode] = ohms;
      // A single conductor keeps its port's polarity.
      if (count > 1) {
        currents.col(mode).segment(first, count) =
            Eigen::VectorXcd::Map(lines[mode].line->table().at(modal.hertz).currents.data(), count);
      }
    }
    for (Eigen::Index row = first; is_mixed && starts_pairs(lines[first]) && row < first + count; row += 2) {
      currents.middleRows<2>(row) = Eigen::Matrix2cd{{0.5, -0.5}, {1, 1}} * currents.middleRows<2>(row);
      references[row] = 2 * ohms;
      references[row + 1] = ohms / 2;
    }
  }
  return transformed(modal, currents, references);
}

}  // namespace curlew::monitors
