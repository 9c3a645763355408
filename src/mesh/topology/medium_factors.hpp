#pragma once

#include <algorithm>

#include "core/mat3.hpp"

namespace curlew::mesh {

/// What an element's medium gains from the edge correction and from the thickness of sheets; see dg/edges.
/// With the symmetric factor R for the electric field, ε becomes R ε R at every frequency. The factor for the
/// magnetic field does the same to μ.
class MediumFactors {
 public:
  MediumFactors() = default;
  /// Those of the edge correction.
  MediumFactors(const Tensor& electric, const Tensor& magnetic)
      : edges_{convert<float>(electric), convert<float>(magnetic)} {}

  /// Adds a sheet's thickness, by the square roots of its factors.
  void set_thickness(const Tensor& electric, const Tensor& magnetic) {
    thickness_ = {convert<float>(electric), convert<float>(magnetic)};
  }

  Tensor electric() const { return joined(edges_.electric, thickness_.electric); }
  Tensor magnetic() const { return joined(edges_.magnetic, thickness_.magnetic); }

  MediumFactors of_edges() const { return only(&MediumFactors::edges_); }
  MediumFactors of_thickness() const { return only(&MediumFactors::thickness_); }

  bool are_one() const { return edges_ == Pair{} && thickness_ == Pair{}; }
  /// A bound on the factor by which the fields' rates grow. The flux's penalties act on E and on H apart.
  double speed_up() const {
    if (are_one()) return 1;
    const double least = std::min(eigenvalues(electric()).x, eigenvalues(magnetic()).x);
    return 1 / (least * least);
  }

  /// Moves each factor towards 1, until none of its eigenvalues is below `least`.
  void limit_to(double least) { least_ = static_cast<float>(least); }
  /// The share of ε or μ by which that limit leaves them too high.
  double withheld() const {
    MediumFactors whole = *this;
    whole.limit_to(0);
    return 1 / speed_up() - 1 / whole.speed_up();
  }

  bool operator==(const MediumFactors&) const = default;

  /// The limit and the thickness follow from the case, and are not stored.
  friend void serialize(auto& archive, MediumFactors& own) {
    for (Mat3<float>* factor : {&own.edges_.electric, &own.edges_.magnetic}) {
      archive(factor->x, factor->y, factor->z);
    }
  }

 private:
  struct Pair {
    Mat3<float> electric = Mat3<float>::identity(), magnetic = Mat3<float>::identity();

    bool operator==(const Pair&) const = default;
  };

  MediumFactors only(Pair MediumFactors::*part) const {
    MediumFactors own;
    own.*part = this->*part;
    own.least_ = least_;
    return own;
  }

  Tensor joined(const Mat3<float>& edges, const Mat3<float>& thickness) const {
    const Tensor root = convert<double>(thickness), factor = root * convert<double>(edges) * root;
    if (least_ == 0 || eigenvalues(factor).x >= least_) return factor;
    const double share = (1 - least_) / (1 - eigenvalues(factor).x);
    const Tensor own = share * factor, rest = (1 - share) * Tensor::identity();
    return {own.x + rest.x, own.y + rest.y, own.z + rest.z};
  }

  Pair edges_, thickness_;
  float least_ = 0;
};

}  // namespace curlew::mesh
