#include "monitors/resonance/close_modes.hpp"

#include <Eigen/Eigenvalues>

#include "monitors/resonance/wall_meter.hpp"

namespace curlew::monitors {
namespace {

using Pairs = std::vector<RitzPair>;

/// Relative distances in frequency. No machined cavity is true to the first, so only a symmetry or an
/// accident brings unlike modes so close. Within the second, the search cannot tell modes apart.
constexpr double accidental = 2e-5, degenerate = 3e-6;
/// Modes are unlike if their losses in the walls differ by this factor.
constexpr double unlike = 1.05;

std::vector<Pairs> clusters_of(Pairs pairs, double distance, const auto& rate_of) {
  std::vector<Pairs> clusters;
  while (!pairs.empty()) {
    const Complex first = rate_of(pairs.front());
    const auto others = std::stable_partition(pairs.begin(), pairs.end(), [&](const RitzPair& pair) {
      return std::abs(rate_of(pair) - first) < distance * first.imag();
    });
    clusters.emplace_back(pairs.begin(), others);
    pairs.erase(pairs.begin(), others);
  }
  return clusters;
}

Eigen::MatrixXcd products_of(const std::vector<std::vector<Complex>>& currents,
                             const parallel::Communicator& ranks, const auto& is_wanted) {
  const Eigen::Index count = std::ssize(currents);
  const auto of = [&](Eigen::Index i) {
    return Eigen::VectorXcd::Map(currents[i].data(), std::ssize(currents[i]));
  };
  Eigen::MatrixXcd products = Eigen::MatrixXcd::Zero(count, count);
  for (Eigen::Index i = 0; i < count; ++i) {
    for (Eigen::Index j = 0; j < count; ++j) {
      if (is_wanted(i, j)) products(i, j) = of(i).dot(of(j));
    }
  }
  ranks.sum(std::span(reinterpret_cast<double*>(products.data()), 2 * products.size()));
  return products;
}

/// Any loss in the walls, however small, parts unlike modes, into those whose currents are orthogonal.
std::vector<Pairs> families_of(const Pairs& cluster, const TrialBasis& basis,
                               const dg::Discretisation& space) {
  if (cluster.size() == 1) return {cluster};
  const Pairs all = from_the_root(space.ranks, [&] { return orthonormal(basis.products(), cluster); });
  std::vector<std::vector<Complex>> currents;
  for (const RitzPair& pair : all) {
    currents.push_back(
        space.ranks.make_together([&] { return wall_currents(basis.field_of(shares_of({pair})), space); }));
  }
  const Eigen::MatrixXcd form = products_of(currents, space.ranks, [](auto, auto) { return true; });
  const Eigen::VectorXd losses = form.selfadjointView<Eigen::Lower>().eigenvalues();
  const Pairs by_loss =
      from_the_root(space.ranks, [&] { return diagonal_in(form, shares_of(all), basis.products()); });
  std::vector<Pairs> families(1);
  for (Eigen::Index i = 0; i < losses.size(); ++i) {
    if (space.ranks.max(i > 0 && losses[i] > unlike * losses[i - 1] ? 1 : 0) == 1) families.emplace_back();
    families.back().push_back(by_loss[i]);
  }
  if (families.size() == 1) return {cluster};
  for (Pairs& family : families) {
    family = from_the_root(space.ranks, [&] { return ritz_pairs_within(basis.products(), family); });
  }
  return families;
}

Pairs along_the_axes(const Pairs& like, const TrialBasis& basis, const parallel::Communicator& ranks) {
  if (like.size() == 1) return like;
  const Eigen::MatrixXcd shares =
      shares_of(from_the_root(ranks, [&] { return orthonormal(basis.products(), like); }));
  const Eigen::MatrixXcd form = basis.skewed_products(shares);
  return from_the_root(ranks, [&] { return diagonal_in(form, shares, basis.products()); });
}

}  // namespace

Pairs with_degenerate_ones_parted(Pairs pairs, const TrialBasis& basis,
                                  const std::function<Complex(const RitzPair&)>& rate_of,
                                  const dg::Discretisation& space) {
  Pairs all;
  for (const Pairs& cluster : clusters_of(std::move(pairs), accidental, rate_of)) {
    for (const Pairs& family : families_of(cluster, basis, space)) {
      for (const Pairs& like : clusters_of(family, degenerate, rate_of)) {
        std::ranges::move(along_the_axes(like, basis, space.ranks), std::back_inserter(all));
      }
    }
  }
  std::ranges::stable_sort(all, {}, [&](const RitzPair& pair) { return rate_of(pair).imag(); });
  return all;
}

std::vector<CloseModes> close_modes_among(const std::vector<Complex>& rates,
                                          const std::vector<std::vector<Complex>>& currents,
                                          const parallel::Communicator& ranks) {
  constexpr double farthest = 0.02;
  const auto distance = [&](auto i, auto j) { return std::abs(rates[i] - rates[j]) / rates[i].imag(); };
  const Eigen::MatrixXcd losses =
      products_of(currents, ranks, [&](auto i, auto j) { return distance(i, j) < farthest; });
  std::vector<CloseModes> found;
  for (int i = 0; i < losses.rows(); ++i) {
    const double own = losses(i, i).real();
    for (int j = 0; j < losses.rows(); ++j) {
      if (j == i || !(own > 0 && distance(i, j) < farthest)) continue;
      found.push_back({i, distance(i, j), losses(j, j).real() / own, std::abs(losses(i, j)) / own});
    }
  }
  return found;
}

}  // namespace curlew::monitors
