#include "studies/study_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "element/node_counts.hpp"
#include "io/files/files.hpp"
#include "results/summary_file.hpp"
#include "simulation/storage/checkpoints.hpp"
#include "simulation/storage/handover.hpp"
#include "simulation/storage/saved_case.hpp"

namespace curlew::studies {
namespace {

namespace fs = std::filesystem;

constexpr const char* study_name = "convergence.json";

fs::path place_of(int order) { return fmt::format("order_{}", order); }

/// None if the report is missing or damaged.
std::vector<int> orders_listed_in(const fs::path& report) {
  if (!fs::is_regular_file(report)) return {};
  try {
    return results::Json::parse(io::read_file(report, Origin{report.string()}))
        .at("orders")
        .get<std::vector<int>>();
  } catch (const results::Json::exception&) {
    return {};
  }
}

}  // namespace

StudyFolder::StudyFolder(const simulation::CaseSettings& settings, fs::path path, std::vector<int> orders)
    : inputs_(settings),
      path_(std::move(path)),
      workplace_(path_),
      orders_(std::move(orders)),
      earlier_orders_(orders_listed_in(path_ / study_name)),
      keeps_checkpoints_(settings.checkpoint.is_given) {
  inputs_.protect(path_, study_name);
  // A run must work in place if its folder has a checkpoint to resume from, or an input to protect.
  const bool must_run_in_place = std::any_of(orders_.begin(), orders_.end(), [&](int order) {
    const fs::path run = path_ / place_of(order), checkpoints = simulation::Checkpoints::folder_within(run);
    return (fs::exists(checkpoints) && !fs::is_empty(checkpoints)) || inputs_.find_within(run) != nullptr;
  });
  if (!must_run_in_place && fs::exists(path_ / study_name)) workplace_ = simulation::staging_folder(path_);
}

fs::path StudyFolder::workplace(int order) const { return workplace_ / place_of(order); }

void StudyFolder::note_a_run() const { fs::remove(workplace_ / study_name); }

void StudyFolder::clear_staged(int order) const {
  const fs::path run = workplace(order);
  if (inputs_.find_within(run) != nullptr) return;
  const simulation::Manifest manifest = simulation::Manifest::read(run).value_or(simulation::Manifest{});
  for (const std::string& result : manifest.results) simulation::remove_result(run, result);
  fs::remove(run / simulation::Manifest::file_name);
  fs::remove_all(simulation::earlier_folder(run));
  rmdir(run.c_str());
}

void StudyFolder::publish(const std::string& report, bool gave_up, Log& log) const {
  const simulation::Manifest own = simulation::Manifest::read(workplace(orders_.front())).value();
  const std::optional<simulation::Manifest> earlier =
      earlier_orders_.empty() ? std::nullopt
                              : simulation::manifest_in(path_ / place_of(earlier_orders_.front()));
  simulation::Handover handover(path_, inputs_, log);
  earlier && earlier->case_file != own.case_file ? handover.serialize("", study_name, *earlier)
                                                 : handover.replace("", study_name);
  for (const int order : earlier_orders_) {
    if (std::count(orders_.begin(), orders_.end(), order) > 0) continue;
    handover.make_way(place_of(order), simulation::manifest_in(path_ / place_of(order)), {});
  }
  for (const int order : workplace_ == path_ ? std::vector<int>{} : orders_) {
    const simulation::Manifest run = simulation::Manifest::read(workplace(order)).value();
    handover.make_way(place_of(order), simulation::manifest_in(path_ / place_of(order)), run);
    handover.move_in(workplace(order), place_of(order), run);
  }
  io::write_file(path_ / study_name, report);
  handover.commit();

  for (const int order : earlier_orders_) rmdir((path_ / place_of(order)).c_str());
  for (const int order : orders_) {
    if (!keeps_checkpoints_ && !gave_up) simulation::Checkpoints::remove_all_in(workplace(order));
    if (workplace_ == path_) continue;
    if (const fs::path checkpoints = simulation::Checkpoints::folder_within(workplace(order));
        fs::exists(checkpoints)) {
      fs::rename(checkpoints, simulation::Checkpoints::folder_within(path_ / place_of(order)));
    }
  }
  if (workplace_ == path_) return;
  for (int order = element::lowest_order; order <= element::highest_order; ++order) clear_staged(order);
  rmdir(workplace_.c_str());
}

}  // namespace curlew::studies
