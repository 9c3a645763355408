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

  Tensor electric() const { return convert<double>(electric_); }
  Tensor magnetic() const { return convert<double>(magnetic_); }

  bool are_one() const { return *this == MediumFactors{}; }
  /// A bound on the factor by which the fields' rates grow. The flux's penalties act on E and on H apart.
  double speed_up() const {
    if (are_one()) return 1;
    const double least = std::min(eigenvalues(electric()).x, eigenvalues(magnetic()).x);
    return 1 / (least * least);
  }

  bool operator==(const MediumFactors&) const = default;

  friend void serialize(auto& archive, MediumFactors& own) {
    for (Mat3<float>* factor : {&own.electric_, &own.magnetic_}) archive(factor->x, factor->y, factor->z);
  }

 private:
  Mat3<float> electric_ = Mat3<float>::identity(), magnetic_ = Mat3<float>::identity();
};

}  // namespace curlew::mesh
