#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/log.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"
#include "simulation/storage/folder_lock.hpp"
#include "simulation/storage/input_guard.hpp"
#include "simulation/storage/run_files.hpp"

namespace curlew::simulation {

/// The folder of a run's results, which holds those of one run at a time. If an earlier run's complete
/// results are there, this run writes to a subfolder, and replaces them only once its own are complete. All
/// ranks must make each call that is not const.
class OutputFolder : Immovable {
 public:
  /// Refuses a folder that cannot be written to, or where a result would replace an input. It changes no
  /// file. The settings must outlive it.
  OutputFolder(const CaseSettings& settings, std::filesystem::path path, parallel::Communicator ranks,
               Log& log);
  /// Removes the folders that it has made, if they have stayed empty.
  ~OutputFolder();

  const std::filesystem::path& path() const { return path_; }
  /// Where the results are written, once the folder has been claimed.
  const std::filesystem::path& workplace() const { return workplace_; }
  static bool has_whole_results(const std::filesystem::path& folder);
  /// Where the last run in a folder has left its summary.
  static std::filesystem::path last_workplace(const std::filesystem::path& path);

  /// The size of an earlier run's result, if this run will delete it when it begins. For the root.
  double reusable_bytes(const std::string& result) const;

  /// Creates and locks the folder, once the input has passed all checks. A resumed run keeps its id `run`.
  void claim(std::int64_t run, bool is_resumed);
  /// Clears the workplace of any other run's results, and saves the case there.
  void begin();
  /// Replaces the earlier results with this run's, which must be complete with their summary.
  void publish();

 private:
  std::filesystem::path choose_workplace() const;
  bool is_of_this_run(const std::filesystem::path& folder) const;
  std::string name_for_the_case() const;
  void clear_staging_folder() const;
  /// The manifest of the earlier run in the folder, if there was one.
  std::optional<Manifest> meet_earlier_run();

  const CaseSettings& settings_;
  std::filesystem::path path_, workplace_;
  parallel::Communicator ranks_;
  Log& log_;
  bool is_resumed_ = false;

  // The members below are used on the root only.
  std::optional<InputGuard> inputs_;
  std::optional<FolderLock> lock_;
  Manifest manifest_;
  std::vector<std::filesystem::path> made_;
};

}  // namespace curlew::simulation
