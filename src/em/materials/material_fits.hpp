#pragma once

#include <map>

#include "core/log.hpp"
#include "em/materials/fitted_medium.hpp"
#include "results/json.hpp"

namespace curlew::em {

/// The pole fits of a case's materials, indexed by each material's number in the case.
class MaterialFits {
 public:
  using Fits = std::vector<std::pair<int, signal::PoleFit>>;

  /// Fits the medium, and returns the material with the fitted poles. With `prefers_constant`, a nearly
  /// constant table gets no poles, since the background of a plane wave or a far field may have none.
  /// `reach` is what a shortened pulse may cover.
  dg::Material add(int number, const FittedMedium& medium, bool prefers_constant,
                   const std::optional<Band>& reach);

  const Fits& fits() const { return fits_; }
  /// The fits whose state a checkpoint of format 1 holds.
  Fits fits_of_format_1() const;
  /// Restores the fits that a resumed run started with.
  void replace(const Fits& fits, std::vector<dg::MaterialSettings>& materials);

  /// Throws an InputError for a table with gain, or a fit that is too poor to run.
  void check() const;
  /// The largest typical error of a table's fit, or 0.
  double error_of_tables() const;
  void report(const std::vector<dg::MaterialSettings>& materials, Log& log) const;
  void add_to(results::Json& summary) const;

 private:
  std::map<int, FittedMedium> media_;
  Fits fits_;
};

}  // namespace curlew::em
