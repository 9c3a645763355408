#include "studies/study_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "core/files.hpp"
#include "element/node_counts.hpp"
#include "results/summary_file.hpp"
#include "simulation/checkpoints.hpp"
#include "simulation/handover.hpp"
#include "simulation/saved_case.hpp"

namespace curlew {
namespace {

namespace fs = std::filesystem;

constexpr const char* study_name = "convergence.json";

fs::path place_of(int order) { return fmt::format("order_{}", order); }

/// None if the report is missing or damaged.
std::vector<int> orders_listed_in(const fs::path& report) {
  if (!fs::is_regular_file(report)) return {};
  try {
    return Json::parse(read_file(report, Origin{report.string()})).at("orders").get<std::vector<int>>();
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace

StudyFolder::StudyFolder(const CaseSettings& settings, fs::path path, std::vector<int> orders)
    : inputs_(settings),
      path_(std::move(path)),
      workplace_(path_),
      orders_(std::move(orders)),
      earlier_orders_(orders_listed_in(path_ / study_name)),
      keeps_checkpoints_(settings.checkpoint.is_given) {
  inputs_.protect(path_, study_name);
  // A run must work in place if its folder has a checkpoint to resume from, or an input to protect.
  const bool must_run_in_place = std::any_of(orders_.begin(), orders_.end(), [&](int order) {
    const fs::path run = path_ / place_of(order), checkpoints = Checkpoints::folder_within(run);
    return (fs::exists(checkpoints) && !fs::is_empty(checkpoints)) || inputs_.find_within(run) != nullptr;
  });
  if (!must_run_in_place && fs::exists(path_ / study_name)) workplace_ = staging_folder(path_);
}

fs::path StudyFolder::workplace(int order) const { return workplace_ / place_of(order); }

void StudyFolder::note_a_run() const { fs::remove(workplace_ / study_name); }

void StudyFolder::clear_staged(int order) const {
  const fs::path run = workplace(order);
  if (inputs_.find_within(run) != nullptr) return;
  const Manifest manifest = Manifest::read(run).value_or(Manifest{});
  for (const std::string& result : manifest.results) remove_result(run, result);
  fs::remove(run / Manifest::file_name);
  fs::remove_all(earlier_folder(run));
  rmdir(run.c_str());
}

void StudyFolder::publish(const std::string& report, bool gave_up, Log& log) const {
  const Manifest own = Manifest::read(workplace(orders_.front())).value();
  const std::optional<Manifest> earlier =
      earlier_orders_.empty() ? std::nullopt : manifest_in(path_ / place_of(earlier_orders_.front()));
  Handover handover(path_, inputs_, log);
  earlier && earlier->case_file != own.case_file ? handover.keep("", study_name, *earlier)
                                                 : handover.replace("", study_name);
  for (const int order : earlier_orders_) {
    if (std::count(orders_.begin(), orders_.end(), order) > 0) continue;
    handover.make_way(place_of(order), manifest_in(path_ / place_of(order)), {});
  }
  for (const int order : workplace_ == path_ ? std::vector<int>{} : orders_) {
    const Manifest run = Manifest::read(workplace(order)).value();
    handover.make_way(place_of(order), manifest_in(path_ / place_of(order)), run);
    handover.move_in(workplace(order), place_of(order), run);
  }
  write_file(path_ / study_name, report);
  handover.commit();

  for (const int order : earlier_orders_) rmdir((path_ / place_of(order)).c_str());
  for (const int order : orders_) {
    if (!keeps_checkpoints_ && !gave_up) Checkpoints::remove_all_in(workplace(order));
    if (workplace_ == path_) continue;
    if (const fs::path checkpoints = Checkpoints::folder_within(workplace(order)); fs::exists(checkpoints)) {
      fs::rename(checkpoints, Checkpoints::folder_within(path_ / place_of(order)));
    }
  }
  if (workplace_ == path_) return;
  for (int order = lowest_order; order <= highest_order; ++order) clear_staged(order);
  rmdir(workplace_.c_str());
}

}  // namespace curlew
