#pragma once

#include <map>
#include "core/log.hpp"
#include "maxwell/fitted_medium.hpp"
#include "results/json.hpp"

namespace curlew {

/// The materials of a case whose poles are fitted, with those fits. Each goes by its number among the case's.
class MaterialFits {
 public:
  using Fits = std::vector<std::pair<int, PoleFit>>;

  /// Fits it, and returns the material with those poles. The background of a plane wave or a far field can
  /// have none, so with `prefers_constant` a table that a constant follows well, as that of water does, gets
  /// none.
  Material add(int number, const FittedMedium& medium, bool prefers_constant);

  const Fits& fits() const { return fits_; }
  /// Those whose state a checkpoint of format 1 holds.
  Fits fits_of_format_1() const;
  /// Takes the fits that a resumed run started with.
  void replace(const Fits& fits, std::vector<MaterialSettings>& materials);

  /// Throws an InputError for a table with gain, or a fit that is too poor to run.
  void check() const;
  void report(const std::vector<MaterialSettings>& materials, Log& log) const;
  void add_to(Json& summary) const;

 private:
  std::map<int, FittedMedium> media_;
  Fits fits_;
};

}  // namespace curlew
