#pragma once

#include "config/table.hpp"

#include "core/immovable.hpp"

namespace curlew {

/// A case as TOML, before its values mean anything. Keys, and the words that they choose among, get the
/// letter case that the schema has.
class Document : Immovable {
 public:
  /// `text` is the content of `file`. Each override is KEY=VALUE. The schema must outlive it.
  Document(const std::string& text, const std::filesystem::path& file,
           const std::vector<std::string>& overrides, const Schema& schema);
  ~Document();

  Table top() const;

  /// Makes each path absolute, and returns them by key.
  std::map<std::string, std::filesystem::path> anchor_paths();
  std::string as_text() const;

 private:
  CaseContext context_;
  std::unique_ptr<toml::table> root_;
};

/// Says of each key that a resumed run may not change how it differs between two cases. Of a file it compares
/// neither the name nor the content.
std::vector<std::string> changes_between(const std::string& earlier, const std::string& later,
                                         const Schema& schema);

/// Throws an InputError if it is nested deeper than any case is, which the parser's recursion could not take.
void check_nesting(std::string_view text, const Origin& origin);

}  // namespace curlew
