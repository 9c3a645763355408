#include "dg/dft/gram_matrix.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "device/launch.hpp"
#include "dg/dft/add_rows.hpp"

namespace curlew::dg {
namespace {

/// One factor's basis, weighted a few owners at a time, since all of it would be as large as the sums.
class WeightedBasis {
 public:
  WeightedBasis(device::Device& device, const Weighting& weighting, int factor,
                std::vector<BasisVector> basis, std::int64_t most_owners)
      : device_(&device),
        weighting_(weighting),
        factor_(factor),
        width_(padded_to(AddToGram::tile, static_cast<int>(basis.size()))),
        nodal_(device, most_owners * weighting.values_per_owner() * width_),
        weighted_(device, most_owners * weighting.weighted_per_owner() * width_) {
    basis.resize(width_, basis.back());
    vectors_ = {device, basis};
  }

  int width() const { return width_; }
  const double* rows() const { return weighted_.data(); }

  void load(std::int64_t first_owner, std::int64_t owners) const {
    const int each = weighting_.values_per_owner();
    for_each(*device_, owners * each * width_,
             InterleaveVectors{vectors_.data(), width_, first_owner * each, nodal_.data()});
    for_each(*device_, owners * weighting_.points * width_,
             WeighColumns{weighting_, factor_, width_, first_owner, nodal_.data(), weighted_.data()});
  }

 private:
  device::Device* device_;
  Weighting weighting_;
  int factor_, width_;
  device::Buffer<BasisVector> vectors_;
  device::Buffer<double> nodal_, weighted_;
};

}  // namespace

std::vector<double> gram_matrix(const PowerSpectra& fields,
                                const std::vector<std::vector<BasisVector>>& bases) {
  const Discretisation& space = fields.solver().space();
  const Weighting weighting = fields.weighting();
  const std::int64_t rows = std::ssize(bases.front()), columns = std::ssize(bases.back());
  const std::int64_t owners = std::ssize(fields.owners().value());
  // A CPU wants the numbers in its cache, and a GPU wants few launches.
  const std::int64_t numbers_at_once = space.device.backend() == device::Backend::cuda ? 1 << 20 : 1 << 17;
  const std::int64_t at_once = 1 + numbers_at_once / (std::max(rows, columns) * weighting.values_per_owner());

  std::vector<double> gram(rows * columns);
  space.ranks.together([&] {
    std::vector<WeightedBasis> factors;
    factors.reserve(bases.size());
    for (int factor = 0; factor < std::ssize(bases); ++factor) {
      factors.emplace_back(space.device, weighting, factor, bases[factor], std::min(at_once, owners));
    }
    const WeightedBasis &left = factors.front(), &right = factors.back();
    const std::int64_t size = std::int64_t{left.width()} * right.width();
    const auto of_slices = device::Buffer<double>::zeros(space.device, AddToGram::slices * size);
    for (std::int64_t first = 0; first < owners; first += at_once) {
      const std::int64_t count = std::min(at_once, owners - first);
      for (const WeightedBasis& factor : factors) factor.load(first, count);
      const AddToGram add{count * weighting.weighted_per_owner(),
                          left.width(),
                          right.width(),
                          left.rows(),
                          right.rows(),
                          of_slices.data()};
      for_each(space.device, add.items(), add);
    }
    const device::Buffer<double> total(space.device, size);
    for_each(space.device, size, AddRows{of_slices.data(), AddToGram::slices, size, total.data()});

    const std::vector<double> padded = total.to_host();
    for (std::int64_t i = 0; i < rows; ++i) {
      for (std::int64_t j = 0; j < columns; ++j) {
        const bool is_mirrored = factors.size() == 1 && j < i;
        gram[i * columns + j] = is_mirrored ? padded[j * right.width() + i] : padded[i * right.width() + j];
      }
    }
  });
  space.ranks.sum(gram);
  return gram;
}

}  // namespace curlew::dg
