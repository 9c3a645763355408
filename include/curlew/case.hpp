#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "curlew/error.hpp"

namespace curlew {

/// A case in TOML, with any keys set on top of it. It is checked when it is used.
class CURLEW_PUBLIC Case {
 public:
  /// An empty one, to be built with `set`.
  Case() = default;

  static Case from_file(const std::filesystem::path& file);
  /// Paths in the text are relative to the current folder.
  static Case from_text(std::string toml);

  /// As `--set KEY=VALUE` does: the value is TOML, or else plain text.
  Case& set(const std::string& key, const std::string& value);
  Case& set(const std::string& key, double value);

 private:
  friend struct CaseParser;

  std::filesystem::path file_ = "case";
  std::string text_;
  std::vector<std::string> overrides_;
};

}  // namespace curlew
