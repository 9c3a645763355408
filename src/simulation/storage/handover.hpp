#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/log.hpp"
#include "simulation/storage/input_guard.hpp"
#include "simulation/storage/run_files.hpp"

namespace curlew::simulation {

/// Replaces a folder's earlier results with new ones, as a transaction: files are only moved until `commit`,
/// and are moved back on destruction without it. A `place` is one run's subfolder. For one rank only.
class Handover : Immovable {
 public:
  Handover(std::filesystem::path folder, const InputGuard& inputs, Log& log)
      : folder_(std::move(folder)), inputs_(inputs), log_(log) {}
  ~Handover();

  /// Clears a place of the earlier run's results, and of any files with the next run's names. A case replaces
  /// its own results. Those of another case, and those that nothing replaces, are kept.
  void make_way(const std::filesystem::path& place, const std::optional<Manifest>& earlier,
                const Manifest& next);
  /// Moves a result to earlier/NAME, where NAME is that of the first case to need it.
  void keep(const std::filesystem::path& place, const std::string& result, const Manifest& earlier);
  /// Moves a result out of the way, for `commit` to remove.
  void replace(const std::filesystem::path& place, const std::string& result);
  void move_in(const std::filesystem::path& from, const std::filesystem::path& place, const Manifest& run);

  void commit();

 private:
  struct Move {
    std::filesystem::path from, to;
    std::string result;
  };

  bool can_move(const std::filesystem::path& place, const std::string& result) const;
  void move(const std::filesystem::path& from, const std::filesystem::path& to, const std::string& result);

  std::filesystem::path folder_, kept_folder_;
  const InputGuard& inputs_;
  Log& log_;
  std::vector<Move> moves_, replaced_;
  std::vector<std::string> kept_;
};

}  // namespace curlew::simulation
