// Mesh noise mixes degenerate modes and signs all of them at random. So each mode is the projection of a
// probe, a field that depends on the port's shape alone, and both ends of a line agree.
#pragma once

#include "em/modes/reduced_guide.hpp"

namespace curlew::em {

/// All modes of a reduced guide at one frequency, with perfect metal and  wᵀ v = 1.
struct Eigenmodes {
  Eigenmodes(const ReducedGuide& reduced, double hertz);

  /// Those that cannot be told from one of them, itself included.
  std::vector<Eigen::Index> degenerate_with(Eigen::Index mode) const;
  /// Gives each of some modes at a frequency nearby the one of these that is most like it.
  std::vector<Eigen::Index> matching(const Eigen::MatrixXcd& other_v, const Eigen::MatrixXcd& other_w) const;

  double k;
  double slowest;            ///< -γ² of a plane wave in the densest medium
  Eigen::VectorXcd squares;  ///< γ²
  Eigen::MatrixXcd v, w;
};

struct NamedMode {
  std::string name;
  Eigen::VectorXcd v, w;
  Eigen::Index family = 0;  ///< which the modes of one degenerate set share
};

/// The TEM or quasi-TEM modes at a low frequency. Each is the one that some voltages excite most: 1 V on each
/// conductor in turn or, `by_pairs`, the differential and then the common voltage of each pair.
std::vector<NamedMode> order_tem_modes(const ReducedGuide& reduced, const Eigenmodes& all, bool by_pairs);

/// At least `count` modes beside those `taken`, by falling β, with TE before TM. E points along
/// `polarization`, or else the first suitable axis; failing that outward, or right-handedly around the port.
std::vector<NamedMode> order_other_modes(const ReducedGuide& reduced, const Eigenmodes& all,
                                         const std::vector<Eigen::Index>& taken, int count,
                                         const std::optional<Point>& polarization);

}  // namespace curlew::em
