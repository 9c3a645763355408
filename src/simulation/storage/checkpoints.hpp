#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/state.hpp"
#include "core/log.hpp"
#include "io/hdf5/hdf5_file.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// The checksums of a case's input files, by key.
using InputChecksums = std::vector<std::pair<std::string, std::int64_t>>;
/// Without `with_mesh`, it leaves out those whose content a checkpoint holds or checks in another way.
InputChecksums checksums_of_inputs(const CaseSettings& settings, bool with_mesh);

/// Whether a run of an earlier case could go on as this one, as far as their keys tell.
bool has_same_keys(const std::string& earlier_case, const CaseSettings& settings);
/// Throws an InputError if a run of the earlier case and inputs cannot go on as this one.
void refuse_changes(const std::string& earlier_case, const InputChecksums& earlier,
                    const CaseSettings& settings, const InputChecksums& present, const Origin& checkpoint);

/// The checkpoints in a run's output folder. All ranks must make each call.
class Checkpoints : Immovable {
 public:
  /// With `resumes`, opens the newest complete checkpoint, and refuses a case that has changed since.
  /// Without, refuses a folder that has checkpoints. It changes no file. The settings must outlive it.
  Checkpoints(const CaseSettings& settings, std::filesystem::path folder, bool resumes,
              parallel::Communicator ranks, Log& log);

  static std::filesystem::path folder_within(const std::filesystem::path& output) {
    return output / "checkpoints";
  }
  /// For one rank only.
  static void remove_all_in(const std::filesystem::path& output);

  /// The output folder that they belong to.
  const std::filesystem::path& home() const { return folder_; }
  /// The run's random id, which stays the same when it is resumed.
  std::int64_t run() const { return run_; }
  /// Whether the case asks for checkpoints, or did so before the run was resumed.
  bool are_asked_for() const { return are_asked_for_; }
  /// The size of the checkpoints that were there at the start. For the root.
  double bytes() const;
  /// The checkpoint that the run resumes from.
  const std::optional<checkpoint::State>& resumed() const { return resumed_; }
  std::int64_t resumed_step() const { return resumed_step_; }
  /// Throws an InputError that says why the run cannot be resumed. Any rank may call it.
  [[noreturn]] void refuse(const std::string& change) const;

  /// The mesh of a .geo model, on the root. Multithreaded Gmsh is not reproducible, so checkpoints store the
  /// mesh, and a resumed run reuses it unless the model has changed.
  std::shared_ptr<const std::string> mesh_model(const mesh::MeshFile& file, const Origin& origin);

  /// Call it once, when the run has claimed the folder. It clears away what a killed run has left.
  void tidy();

  /// Saves a checkpoint, and deletes all but it and the one before.
  void save(std::int64_t step, const std::function<void(const checkpoint::State&)>& serialize) {
    save(step, parallel::RankGroups(ranks_), serialize);
  }
  /// Each group serializes in its turn, among its own ranks.
  void save(std::int64_t step, const parallel::RankGroups& groups,
            const std::function<void(const checkpoint::State&)>& serialize);
  /// Makes the checkpoint that has just been saved the `resumed` one, for a run that builds its parts anew.
  void reopen(std::int64_t step);

 private:
  std::filesystem::path own_folder() const { return folder_within(folder_); }
  std::filesystem::path path_of(std::int64_t step) const;

  void sum_inputs();
  void open_newest_of(const std::vector<std::int64_t>& steps);
  void check_case() const;
  void write_header(std::int64_t step, io::Hdf5Writer& file, const parallel::Communicator& ranks);

  const CaseSettings& settings_;
  std::filesystem::path folder_;
  parallel::Communicator ranks_;
  Log& log_;
  std::int64_t run_ = 0;
  bool are_asked_for_;
  std::shared_ptr<const std::string> model_mesh_;  // on the root
  std::int64_t model_checksum_ = 0;
  InputChecksums input_checksums_;  // on the root
  std::unique_ptr<io::Hdf5Reader> file_;
  std::optional<checkpoint::State> resumed_;
  std::int64_t resumed_step_ = 0;
  std::vector<std::int64_t> steps_at_the_start_, damaged_;
};

}  // namespace curlew::simulation
