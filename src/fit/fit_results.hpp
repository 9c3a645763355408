#pragma once

#include "fit/fitter.hpp"
#include "parallel/ordered_file.hpp"

namespace curlew {

/// Writes NAME.csv and NAME_residuals.csv. All calls are collective.
class FitResults {
 public:
  FitResults(const FitSettings& settings, const FitInput& input, const Fits& fits,
             const std::filesystem::path& folder, const Communicator& ranks);

  /// Moves the finished files to their final names.
  void commit();

 private:
  OrderedFile tracks_, residuals_;
};

}  // namespace curlew
