// The files that one run has in a folder. For one rank only.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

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

}  // namespace curlew::simulation
