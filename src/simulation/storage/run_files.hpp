// The files that one run has in a folder. For one rank only.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "simulation/case.hpp"

namespace curlew::simulation {

/// Lists a run's files in its folder, so that a later run can tell them from the user's.
struct Manifest {
  static constexpr const char* file_name = ".manifest.json";

  std::int64_t run = 0;              ///< the run's random id, as in its checkpoints
  std::filesystem::path case_file;   ///< canonical, or empty if it is not known
  std::vector<std::string> results;  ///< as a ResultFile names them

  /// The case's name, made safe as the name of a folder.
  std::string case_name() const;

  /// None if it is missing or damaged.
  static std::optional<Manifest> read(const std::filesystem::path& folder);
  void write(const std::filesystem::path& folder) const;
};

/// Where new results are written while a folder still holds complete earlier ones.
inline std::filesystem::path staging_folder(const std::filesystem::path& folder) {
  return folder / "unfinished";
}

/// Where earlier results are kept that no new ones replace.
inline std::filesystem::path earlier_folder(const std::filesystem::path& folder) {
  return folder / "earlier";
}

/// Where earlier results wait while new ones move into their place.
inline std::filesystem::path replaced_folder(const std::filesystem::path& folder) {
  return folder / ".replaced";
}

/// Throws an InputError if something that no run replaces, such as a folder, is where the result must go.
void check_place_for(const std::filesystem::path& folder, const std::string& name);
/// If the user has linked a result's frames to another disk, links those in `waiting` to that disk too.
/// `waiting` is a staging folder or a folder of replaced results.
void follow_frames_link(const std::filesystem::path& folder, const std::filesystem::path& waiting,
                        const std::string& name);

// Each takes a result by name, including the frames of a .pvd, and ignores one that does not exist.
bool has_result(const std::filesystem::path& folder, const std::string& name);
void remove_result(const std::filesystem::path& folder, const std::string& name);
void move_result(const std::filesystem::path& from, const std::filesystem::path& to, const std::string& name);
/// Frames are never written twice, so the two folders share them where they can.
void copy_result(const std::filesystem::path& from, const std::filesystem::path& to, const std::string& name);
/// The size of a result, including its draft.
double bytes_of_result(const std::filesystem::path& folder, const std::string& name);

/// The copy of its case that a run leaves is case.toml, case.2.toml or so on: the first that is free, from 1.
std::string saved_case_name(int number);
void save_case(const std::filesystem::path& path, const CaseSettings& settings);

/// Whether a run wrote the file, though the user may have edited it since.
bool is_a_saved_case(const std::filesystem::path& path);
/// Whether there is a file that the user has written or edited, as there may be with `--out .`.
bool is_a_users_case(const std::filesystem::path& path);

/// The manifest of a run that saves its case as `saved_case`. The summary comes last, since its presence
/// means that all other results are there.
Manifest manifest_for(const CaseSettings& settings, const std::string& saved_case);
/// The manifest of the run in a folder. If missing, it is rebuilt from the saved case, without `case_file`.
std::optional<Manifest> manifest_in(const std::filesystem::path& folder);

}  // namespace curlew::simulation
