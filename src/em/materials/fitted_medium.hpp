#pragma once

#include <memory>

#include "core/error.hpp"
#include "dg/space/material.hpp"
#include "signal/pole_fit.hpp"

namespace curlew::em {

class MediumTable;

/// A medium given by a table or a loss tangent, to which poles are fitted over the case's band.
struct FittedMedium {
  dg::Material given;
  std::shared_ptr<const MediumTable> table;  ///< null if a loss tangent is given
  double loss_tangent;
  Band band;
  Origin origin;
  std::optional<int> lossiest_axis;  ///< for which a loss tangent holds, if it is given by axis

  /// The axes share the poles of the one with the largest Im ε, each in its own measure.
  static FittedMedium by_axis(dg::Material given, const Point& tangents, const Band& band,
                              const Origin& origin);

  /// The best fit that can be found, however poor.
  signal::PoleFit fit() const;
  /// The fit for a pulse that covers `reach`. Outside its band a fit may have resonances that the medium
  /// lacks, which the pulse would have to avoid. A wider fit replaces it if that is as good in the band.
  signal::PoleFit fit_for_pulse(const Band& reach) const;
  /// The fit whose state a checkpoint of format 1 holds.
  signal::PoleFit fit_of_format_1() const;
  /// Fits the table by poles that are each passive, and ignores its gain.
  signal::PoleFit passive_fit(const Band& over) const;
  /// Throws an InputError if the table has gain within the band, or if the fit is too poor to run.
  void check(const signal::PoleFit& fit) const;

  /// Re ε at the band's centre, where the loss tangent holds.
  double permittivity() const;
  dg::Material with(const signal::PoleFit& fit) const;
};

}  // namespace curlew::em
