#include "simulation/storage/output_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "io/files/files.hpp"
#include "report/report.hpp"
#include "results/summary_file.hpp"
#include "simulation/storage/handover.hpp"

namespace curlew::simulation {

namespace fs = std::filesystem;

bool OutputFolder::has_whole_results(const fs::path& folder) {
  try {
    return fs::is_regular_file(folder / results::summary_name) &&
           results::has_run_to_its_end(results::read_summary(folder));
  } catch (const InputError&) {
    return false;
  }
}

OutputFolder::OutputFolder(const CaseSettings& settings, fs::path path, parallel::Communicator ranks,
                           Log& log)
    : settings_(settings), path_(std::move(path)), ranks_(std::move(ranks)), log_(log) {
  ranks_.on_root([&] {
    if (fs::is_regular_file(path_)) {
      throw InputError(Origin{"--out " + path_.string()},
                       "this is a file, and the results need a folder. Choose another name.");
    }
    io::check_writable(path_);
    inputs_.emplace(settings);
    manifest_ = manifest_for(settings, name_for_the_case());
    for (const fs::path& folder : {path_, staging_folder(path_)}) {
      for (const std::string& result : manifest_.results) {
        inputs_->protect(folder, result);
        check_place_for(folder, result);
      }
      inputs_->protect(folder, Manifest::file_name);
    }
    lock_.emplace(path_).take_if_present();
  });
}

OutputFolder::~OutputFolder() {
  lock_.reset();
  std::for_each(made_.rbegin(), made_.rend(), [](const fs::path& folder) { rmdir(folder.c_str()); });
}

fs::path OutputFolder::last_workplace(const fs::path& path) {
  return fs::exists(staging_folder(path) / Manifest::file_name) ? staging_folder(path) : path;
}

fs::path OutputFolder::choose_workplace() const {
  return has_whole_results(path_) ? staging_folder(path_) : last_workplace(path_);
}

std::string OutputFolder::name_for_the_case() const {
  const auto is_taken = [&](const fs::path& folder, const std::string& name) {
    return is_a_users_case(folder / name) || inputs_->find(folder, name) != nullptr;
  };
  for (int number = 1;; ++number) {
    std::string name = saved_case_name(number);
    if (!is_taken(path_, name) && !is_taken(staging_folder(path_), name)) return name;
  }
}

/// Without a manifest, the files beside a resumed run's checkpoints count as its own.
bool OutputFolder::is_of_this_run(const fs::path& folder) const {
  const std::optional<Manifest> there = Manifest::read(folder);
  return is_resumed_ && (there ? there->run == manifest_.run : folder == path_);
}

double OutputFolder::reusable_bytes(const std::string& result) const {
  return bytes_of_result(choose_workplace(), result);
}

void OutputFolder::claim(std::int64_t run, bool is_resumed) {
  manifest_.run = run;
  is_resumed_ = is_resumed;
  std::string workplace;
  ranks_.on_root([&] {
    if (!fs::exists(path_)) made_.push_back(path_);
    io::create_folder(path_);
    lock_->take();
    workplace = choose_workplace();
    if (workplace == path_) return;
    if (!fs::exists(workplace)) made_.emplace_back(workplace);
    io::create_folder(workplace);
    log_.info(fmt::format("results: in {} until the run has finished, so that the earlier ones stay whole",
                          workplace));
  });
  ranks_.broadcast(workplace);
  workplace_ = workplace;
}

void OutputFolder::clear_staging_folder() const {
  std::vector<std::string> results = Manifest::read(workplace_).value_or(Manifest{}).results;
  results.insert(results.end(), manifest_.results.begin(), manifest_.results.end());
  std::reverse(results.begin(), results.end());
  for (const std::string& result : results) {
    const bool is_the_users = result.ends_with(".toml") && is_a_users_case(workplace_ / result);
    if (!is_the_users && inputs_->find(workplace_, result) == nullptr) remove_result(workplace_, result);
  }
  fs::remove(workplace_ / Manifest::file_name);
}

std::optional<Manifest> OutputFolder::meet_earlier_run() {
  std::optional<Manifest> earlier = manifest_in(path_);
  if (!earlier) return earlier;
  std::error_code missing;
  const bool runs_the_saved_case = fs::equivalent(manifest_.case_file.parent_path(), path_, missing) &&
                                   is_a_saved_case(manifest_.case_file);
  if (runs_the_saved_case || earlier->run == manifest_.run) {
    if (earlier->case_file.empty()) earlier->case_file = manifest_.case_file;
    manifest_.case_file = earlier->case_file;
  }
  return earlier;
}

void OutputFolder::begin() {
  ranks_.on_root([&] {
    const std::string saved_case = name_for_the_case();
    if (workplace_ == path_ && !is_of_this_run(path_)) {
      Handover handover(path_, *inputs_, log_);
      handover.make_way("", meet_earlier_run(), manifest_);
      handover.commit();
    }
    constexpr std::array written_last{results::summary_name, report::report_name, report::figures_name};
    if (workplace_ != path_ && !is_of_this_run(workplace_)) {
      clear_staging_folder();
      for (const std::string& result : manifest_.results) follow_frames_link(path_, workplace_, result);
      // A run resumed beyond its end needs its frames and earlier passes' tables, which no checkpoint holds.
      if (settings_.mesh && is_of_this_run(path_)) {
        for (const std::string& result : manifest_.results) {
          if (std::ranges::count(written_last, result) == 0) copy_result(path_, workplace_, result);
        }
      }
    }
    for (const std::string_view name : written_last) fs::remove(workplace_ / name);
    manifest_.write(workplace_);
    save_case(workplace_ / saved_case, settings_);
  });
}

void OutputFolder::publish() {
  ranks_.on_root([&] {
    if (workplace_ == path_) return;
    Handover handover(path_, *inputs_, log_);
    handover.make_way("", meet_earlier_run(), manifest_);
    handover.move_in(workplace_, "", manifest_);
    handover.commit();
    rmdir(workplace_.c_str());
  });
  workplace_ = path_;
}

}  // namespace curlew::simulation
