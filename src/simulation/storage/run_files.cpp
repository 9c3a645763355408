#include "simulation/storage/run_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "core/checksum.hpp"
#include "io/files/files.hpp"
#include "io/tables/touchstone.hpp"
#include "io/vtk/frame_folder.hpp"
#include "report/report.hpp"
#include "results/summary_file.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::simulation {
namespace {

namespace fs = std::filesystem;

/// A result's files, relative to the folder. A .pvd comes after its frames.
std::vector<fs::path> files_of(const fs::path& folder, const std::string& name) {
  std::vector<fs::path> files;
  if (const std::optional<io::FrameFolder> frames = io::FrameFolder::listed_by(folder / name)) {
    files = frames->files();
  }
  if (fs::is_regular_file(folder / name)) files.emplace_back(name);
  if (name.ends_with(".snp") && fs::is_directory(folder)) {
    for (const fs::path& file : fs::directory_iterator(folder)) {
      if (io::is_touchstone_of(file, fs::path(name).stem())) files.push_back(file.filename());
    }
  }
  return files;
}

/// The user's own links stay, but not those of `follow_frames_link`.
void remove_empty_frames_folder(const fs::path& folder, const std::string& name) {
  const std::optional<io::FrameFolder> frames = io::FrameFolder::listed_by(folder / name);
  if (!frames) return;
  std::error_code no_link;
  const fs::path target = fs::read_symlink(frames->frames_folder(), no_link);
  const bool is_ours = target.filename() == staging_folder("") || target.filename() == replaced_folder("");
  if (is_ours && rmdir(target.c_str()) == 0) fs::remove(frames->frames_folder());
  rmdir(frames->frames_folder().c_str());
}

/// A manifest says what may be removed, so it must not lead out of its folder.
bool is_a_plain_name(const std::string& name) {
  return !name.empty() && name != "." && name != ".." && name.find('/') == std::string::npos;
}

constexpr std::string_view mark = "# The case as curlew ran it.";

std::string first_line_of(const fs::path& path) {
  std::string line;
  if (fs::is_regular_file(path)) std::getline(std::ifstream(path), line);
  return line;
}

std::string first_line_for(std::string_view body) {
  Checksum sum;
  sum.add(body);
  return fmt::format("{} Its checksum is {:08x}.", mark, sum.value());
}

}  // namespace

std::optional<Manifest> Manifest::read(const fs::path& folder) {
  if (!fs::is_regular_file(folder / file_name)) return std::nullopt;
  try {
    const results::Json json =
        results::Json::parse(io::read_file(folder / file_name, Origin{"--out " + folder.string()}));
    const std::string way = json.at("case");
    std::error_code unknown;
    Manifest manifest{json.at("run"), fs::weakly_canonical(fs::canonical(folder) / way, unknown),
                      json.at("results")};
    std::erase_if(manifest.results, std::not_fn(is_a_plain_name));
    return manifest;
  } catch (const results::Json::exception&) {
    return std::nullopt;
  }
}

void Manifest::write(const fs::path& folder) const {
  // The path is relative, so that a case and its results may move together.
  const std::string way = case_file.lexically_relative(fs::canonical(folder));
  io::write_file(folder / file_name, results::text_of({{"run", run}, {"case", way}, {"results", results}}));
}

std::string Manifest::case_name() const {
  const std::string stem = case_file.stem();
  return is_a_plain_name(stem) ? stem : "case";
}

void check_place_for(const fs::path& folder, const std::string& name) {
  const auto refuse = [&](const fs::path& path, std::string_view need) {
    throw InputError(
        Origin{path.string()},
        fmt::format(
            "the run needs this name for {}. Move what is there, or choose another folder with --out.",
            need));
  };
  if (fs::is_directory(folder / name)) refuse(folder / name, "a file");
  if (const std::optional<io::FrameFolder> frames = io::FrameFolder::listed_by(folder / name)) {
    const fs::path path = frames->frames_folder();
    if (fs::exists(fs::symlink_status(path)) && !fs::is_directory(path)) refuse(path, "a folder of frames");
  }
}

