#pragma once

#include <Eigen/Core>

#include "em/modes/mode_table.hpp"

namespace curlew::em {

/// Beyond those that S lists. Any more meet the port's plain absorbing sheet.
constexpr int most_unlisted_modes = 12;

/// The largest attenuation, in nepers per metre, of an evanescent mode that a port has to match at the end of
/// a lead of so many metres. The echo of any other has decayed to under 1% when it is back.
inline double reaching_attenuation(double lead) { return 2.5 / lead; }

inline Eigen::VectorXcd vector_of(const std::vector<Complex>& values) {
  return Eigen::VectorXcd::Map(values.data(), std::ssize(values));
}

/// A port's modes, in SI. Each column is a field, with x, y and z at each node of each face in turn.
struct ModalFields {
  Eigen::MatrixXd electric, current;  ///< of which the modes' e and h are multiples
  std::vector<ModeTable> modes;
  int measured;        ///< the first modes, which are listed or travel. The others are evanescent, and only
                       ///< matched.
  double next_cutoff;  ///< of the first mode that is not measured, in Hz
  bool has_pairs = false;  ///< whether the signal conductors are alike two by two
};

}  // namespace curlew::em
