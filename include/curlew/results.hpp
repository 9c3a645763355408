#pragma once

#include <complex>
#include <filesystem>
#include <string>
#include <vector>

#include "curlew/error.hpp"

namespace curlew {

/// The output folder of a finished run. Each call reads from its files, and is not collective.
class CURLEW_PUBLIC Results {
 public:
  explicit Results(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }

  ExitStatus status() const;
  std::vector<std::string> warnings() const;
  /// A number from summary.json, by a JSON pointer such as "/results/far_field/gain/0". Null gives NaN.
  double summary(const std::string& pointer) const;

  /// A column of the result's CSV file, such as "frequency_Hz". Text gives NaN.
  std::vector<double> column(const std::string& result, const std::string& name) const;
  std::vector<std::string> text_column(const std::string& result, const std::string& name) const;

  /// S(to_port, from_port) at each frequency of the result's column "frequency_Hz". Ports count from 1.
  std::vector<std::complex<double>> s_parameter(const std::string& result, int to_port, int from_port) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace curlew
