#pragma once

#include "config/table.hpp"
#include "core/immovable.hpp"

namespace curlew::config {

/// A case as untyped TOML. Keys and the names of choices are normalised to the schema's letter case.
class Document : Immovable {
 public:
  /// `text` is the content of `file`. Each override is KEY=VALUE. The schema must outlive it.
  Document(const std::string& text, const std::filesystem::path& file,
           const std::vector<std::string>& overrides, const Schema& schema);
  ~Document();

  Table top() const;

  /// Gives a key that the case leaves out a value.
  void imply(const std::string& key, const std::string& value);

  /// Makes each path absolute, and returns them by key.
  std::map<std::string, std::filesystem::path> anchor_paths();
  std::string as_text() const;

 private:
  CaseContext context_;
  std::unique_ptr<toml::table> root_;
};

/// Describes each difference between two cases in keys that a resumed run may not change. It compares neither
/// the names nor the contents of files.
std::vector<std::string> changes_between(const std::string& earlier, const std::string& later,
                                         const Schema& schema);

/// Applies one `--set KEY=VALUE`. The value is TOML, or else plain text. An index one past the end of a
/// list adds to it. A key displaces one that it excludes, so `solver.steps` replaces `end_time`.
void apply_override(const std::string& assignment, toml::table& root, const Schema& schema);

/// Throws an InputError if the text is nested too deeply, which would overflow the recursive parser.
void check_nesting(std::string_view text, const Origin& origin);

}  // namespace curlew::config