void follow_frames_link(const fs::path& folder, const fs::path& waiting, const std::string& name) {
  const std::optional<io::FrameFolder> frames = io::FrameFolder::listed_by(folder / name);
  if (!frames || !fs::is_symlink(frames->frames_folder()) || !fs::is_directory(frames->frames_folder())) {
    return;
  }
  const fs::path link = waiting / frames->frames_folder().filename();
  if (fs::exists(fs::symlink_status(link))) return;
  const fs::path target = fs::canonical(frames->frames_folder()) /
                          (waiting == staging_folder(folder) ? staging_folder("") : replaced_folder(""));
  io::create_folder(target);
  io::create_folder(waiting);
  fs::create_directory_symlink(target, link);
}

bool has_result(const fs::path& folder, const std::string& name) { return !files_of(folder, name).empty(); }

void remove_result(const fs::path& folder, const std::string& name) {
  for (const fs::path& file : files_of(folder, name)) fs::remove(folder / file);
  remove_empty_frames_folder(folder, name);
}

void move_result(const fs::path& from, const fs::path& to, const std::string& name) {
  for (const fs::path& file : files_of(from, name)) {
    io::create_folder((to / file).parent_path());
    std::error_code fault;
    fs::rename(from / file, to / file, fault);
    if (fault == std::errc::cross_device_link) {  // the user has linked the frames to another disk
      if (fs::copy_file(from / file, to / file, fs::copy_options::overwrite_existing, fault)) {
        fs::remove(from / file);
      }
    }
    if (fault) io::throw_write_error(to / file, fault.value());
  }
  remove_empty_frames_folder(from, name);
}

void copy_result(const fs::path& from, const fs::path& to, const std::string& name) {
  for (const fs::path& file : files_of(from, name)) {
    io::create_folder((to / file).parent_path());
    std::error_code fault;
    const bool is_frame = file.has_parent_path();
    if (is_frame) fs::create_hard_link(from / file, to / file, fault);
    if (!is_frame || fault) fs::copy_file(from / file, to / file, fault);
    if (fault) io::throw_write_error(to / file, fault.value());
  }
}

double bytes_of_result(const fs::path& folder, const std::string& name) {
  std::vector<fs::path> files = files_of(folder, name);
  files.push_back(io::draft_of(name));
  double bytes = 0;
  for (const fs::path& file : files) {
    std::error_code missing;
    const std::uintmax_t size = fs::file_size(folder / file, missing);
    if (!missing) bytes += static_cast<double>(size);
  }
  return bytes;
}

std::string saved_case_name(int number) {
  return number == 1 ? "case.toml" : fmt::format("case.{}.toml", number);
}

void save_case(const fs::path& path, const CaseSettings& settings) {
  io::write_file(path, fmt::format("{}\n{}", first_line_for(settings.as_run), settings.as_run));
}

bool is_a_saved_case(const fs::path& path) { return first_line_of(path).starts_with(mark); }

bool is_a_users_case(const fs::path& path) {
  if (!is_a_saved_case(path)) return fs::exists(path);
  const std::string text = io::read_file(path, Origin{path.string()}), first_line = first_line_of(path);
  const std::string_view body = std::string_view(text).substr(std::min(first_line.size() + 1, text.size()));
  return first_line != mark && first_line != first_line_for(body);
}

Manifest manifest_for(const CaseSettings& settings, const std::string& saved_case) {
  Manifest manifest;
  std::error_code unknown;
  manifest.case_file = fs::weakly_canonical(fs::absolute(settings.file, unknown), unknown);
  for (const config::Requirements& feature : requirements_of(settings)) {
    for (const config::ResultFile& result : feature.results) manifest.results.push_back(result.name);
  }
  manifest.results.insert(manifest.results.end(),
                          {saved_case, std::string(report::report_name), std::string(report::figures_name),
                           std::string(results::summary_name)});
  return manifest;
}

std::optional<Manifest> manifest_in(const fs::path& folder) {
  if (std::optional<Manifest> manifest = Manifest::read(folder)) return manifest;
  for (int number = 1; fs::exists(folder / saved_case_name(number)); ++number) {
    const fs::path path = folder / saved_case_name(number);
    if (!is_a_saved_case(path) || is_a_users_case(path)) continue;
    try {
      Manifest manifest =
          manifest_for(parse_case(io::read_file(path, Origin{path.string()}), path, {}), path.filename());
      manifest.case_file.clear();
      return manifest;
    } catch (const InputError&) {
      return std::nullopt;  // the saved case's inputs no longer exist
    }
  }
  return std::nullopt;
}

}  // namespace curlew::simulation
