#pragma once

#include <filesystem>
#include <string>
#include <type_traits>
#include <vector>

#include "curlew/error.hpp"

namespace curlew {

/// A case in TOML, with any keys overridden by `set`. It is validated only when it is used.
class CURLEW_PUBLIC Case {
 public:
  /// An empty case, to be built with `set`.
  Case() = default;

  /// Not collective: each rank that calls it reads the file, and throws on its own.
  static Case from_file(const std::filesystem::path& file);
  /// The text stands for a file, which need not exist. That names the case in messages and results, and paths
  /// in the text are relative to its folder.
  static Case from_text(std::string toml, std::filesystem::path file = "case");

  /// With the overrides applied, keys and choices in the manual's letter case, and absolute paths. It is not
  /// collective, and checks little beyond the syntax.
  std::string to_toml() const;

  /// Sets a key, as `--set KEY=VALUE` does. The value is parsed as TOML, or else taken as plain text. So text
  /// that is valid TOML needs quotes: "'2024'".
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

/// Every table and key of a case with its help, as JSON: what the manual's page of keys is made from.
CURLEW_PUBLIC std::string describe_keys();

}  // namespace curlew
