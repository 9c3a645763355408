#pragma once

#include "core/log.hpp"
#include "em/statics/electrode_settings.hpp"
#include "em/statics/poisson.hpp"

namespace curlew::em {

/// The conductors of a model, and their fields. Electrodes that touch are one conductor, and all metal
/// without a potential is the ground.
struct Electrodes {
  struct Conductor {
    std::string name;
    double volts;
  };

  /// Collective. Throws an InputError if the field could not stay static.
  Electrodes(const std::vector<ElectrodeSettings>& settings, const dg::Discretisation& space, Log& log);

  /// The factors of the unit fields in the whole field.
  std::vector<double> volts_over_the_last() const;

  /// In the case's order, with any ground of no electrode last.
  std::vector<Conductor> conductors;
  /// The conductor of each connected piece of metal. Each piece needs a supply of its own.
  std::vector<int> owners;
  /// The field of each piece but the last at 1 V, with the rest at 0 V.
  std::vector<Poisson::Fields> unit_fields;
  int copies = 1;  ///< of the mesh in the whole model
};

}  // namespace curlew::em
