#include "monitors/resonance/trial_basis.hpp"

namespace curlew::monitors {
namespace {

using Eigen::Index;
using Eigen::MatrixXcd;
using Eigen::MatrixXd;

constexpr int parts_per_vector = 4;

MatrixXd as_eigen(const Matrix& matrix) {
  return MatrixXd::Map(matrix.values().data(), matrix.columns(), matrix.rows()).transpose();
}

/// Multiplies by the mass matrices of the elements, with their media and curved shapes.
class EnergyWeights {
 public:
  explicit EnergyWeights(const dg::Discretisation& space)
      : space_(space), to_points_(as_eigen(space.element.to_quadrature())) {
    const MatrixXd factor = as_eigen(space.element.mass_factor());
    mass_ = factor.transpose() * factor;
  }

  /// The rows are [component][node].
  void apply(const mesh::PartElement& element, MatrixXd& block) const {
    const element::Shape shape = space_.part.shape(element);
    const double volume = volume_of(element.corners) / std::pow(space_.scales.metres(), 3);
    const std::array constants{volume * space_.media.permittivity(element),
                               volume * space_.media.permeability(element)};
    auto by_node = MatrixXd::Map(block.data(), mass_.rows(), block.size() / mass_.rows());
    MatrixXd values = (shape.is_curved() ? to_points_ : mass_) * by_node;
    const element::Quadrature& rule = space_.element.quadrature();
    for (Index row = 0; row < values.rows(); ++row) {
      std::array weights = constants;
      for (std::size_t i = 0; shape.is_curved() && i < weights.size(); ++i) {
        weights[i] = rule.weights[row] *
                     inverse(dg::PiolaMap{shape.deformation(rule.points[row])}.weight(inverse(constants[i])));
      }
      for (Index column = 0; column < values.cols(); column += 3) {
        const Point weighted = weights[column / 3 % 2] *
                               Point{values(row, column), values(row, column + 1), values(row, column + 2)};
        for (int axis = 0; axis < 3; ++axis) values(row, column + axis) = weighted[axis];
      }
    }
    by_node = shape.is_curved() ? MatrixXd(to_points_.transpose() * values) : values;
  }

