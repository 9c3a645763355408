#pragma once

#include "fit/fitter.hpp"
#include "parallel/ordered_file.hpp"

namespace curlew::fit {

/// Writes NAME.csv and NAME_residuals.csv. All calls are collective.
class FitResults {
 public:
  FitResults(const FitSettings& settings, const FitInput& input, const Fits& fits,
             const std::filesystem::path& folder, const parallel::Communicator& ranks);

  /// Moves the finished files to their final names.
  void commit() {
    tracks_.commit();
    residuals_.commit();
  }

 private:
  parallel::OrderedFile tracks_, residuals_;
};

}  // namespace curlew::fit
