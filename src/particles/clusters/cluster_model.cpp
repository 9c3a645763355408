#include "particles/clusters/cluster_model.hpp"

#include <fmt/format.h>

#include <Eigen/Dense>
#include <map>
#include <numeric>

#include "core/hash.hpp"
#include "core/text.hpp"

namespace curlew::particles {
namespace {

using Bond = std::array<int, 2>;
using Bonds = std::vector<Bond>;
using Method = ClusterSettings::Method;

/// The connected components of the constraint graph, each under one of its sites.
std::map<int, Bonds> groups_of_bonds(const ClusterSettings& settings) {
  std::vector<int> labels(settings.sites.size());
  std::iota(labels.begin(), labels.end(), 0);
  for (const auto& [a, b] : settings.constraints) {
    std::replace(labels.begin(), labels.end(), int{labels[a]}, int{labels[b]});
  }
  std::map<int, Bonds> by_label;
  for (const Bond& bond : settings.constraints) by_label[labels[bond[0]]].push_back(bond);
  return by_label;
}

/// The rigidity analysis of one connected group of constraints.
class Framework {
 public:
  Framework(const ClusterSettings& settings, const Bonds& bonds) : sites_(settings.sites), bonds_(bonds) {
    for (const auto& [a, b] : bonds) {
      ++degrees_[a];
      ++degrees_[b];
    }
  }

  Point bond(const Bond& own) const { return sites_[own[0]].position - sites_[own[1]].position; }

  /// The number of independent constraints. It drops if the sites are in a singular configuration.
  int rank() const { return rank_of(false); }
  bool is_singular() const { return rank() < rank_of(true); }

  std::string names() const {
    std::vector<std::string> all;
    all.reserve(degrees_.size());
    for (const auto& entry : degrees_) all.push_back(sites_[entry.first].name);
    return excerpt(listed(all, "and"));
  }

  bool is_a_small_star() const {
    return bonds_.size() <= 3 &&
           std::ranges::any_of(degrees_, [&](const auto& entry) { return entry.second == bonds_.size(); });
  }

  std::optional<Settle> as_settle(double metres) const {
    if (bonds_.size() != 3 || degrees_.size() != 3) return std::nullopt;
    for (const auto& [left, right] : bonds_) {
      const int apex = std::accumulate(degrees_.begin(), degrees_.end(), -left - right,
                                       [](int sum, const auto& entry) { return sum + entry.first; });
      const double leg = norm(bond({apex, left}));
      if (sites_[left].mass != sites_[right].mass || std::abs(norm(bond({apex, right})) / leg - 1) > 1e-12) {
        continue;
      }
      const double half_base = norm(bond({left, right})) / 2;
      return Settle{apex,
                    left,
                    right,
                    sites_[left].mass / (2 * sites_[left].mass + sites_[apex].mass),
                    std::sqrt(leg * leg - half_base * half_base) / metres,
                    half_base / metres};
    }
    return std::nullopt;
  }

  /// CCMA's matrix. The coupling of two constraints is constant only if the angle between them is fixed, so
  /// other pairs are left out. Redundant constraints make it singular, hence the pseudo-inverse.
  Eigen::MatrixXd inverse_coupling() const {
    const auto count = std::ssize(bonds_);
    const Eigen::MatrixXd shaken = gradients(bonds_, true);
    const Eigen::MatrixXd span =
        Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd>(shaken).pseudoInverse() * shaken;
    const auto is_fixed = [&](int a, int b) {
      const Eigen::MatrixXd own = gradients({{a, b}}, true);
      return (own * span - own).norm() < 1e-6;
    };
    Eigen::MatrixXd coupling = Eigen::MatrixXd::Identity(count, count);
    for (int i = 0; i < count; ++i) {
      for (int pair = 0; pair < 4 * count; ++pair) {
        const Bond &own = bonds_[i], &other = bonds_[pair / 4];
        const int end = pair & 1, other_end = pair >> 1 & 1;
        if (pair / 4 == i || own[end] != other[other_end] || !is_fixed(own[1 - end], other[1 - other_end])) {
          continue;
        }
        const double share = sites_[own[1 - end]].mass / (sites_[own[0]].mass + sites_[own[1]].mass);
        coupling(i, pair / 4) =
            (end == other_end ? share : -share) * dot(bond(own), bond(other)) / dot(bond(own), bond(own));
      }
    }
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> solver;
    return solver.setThreshold(1e-8).compute(coupling).pseudoInverse();
  }

 private:
  /// The rigidity matrix: a row for each bond's length. `shaken` moves the sites to generic positions.
  Eigen::MatrixXd gradients(const Bonds& bonds, bool shaken) const {
    const auto anywhere = [](int site, int axis) {
      return 0x1p-64 * static_cast<double>(hashed(3 * site + axis + 1));
    };
    Eigen::MatrixXd rows = Eigen::MatrixXd::Zero(std::ssize(bonds), 3 * std::ssize(sites_));
    for (int row = 0; const auto& [a, b] : bonds) {
      for (int axis = 0; axis < 3; ++axis) {
        rows(row, 3 * a + axis) = shaken ? anywhere(a, axis) - anywhere(b, axis) : bond({a, b})[axis];
        rows(row, 3 * b + axis) = -rows(row, 3 * a + axis);
      }
      rows.row(row++).normalize();
    }
    return rows;
  }

