#include "mesh/gmsh_program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <random>
#include <set>
#include <sstream>

#include "core/files.hpp"
#include "core/subprocess.hpp"
#include "core/text.hpp"

namespace curlew {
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

/// All that a model's mesh depends on: its text, and the files that it names, as Include and Merge do.
struct Sources {
  std::string content;
  bool are_all_known = true;
  std::set<fs::path> seen;

  void add(const fs::path& file, const Origin& origin) {
    const std::string text = read_file(file, origin);
    if (!seen.insert(fs::canonical(file)).second) return;
    content += fmt::format("{}:{}:{}", fs::canonical(file).string(), text.size(), text);
    if (lower_case(file.extension().string()) != ".geo") return;

    const auto mentions = [&](const char* word) { return text.find(word) != std::string::npos; };
    const bool reads_files = mentions("Include") || mentions("Merge") || mentions("FromFile");
    const bool computes_text = mentions("Sprintf") || mentions("StrCat") || mentions("StrReplace");
    if ((reads_files && computes_text) || mentions("GetEnv")) are_all_known = false;

    // Every stretch between two quotes is tried, so a stray one in a comment does no harm.
    for (const char quote : {'"', '\''}) {
      std::istringstream stretches(text);
      for (std::string name; std::getline(stretches, name, quote);) {
        std::error_code no_such_file;
        const fs::path named = file.parent_path() / name;
        if (fs::is_regular_file(named, no_such_file)) add(named, origin);
      }
    }
  }
};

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

}  // namespace

fs::path mesh_with_gmsh(const fs::path& model, const Origin& origin, Log& log) {
  Sources sources;
  sources.add(model, origin);
  const fs::path stem = cache_folder() / fmt::format("{:016x}", std::hash<std::string>{}(sources.content));
  fs::path mesh = stem.string() + ".msh";
  if (sources.are_all_known && fs::exists(mesh)) {
    log.info(
        fmt::format("gmsh: {} is unchanged, so its mesh is taken from {}", model.string(), mesh.string()));
    return mesh;
  }

  log.info(fmt::format("gmsh: meshing {} into {}", model.string(), mesh.string()));
  // Other jobs may be meshing the same model, so each writes under a name of its own.
  const std::string draft = fmt::format("{}.{:08x}", stem.string(), std::random_device()());
  write_file(draft + ".geo", closing_script);
  const auto status = run_subprocess(
      {"gmsh", fs::absolute(model).string(), draft + ".geo", "-save", "-o", draft + ".msh"}, draft + ".log");
  fs::remove(draft + ".geo");
  const fs::path report = stem.string() + ".log";
  fs::rename(draft + ".log", report);
  if (!status) {
    throw InputError(
        origin, "a .geo file needs the gmsh program, which is not on the path. Install it, or give a mesh.");
  }
  if (const int signal = *status - 128; signal == SIGINT || signal == SIGTERM || signal == SIGUSR1) {
    fs::remove(draft + ".msh");
    throw Error("a signal has stopped gmsh, before the run began.", ExitStatus::stopped);
  }
  const std::optional<std::string> error = first_error_in(read_file(report, origin));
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
  return mesh;
}

}  // namespace curlew
