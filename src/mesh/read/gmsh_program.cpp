#include "mesh/read/gmsh_program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <random>
#include <sstream>

#include "core/text.hpp"
#include "io/files/files.hpp"
#include "io/files/subprocess.hpp"
#include "mesh/read/gmsh_sources.hpp"

namespace curlew::mesh {
namespace {

namespace fs = std::filesystem;

/// Runs after the model, which may have meshed itself or chosen another format.
constexpr std::string_view closing_script = R"(
If (Mesh.NbTetrahedra == 0)
  Mesh 3;
EndIf
Mesh.Format = 1;
Mesh.MshFileVersion = 4.1;
Mesh.Binary = 1;
)";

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

bool was_stopped(int status) {
  constexpr std::array signals{SIGINT, SIGTERM, SIGUSR1, SIGHUP, SIGXCPU};
  return std::find(signals.begin(), signals.end(), status - 128) != signals.end();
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

fs::path mesh_with_gmsh(const fs::path& model, const Origin& origin, Log& log) {
  const GmshSources sources = scan_gmsh_sources(model, origin);
  const fs::path stem = cache_folder() / fmt::format("{:016x}", sources.digest);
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
  io::write_file(draft + ".geo", closing_script);
  const auto status = io::run_subprocess(
      {"gmsh", fs::absolute(model).string(), draft + ".geo", "-save", "-o", draft + ".msh"}, draft + ".log");
  fs::remove(draft + ".geo");
  const fs::path report = stem.string() + ".log";
  fs::rename(draft + ".log", report);
  if (!status) {
    throw InputError(
        origin, "a .geo file needs the gmsh program, which is not on the path. Install it, or give a mesh.");
  }
  if (was_stopped(*status)) {
    fs::remove(draft + ".msh");
    throw Error("a signal has stopped gmsh, before the run began.", ExitStatus::stopped);
  }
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
