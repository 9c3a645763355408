#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

#include "io/files/files.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// Protects a case's input files from being overwritten, under any name or link. For one rank only.
class InputGuard {
 public:
  explicit InputGuard(const CaseSettings& settings);

  /// The input that would be lost if the result of this name were written or removed, or null.
  const io::InputFile* find(const std::filesystem::path& folder, const std::string& result) const;
  /// An input that lies in the folder or below it, or null.
  const io::InputFile* find_within(const std::filesystem::path& folder) const;

  /// Throws an InputError if `find` finds an input.
  void protect(const std::filesystem::path& folder, const std::string& result) const;

 private:
  using Identity = std::pair<std::uint64_t, std::uint64_t>;  // the device and the inode

  static std::optional<Identity> identity_of(const std::filesystem::path& path);

  std::map<Identity, io::InputFile> inputs_;
};

}  // namespace curlew::simulation
