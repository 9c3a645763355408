#pragma once

#include <Eigen/Core>

#include "em/modes/mode_table.hpp"

namespace curlew::em {

/// A port's modes, in SI. Each column is a field, with x, y and z at each node of each face in turn.
struct ModalFields {
  Eigen::MatrixXd electric, current;  ///< of which the modes' e and h are multiples
  std::vector<ModeTable> modes;
  double next_cutoff;  ///< of the first mode that is left out, in Hz
};

}  // namespace curlew::em
