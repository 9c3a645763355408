#pragma once

#include <initializer_list>

#include "core/mat3.hpp"

namespace curlew::mesh {

/// The Jacobians J of the maps that give sheets their thickness, as E and as H feel it. By transformation
/// optics, the mesh holds Jᵀ E and Jᵀ H, in a medium whose ε and μ are multiplied by det J (Jᵀ J)⁻¹.
struct Thickening {
  Mat3<float> electric = Mat3<float>::identity(), magnetic = Mat3<float>::identity();

  /// That of a line along this unit vector, whose cross-section is mapped as the element's is.
  Thickening across(const Point& axis) const;

  bool is_none() const { return *this == Thickening{}; }
  bool operator==(const Thickening&) const = default;
};

/// What an element's medium gains from the edge correction and from the thickness of sheets; see dg/edges.
/// With the symmetric factor R for the electric field, ε becomes R ε R at every frequency. The factor for the
/// magnetic field does the same to μ.
class MediumFactors {
 public:
  MediumFactors() = default;
  /// Those of the edge correction.
  MediumFactors(const Tensor& electric, const Tensor& magnetic)
      : electric_(convert<float>(electric)), magnetic_(convert<float>(magnetic)) {}
  explicit MediumFactors(const Thickening& thickening) : thickening_(thickening) {}

  const Thickening& thickening() const { return thickening_; }
  void thicken(const Thickening& thickening) { thickening_ = thickening; }
  MediumFactors without_thickening() const {
    MediumFactors own = *this;
    own.thicken({});
    return own;
  }

  Tensor electric() const { return joined(electric_, thickening_.electric); }
  Tensor magnetic() const { return joined(magnetic_, thickening_.magnetic); }

  bool are_one() const {
    return electric_ == Mat3<float>::identity() && magnetic_ == electric_ && thickening_.is_none();
  }
  /// A bound on the factor by which the fields' rates grow. The flux's penalties act on E and on H apart.
  double speed_up() const;

  /// Moves the edge correction towards 1, until none of its eigenvalues is below `least`.
  void limit_to(double least) { least_ = static_cast<float>(least); }
  /// The share of ε or μ by which that limit leaves them too high.
  double withheld() const;

  bool operator==(const MediumFactors&) const = default;

  /// The limit and the thickening follow from the case, and are not stored.
  friend void serialize(auto& archive, MediumFactors& own) {
    for (Mat3<float>* factor : {&own.electric_, &own.magnetic_}) archive(factor->x, factor->y, factor->z);
  }

 private:
  Tensor joined(const Mat3<float>& of_edges, const Mat3<float>& jacobian) const;

  Mat3<float> electric_ = Mat3<float>::identity(), magnetic_ = Mat3<float>::identity();
  Thickening thickening_;
  float least_ = 0;
};

}  // namespace curlew::mesh
