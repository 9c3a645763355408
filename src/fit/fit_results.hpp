#pragma once

#include "fit/fitter.hpp"
#include "parallel/ordered_file.hpp"

namespace curlew {

/// NAME.csv and NAME_residuals.csv. All ranks must make each call.
class FitResults {
 public:
  FitResults(const FitSettings& settings, const FitInput& input, const Fits& fits,
             const std::filesystem::path& folder, const Communicator& ranks);

  /// Gives the files their names.
  void commit();

 private:
  OrderedFile tracks_, residuals_;
};

}  // namespace curlew
