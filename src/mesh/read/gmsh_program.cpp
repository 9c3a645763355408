#include "mesh/read/gmsh_program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <random>
#include <regex>
#include <sstream>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/files/files.hpp"
#include "io/files/subprocess.hpp"
#include "mesh/read/gmsh_sources.hpp"

namespace curlew::mesh {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "curlew"}, {"HOME", ".cache/curlew"}}) {
    const char* const base = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (base == nullptr || *base == '\0') continue;
    fs::path folder = fs::absolute(base) / below / "meshes";
    std::error_code unusable;
    fs::create_directories(folder, unusable);
    if (!unusable && access(folder.c_str(), W_OK) == 0) return folder;
  }
  throw Error(
      "there is no folder to keep Gmsh's meshes in. Set XDG_CACHE_HOME to one that you can write to.");
}

/// Gmsh carries on after many errors, and may write half a mesh, so any error line counts.
std::optional<std::string> first_error_in(const std::string& report) {
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Error")) {
      return std::string(trim(std::string_view(line).substr(line.find(':') + 1)));
    }
  }
  return std::nullopt;
}

/// Throws if there is no gmsh, or if a signal that stops runs has stopped it.
void refuse_unless_ended(std::optional<int> status, const Origin& origin) {
  if (!status) {
    throw InputError(origin,
                     "a model needs the gmsh program, which is not on the path. Install it, or give a mesh.");
  }
  constexpr std::array signals{SIGINT, SIGTERM, SIGUSR1, SIGHUP, SIGXCPU};
  if (std::ranges::count(signals, *status - 128) > 0) {
    throw Error("a signal has stopped gmsh, before the run began.", ExitStatus::stopped);
  }
}

/// What gmsh prints when it is run with these arguments, if it is on the path.
std::optional<std::string> ask_gmsh(std::vector<std::string> arguments, const Origin& origin) {
  const fs::path answer = cache_folder() / fmt::format("{:08x}.log", std::random_device()());
  arguments.insert(arguments.begin(), "gmsh");
  std::optional<std::string> text;
  if (io::run_subprocess(std::move(arguments), answer)) text = io::read_file(answer, origin);
  fs::remove(answer);
  return text;
}

/// The version is the first line that starts with a digit. Libraries that gmsh loads may print others.
std::optional<std::string> gmsh_version(const Origin& origin) {
  std::optional<std::string> answer = ask_gmsh({"-version"}, origin);
  if (!answer) return std::nullopt;
  std::istringstream lines(*answer);
  for (std::string line; std::getline(lines, line);) {
    if (line.find_first_of("0123456789") == 0) return line;
  }
  return answer;
}

}  // namespace

std::vector<fs::path> files_read_for(const fs::path& model, const Origin& origin) {
  GmshSources sources = scan_gmsh_sources(model, origin);
  if (sources.are_complete) return sources.files;
  std::istringstream lines(ask_gmsh({fs::absolute(model).string(), "-parse_and_exit"}, origin).value_or(""));
  for (std::string line; std::getline(lines, line);) {
    constexpr std::string_view before = ": Reading '";
    const std::size_t start = line.find(before);
    if (start == std::string::npos) continue;
    const fs::path file = line.substr(start + before.size(), line.rfind('\'') - start - before.size());
    if (!fs::is_regular_file(file)) continue;
    for (const fs::path& each : scan_gmsh_sources(file, origin).files) sources.files.push_back(each);
  }
  std::sort(sources.files.begin(), sources.files.end());
  sources.files.erase(std::unique(sources.files.begin(), sources.files.end()), sources.files.end());
  return sources.files;
}

std::string check_of_parameters(const MeshFile& model, const Origin& origin) {
  if (model.parameters.empty()) return "";
  const std::string scripts = scan_gmsh_sources(model.path, origin).scripts;
  std::string lines;
  for (const auto& [name, value] : model.parameters) {
    if (!std::regex_search(scripts, std::regex("\\b" + name + "\\b"))) {
      throw InputError(origin,
                       fmt::format("this model does not use the parameter \"{}\". Check its name.", name));
    }
    lines += fmt::format(
        "If ({0} != {1})\n  Error(\"it overwrites the parameter {0}. Give that its default by "
        "DefineConstant[{0} = ...]\");\nEndIf\n",
        name, value);
  }
  return lines;
}

