#pragma once

#include <algorithm>

#include "core/mat3.hpp"

namespace curlew::mesh {

/// The edge correction of one element; see dg/edges. With the symmetric factor R for the electric field, ε
/// becomes R ε R at every frequency. The factor for the magnetic field does the same to μ.
class MediumFactors {
 public:
  MediumFactors() = default;
  MediumFactors(const Tensor& electric, const Tensor& magnetic)
      : electric_(convert<float>(electric)), magnetic_(convert<float>(magnetic)) {}

  Tensor electric() const { return limited(electric_); }
  Tensor magnetic() const { return limited(magnetic_); }

  bool are_one() const { return *this == MediumFactors{}; }
  /// A bound on the factor by which the fields' rates grow. The flux's penalties act on E and on H apart.
  double speed_up() const {
    if (are_one()) return 1;
    const double least = std::min(eigenvalues(electric()).x, eigenvalues(magnetic()).x);
    return 1 / (least * least);
  }

  /// Moves each factor towards 1, until none of its eigenvalues is below `least`. The limit is not stored.
  void limit_to(double least) { least_ = static_cast<float>(least); }
  /// The share of ε or μ by which that limit leaves them too high.
  double withheld() const {
    return 1 / speed_up() -
           1 / MediumFactors(convert<double>(electric_), convert<double>(magnetic_)).speed_up();
  }

  bool operator==(const MediumFactors&) const = default;

  friend void serialize(auto& archive, MediumFactors& own) {
    for (Mat3<float>* factor : {&own.electric_, &own.magnetic_}) archive(factor->x, factor->y, factor->z);
  }

 private:
  Tensor limited(const Mat3<float>& stored) const {
    const Tensor factor = convert<double>(stored);
    if (least_ == 0 || eigenvalues(factor).x >= least_) return factor;
    const double share = (1 - least_) / (1 - eigenvalues(factor).x);
    const Tensor own = share * factor, rest = (1 - share) * Tensor::identity();
    return {own.x + rest.x, own.y + rest.y, own.z + rest.z};
  }

  Mat3<float> electric_ = Mat3<float>::identity(), magnetic_ = Mat3<float>::identity();
  float least_ = 0;
};

}  // namespace curlew::mesh
