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

  /// Raises the least eigenvalue of each factor to `least`, by moving the factor towards 1.
  void limit_to(double least) {
    const double before = speed_up();
    for (Mat3<float>* stored : {&electric_, &magnetic_}) {
      const Tensor factor = convert<double>(*stored);
      // A resumed run has the limited factors, rounded, and must keep them.
      constexpr double round_off = 1e-6;
      if (eigenvalues(factor).x > least - round_off) continue;
      const double share = (1 - least) / (1 - eigenvalues(factor).x);
      const Tensor own = share * factor, rest = (1 - share) * Tensor::identity();
      *stored = convert<float>(Tensor{own.x + rest.x, own.y + rest.y, own.z + rest.z});
    }
    withheld_ += static_cast<float>(1 / speed_up() - 1 / before);
  }
  /// The share of ε or μ by which a limit has left them too high.
  double withheld() const { return withheld_; }

  bool operator==(const MediumFactors&) const = default;

  friend void serialize(auto& archive, MediumFactors& own) {
    for (Mat3<float>* factor : {&own.electric_, &own.magnetic_}) archive(factor->x, factor->y, factor->z);
    archive(own.withheld_);
  }

 private:
  Mat3<float> electric_ = Mat3<float>::identity(), magnetic_ = Mat3<float>::identity();
  float withheld_ = 0;
};

}  // namespace curlew::mesh