GmshRun run_gmsh(const GmshJob& job, const Origin& origin) {
  std::string name = (fs::temp_directory_path() / "curlew.XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) io::throw_write_error(name, errno);
  const auto remove = [](const fs::path* path) {
    std::error_code ignored;
    fs::remove_all(*path, ignored);
  };
  const fs::path folder = fs::absolute(name);
  const std::unique_ptr<const fs::path, decltype(remove)> remover(&folder);
  for (const auto& [file, content] : job.files) io::write_file(folder / file, content);
  io::write_file(folder / "job.geo",
                 fmt::format("Delete Options;\nGeneral.Terminal = 1;\n{}\n{}\n", job.model, job.closing));

  const Stopwatch clock;
  const auto status =
      io::run_subprocess({"gmsh", folder / "job.geo", "-parse_and_exit"}, folder / "job.log", job.seconds);
  refuse_unless_ended(status, origin);
  GmshRun run{.report = io::read_file(folder / "job.log", origin),
              .has_timed_out = clock.seconds() > job.seconds};
  run.error = run.has_timed_out ? "it had not finished after " + format_duration(job.seconds)
                                : first_error_in(run.report);
  if (!run.error && status != 0) run.error = fmt::format("it ended with status {}", *status);
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() == ".msh") run.meshes[file.filename()] = io::read_file(file, origin);
  }
  return run;
}

fs::path mesh_with_gmsh(const MeshFile& file, const Origin& origin, Log& log) {
  const fs::path& model = file.path;
  const GmshSources sources = scan_gmsh_sources(model, origin);
  const std::string check = check_of_parameters(file, origin);
  const fs::path stem =
      cache_folder() /
      fmt::format("{:016x}", sources.digest ^ (check.empty() ? 0 : std::hash<std::string>()(check)));
  fs::path mesh = stem.string() + ".msh";
  // A cluster node without gmsh uses the cached mesh, whichever version made it.
  const std::optional<std::string> version = gmsh_version(origin);
  const fs::path stamp = stem.string() + ".version";
  if (sources.are_complete && fs::exists(mesh) && fs::exists(stamp) &&
      (!version || version == io::read_file(stamp, origin))) {
    log.info(
        fmt::format("gmsh: {} is unchanged, so its mesh is taken from {}", model.string(), mesh.string()));
    return mesh;
  }

  log.info(fmt::format("gmsh: meshing {} into {}", model.string(), mesh.string()));
  // Other jobs may be meshing the same model, so each writes under a name of its own.
  const std::string draft = fmt::format("{}.{:08x}", stem.string(), std::random_device()());
  io::write_file(draft + ".geo", check + std::string(meshing_script));
  std::vector<std::string> command{"gmsh",        fs::absolute(model).string(), draft + ".geo", "-save", "-o",
                                   draft + ".msh"};
  for (const auto& [name, value] : file.parameters) {
    command.insert(command.end(), {"-setnumber", name, fmt::format("{}", value)});
  }
  const auto status = io::run_subprocess(std::move(command), draft + ".log");
  fs::remove(draft + ".geo");
  const fs::path report = stem.string() + ".log";
  fs::rename(draft + ".log", report);
  if (status != 0) fs::remove(draft + ".msh");
  refuse_unless_ended(status, origin);
  const std::optional<std::string> error = first_error_in(io::read_file(report, origin));
  if (status != 0 || error || !fs::exists(draft + ".msh")) {
    fs::remove(draft + ".msh");
    throw InputError(
        Origin{model.string()},
        fmt::format("gmsh could not mesh it: {}. Mend the model; gmsh's whole report is in {}.",
                    error.value_or(status == 0 ? "it ended early, as it does at an Exit command"
                                               : fmt::format("it ended with status {}", *status)),
                    report.string()));
  }
  fs::rename(draft + ".msh", mesh);
  io::write_file(stamp, version.value_or(""));
  return mesh;
}

}  // namespace curlew::mesh