  int rank_of(bool shaken) const {
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> solver;
    return static_cast<int>(
        solver.setThreshold(shaken ? 1e-9 : 1e-4).compute(gradients(bonds_, shaken)).rank());
  }

  const std::vector<SiteSettings>& sites_;
  const Bonds& bonds_;
  std::map<int, std::size_t> degrees_;
};

template <class T>
void add_bonds(const Framework& shape, const Bonds& bonds, bool with_matrix, ClusterModel<T>& model) {
  const auto first = static_cast<int>(model.constraints.size());
  const Eigen::MatrixXd matrix = with_matrix ? shape.inverse_coupling() : Eigen::MatrixXd();
  for (int row = 0; row < std::ssize(bonds); ++row) {
    const auto first_entry = static_cast<int>(model.entries.size());
    constexpr double negligible = 0.01;
    for (int column = 0; column < matrix.cols(); ++column) {
      if (std::abs(matrix(row, column)) > negligible) {
        model.entries.push_back({first + column, static_cast<T>(matrix(row, column))});
      }
    }
    model.constraints.push_back({bonds[row][0], bonds[row][1],
                                 static_cast<T>(std::pow(norm(shape.bond(bonds[row])) / model.metres, 2)),
                                 first_entry, static_cast<int>(model.entries.size())});
  }
}

template <class T>
void add_constraints(const ClusterSettings& settings, ClusterModel<T>& model) {
  for (const auto& [label, bonds] : groups_of_bonds(settings)) {
    const Framework shape(settings, bonds);
    if (shape.is_singular()) {
      throw InputError(settings.origin,
                       fmt::format("the constraints among {} are singular, as with three sites in a line or "
                                   "a rigid, flat four. No finite force "
                                   "keeps such a shape. Make the sites that follow from the others virtual.",
                                   shape.names()));
    }
    model.degrees_of_freedom -= shape.rank();
    const std::optional<Settle> triangle = settings.method.value_or(Method::settle) == Method::settle
                                               ? shape.as_settle(model.metres)
                                               : std::nullopt;
    const bool with_matrix =
        !triangle && (settings.method ? settings.method == Method::ccma : !shape.is_a_small_star());
    const auto first = static_cast<int>(model.constraints.size());
    add_bonds(shape, bonds, with_matrix, model);
    if (triangle) {
      model.triangles.push_back(*triangle);
    } else {
      model.groups.push_back({first, static_cast<int>(model.constraints.size()), with_matrix});
    }
  }
}

template <class T>
void add_virtual_sites(const ClusterSettings& settings, ClusterModel<T>& model) {
  std::vector<Site<T>> sites(settings.sites.size());
  for (int index = 0; index < std::ssize(sites); ++index) {
    const SiteSettings& site = settings.sites[index];
    sites[index].offset = convert<T>(1 / model.metres * (site.position - model.centre));
    if (site.kind == SiteSettings::Kind::real) continue;
    const auto first = static_cast<int>(model.parents.size());
    for (const auto& [parent, origin, x, y] : site.parents) {
      model.parents.push_back({parent, static_cast<T>(origin), static_cast<T>(x), static_cast<T>(y)});
    }
    const double unit = site.kind == SiteSettings::Kind::out_of_plane ? model.metres : 1 / model.metres;
    model.virtual_sites.push_back(
        {static_cast<typename VirtualSite<T>::Kind>(static_cast<int>(site.kind) - 1), index, first,
         static_cast<int>(model.parents.size()), convert<T>(unit * site.position)});
    sites[index].offset = model.virtual_sites.back().place(model.parents.data(), sites.data());
    T lever = 0;
    model.virtual_sites.back().spread({1, 2, 3}, model.parents.data(), sites.data(),
                                      [&](int /*parent*/, const Vec3<T>& share) { lever += norm(share); });
    if (!(lever < T{1e5})) {
      throw InputError(
          site.origin,
          "its frame's x and y lie along one line, so they span no plane. Choose other parents or weights.");
    }
  }
}

}  // namespace

template <class T>
ClusterModel<T>::ClusterModel(const ClusterSettings& settings) {
  const auto has_mass = [](const SiteSettings& site) { return site.mass > 0; };
  anchor = static_cast<int>(std::ranges::find_if(settings.sites, has_mass) - settings.sites.begin());
  for (const SiteSettings& site : settings.sites) kilograms += site.mass;
  double lightest = kilograms;
  for (const SiteSettings& site : settings.sites) {
    if (!has_mass(site)) continue;
    centre = centre + site.mass / kilograms * site.position;
    metres = std::max(metres, norm(site.position - settings.sites[anchor].position));
    degrees_of_freedom += 3;
    lightest = std::min(lightest, site.mass);
  }
  if (metres == 0) metres = 1e-6;  // a point has no size, and any unit will do
  for (const SiteSettings& site : settings.sites) {
    kinds.push_back(
        {static_cast<T>(site.charge), static_cast<T>(site.mass / kilograms),
         static_cast<T>(has_mass(site) ? kilograms / site.mass : 0),
         static_cast<T>(std::abs(site.charge) * kilograms / (has_mass(site) ? site.mass : lightest))});
  }
  add_constraints(settings, *this);
  add_virtual_sites(settings, *this);
}

template struct ClusterModel<float>;
template struct ClusterModel<double>;

}  // namespace curlew::particles
