#include "simulation/storage/handover.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

namespace curlew::simulation {

namespace fs = std::filesystem;

Handover::~Handover() {
  try {
    std::for_each(moves_.rbegin(), moves_.rend(), [](const auto& move) {
      move_result(move.to, move.from, move.result);
      rmdir(move.to.c_str());
    });
  } catch (const std::exception&) {
    // Continuing could put an earlier result over a new one that is still in its place.
    log_.warn("some earlier results could not be moved back from " + replaced_folder(folder_).string());
  }
  rmdir(replaced_folder(folder_).c_str());
}

bool Handover::can_move(const fs::path& place, const std::string& result) const {
  const fs::path run = folder_ / place;
  return has_result(run, result) && inputs_.find(run, result) == nullptr &&
         !(result.ends_with(".toml") && is_a_users_case(run / result));
}

void Handover::move(const fs::path& from, const fs::path& to, const std::string& result) {
  moves_.push_back({from, to, result});
  move_result(from, to, result);
}

void Handover::keep(const fs::path& place, const std::string& result, const Manifest& earlier) {
  if (!can_move(place, result)) return;
  for (int number = 1; kept_folder_.empty(); ++number) {
    const fs::path folder =
        earlier_folder(folder_) / (earlier.case_name() + (number == 1 ? "" : fmt::format(".{}", number)));
    if (!fs::exists(fs::symlink_status(folder))) kept_folder_ = folder;
  }
  move(folder_ / place, kept_folder_ / place, result);
  const std::string name = place.empty() ? result : place.string();
  if (result != Manifest::file_name && std::ranges::count(kept_, name) == 0) kept_.push_back(name);
}

void Handover::replace(const fs::path& place, const std::string& result) {
  if (!can_move(place, result)) return;
  const fs::path aside = replaced_folder(folder_) / place;
  remove_result(aside, result);
  follow_frames_link(folder_ / place, aside, result);
  move(folder_ / place, aside, result);
  replaced_.push_back(moves_.back());
}

void Handover::make_way(const fs::path& place, const std::optional<Manifest>& earlier, const Manifest& next) {
  const std::size_t moves_before = moves_.size();
  if (earlier) {
    const bool is_another_case = earlier->case_file != next.case_file;
    // The summary is moved first, since its presence means that all other results are there.
    for (auto result = earlier->results.rbegin(); result != earlier->results.rend(); ++result) {
      const bool is_replaced = std::count(next.results.begin(), next.results.end(), *result) > 0;
      is_another_case || !is_replaced ? keep(place, *result, *earlier) : replace(place, *result);
    }
    if (is_another_case && moves_.size() > moves_before) keep(place, Manifest::file_name, *earlier);
  }
  std::for_each(next.results.rbegin(), next.results.rend(),
                [&](const std::string& result) { replace(place, result); });
  replace(place, Manifest::file_name);
}

void Handover::move_in(const fs::path& from, const fs::path& place, const Manifest& run) {
  move(from, folder_ / place, Manifest::file_name);
  run.write(folder_ / place);  // the case's path is relative to the manifest
  for (const std::string& result : run.results) move(from, folder_ / place, result);
}

void Handover::commit() {
  moves_.clear();
  for (const Move& move : replaced_) {
    remove_result(move.to, move.result);
    rmdir(move.to.c_str());
  }
  if (kept_.empty()) return;
  constexpr std::size_t shown = 8;
  if (kept_.size() > shown + 1) {
    kept_[shown] = fmt::format("{} more", kept_.size() - shown);
    kept_.resize(shown + 1);
  }
  log_.info(fmt::format("results: earlier ones have moved to {}: {}", kept_folder_.string(),
                        fmt::join(kept_, ", ")));
}

}  // namespace curlew::simulation
