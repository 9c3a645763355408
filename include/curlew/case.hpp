#pragma once

#include <filesystem>
#include <string>
#include <type_traits>
#include <vector>

#include "curlew/error.hpp"

namespace curlew {

/// A case in TOML, with any keys set on top of it. It is checked when it is used.
class CURLEW_PUBLIC Case {
 public:
  /// An empty one, to be built with `set`.
  Case() = default;

  /// Each rank that calls it reads the file, and throws by itself.
  static Case from_file(const std::filesystem::path& file);
  /// Paths in the text are relative to the current folder.
  static Case from_text(std::string toml);

  /// As `--set KEY=VALUE` does: the value is TOML, or else plain text. So text that reads as TOML needs
  /// quotes: "'2024'".
  Case& set(const std::string& key, const std::string& value);
  Case& set(const std::string& key, double value);
  /// A template, so that no pointer or integer turns into a bool.
  // NOLINTNEXTLINE(modernize-use-constraints): users may compile as C++17
  template <class Bool, class = std::enable_if_t<std::is_same_v<Bool, bool>>>
  Case& set(const std::string& key, Bool value) {
    return set(key, std::string(value ? "true" : "false"));
  }

 private:
  friend struct CaseParser;

  std::filesystem::path file_ = "case";
  std::string text_;
  std::vector<std::string> overrides_;
};

}  // namespace curlew