 private:
  const dg::Discretisation& space_;
  MatrixXd to_points_, mass_;
};

/// Adds up `term(i)` for each i below `count`, over all threads and ranks.
template <class Sum>
Sum total_of(int count, Sum zero, const parallel::Communicator& ranks, const auto& term) {
  // Fixed slices keep the order of the additions for any number of threads.
  constexpr int slices = 32;
  std::vector<Sum> sums(slices, zero);
#pragma omp parallel for schedule(dynamic)
  for (int slice = 0; slice < slices; ++slice) {
    for (int i = slice; i < count; i += slices) sums[slice] += term(i);
  }
  for (const Sum& each : sums) zero += each;
  constexpr int parts = Eigen::NumTraits<typename Sum::Scalar>::IsComplex ? 2 : 1;
  ranks.sum(std::span(reinterpret_cast<double*>(zero.data()), parts * zero.size()));
  return zero;
}

}  // namespace

void TrialBasis::add(const dg::VolumeDft::Copy& sums, const dg::VolumeDft::Copy& later, Complex turn,
                     double scale) {
  Eigen::MatrixXf& vector = vectors_.emplace_back(rows(), parts_per_vector);
  const int nodes = space_.element.node_count();
#pragma omp parallel for
  for (int index = 0; index < space_.part.size(); ++index) {
    const mesh::LocalElement element{index};
    for (const int part : {0, 1}) {
      const Complex unit = part == 0 ? 1 : Complex(0, -1);
      const dg::ElementFields own = sums.read(element, unit), turned = sums.read(element, unit * turn),
                              next = later.read(element, unit);
      for (int node = 0; node < nodes; ++node) {
        const EH<double> x = dg::Scales::from_si(own[node]),
                         y = dg::Scales::from_si(1 / scale * (next[node] - turned[node]));
        for (int i = 0; i < field_components; ++i) {
          const Index row = index * rows_per_element() + Index{i} * nodes + node;
          vector(row, part) = static_cast<float>((i < 3 ? x.E : x.H)[i % 3]);
          vector(row, 2 + part) = static_cast<float>((i < 3 ? y.E : y.H)[i % 3]);
        }
      }
    }
  }
}

MatrixXd TrialBasis::rows_of(int element, int count, int first, int end) const {
  MatrixXd block(count * rows_per_element(), parts_per_vector * (end - first));
  for (Index i = first; i < end; ++i) {
    block.middleCols<parts_per_vector>(parts_per_vector * (i - first)) =
        vectors_[i].middleRows(element * rows_per_element(), block.rows()).cast<double>();
  }
  return block;
}

MatrixXcd TrialBasis::fields_in(int element) const {
  MatrixXcd block(rows_per_element(), size());
  for (Index i = 0; i < size(); ++i) {
    const auto own = vectors_[i].middleRows(element * rows_per_element(), block.rows());
    block.col(i).real() = own.col(0).cast<double>();
    block.col(i).imag() = own.col(1).cast<double>();
  }
  return block;
}

void TrialBasis::update_products() {
  constexpr int most_at_once = 16;  // which bounds the memory of the partial sums
  while (products_.rows() < Index{2} * size()) {
    add_products_up_to(std::min(size(), static_cast<int>(products_.rows() / 2) + most_at_once));
  }
}

void TrialBasis::add_products_up_to(int end) {
  const Index known = products_.rows(), all = Index{2} * end;
  const int first = static_cast<int>(known / 2), elements = space_.part.size();
  constexpr int chunk = 4;
  const EnergyWeights weights(space_);
  const auto parts =
      total_of<MatrixXd>(groups_of(chunk, elements), MatrixXd::Zero(2 * all, 2 * (all - known)), space_.ranks,
                         [&](int number) -> MatrixXd {
                           const int count = std::min(chunk, elements - number * chunk);
                           MatrixXd weighted(count * rows_per_element(), 2 * (all - known));
                           for (int i = 0; i < count; ++i) {
                             MatrixXd own = rows_of(number * chunk + i, 1, first, end);
                             weights.apply(space_.part.elements[number * chunk + i], own);
                             weighted.middleRows(i * rows_per_element(), rows_per_element()) = own;
                           }
                           return rows_of(number * chunk, count, 0, end).transpose() * weighted;
                         });
  products_.conservativeResize(all, all);
  for (Index j = known; j < all; ++j) {
    for (Index i = 0; i <= j; ++i) {
      const Eigen::Matrix2d own = parts.block<2, 2>(2 * i, 2 * (j - known));
      products_(i, j) = {own.trace(), own(0, 1) - own(1, 0)};
      products_(j, i) = std::conj(products_(i, j));
    }
  }
}

dg::PhasorField TrialBasis::field_of(const Eigen::VectorXcd& shares) const {
  dg::PhasorField field(space_);
  const Index nodes = space_.element.node_count();
#pragma omp parallel for
  for (int element = 0; element < space_.part.size(); ++element) {
    const Eigen::VectorXcd values = fields_in(element) * shares;
    for (Index node = 0; node < nodes; ++node) {
      EH<double> real{}, imaginary{};
      for (int i = 0; i < field_components; ++i) {
        (i < 3 ? real.E : real.H)[i % 3] = values[i * nodes + node].real();
        (i < 3 ? imaginary.E : imaginary.H)[i % 3] = values[i * nodes + node].imag();
      }
      field.real[element][node] = dg::Scales::to_si(real);
      field.imaginary[element][node] = dg::Scales::to_si(imaginary);
    }
  }
  return field;
}

MatrixXcd TrialBasis::skewed_products(const MatrixXcd& shares) const {
  const EnergyWeights weights(space_);
  const Bounds& bounds = space_.part.outline.bounds;
  const Index count = shares.cols(), nodes = space_.element.node_count();
  return total_of<MatrixXcd>(
      space_.part.size(), MatrixXcd::Zero(count, count), space_.ranks, [&](int index) -> MatrixXcd {
        const mesh::PartElement& element = space_.part.elements[index];
        const Point at =
            1 / bounds.longest_side() * (centroid_of(element.corners) - 0.5 * (bounds.min + bounds.max));
        // The weight is even about the middle, so that it parts the modes by their symmetry.
        const double by_place = 1 + at.x * at.x + 0.6 * at.y * at.y + 0.3 * at.z * at.z;
        MatrixXcd own = fields_in(index) * shares;
        for (Index i = 0; i < field_components; ++i) {
          own.middleRows(i * nodes, nodes) *= i < 3 ? by_place * static_cast<double>(i + 1) : 0;
        }
        MatrixXd real = own.real(), imaginary = own.imag();
        weights.apply(element, real);
        weights.apply(element, imaginary);
        return own.adjoint() * (real + Complex(0, 1) * imaginary);
      });
}

void TrialBasis::serialize(const checkpoint::State& state) {
  int count = size();
  state.common("count", count);
  vectors_.resize(count, Eigen::MatrixXf(rows(), parts_per_vector));
  const checkpoint::RowLayout layout = checkpoint::RowLayout::of(
      checkpoint::all_elements_of(space_.part), [&](int element) { return element * rows_per_element(); },
      {{parts_per_vector, rows()}, {rows_per_element(), 1}});
  for (int i = 0; i < count; ++i) {
    state.rows<float>(std::to_string(i), {{std::span(vectors_[i].data(), vectors_[i].size()), layout}});
  }
  if (state.is_restoring()) update_products();
}

}  // namespace curlew::monitors
