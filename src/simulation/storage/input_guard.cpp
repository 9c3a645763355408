#include "simulation/storage/input_guard.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "core/text.hpp"
#include "io/vtk/frame_folder.hpp"
#include "mesh/read/gmsh_program.hpp"
#include "mesh/read/gmsh_sources.hpp"
#include "mesh/read/saved_frames.hpp"

namespace curlew::simulation {
namespace {

namespace fs = std::filesystem;

/// The files that a Gmsh model or an index of frames refers to. Errors are left to the file's real reader.
std::vector<fs::path> files_named_in(const io::InputFile& input) {
  std::error_code unknown;
  if (!fs::is_regular_file(input.path, unknown)) return {};  // a pipe can be read only once
  const std::string ending = lower_case(input.path.extension().string());
  try {
    if (mesh::is_gmsh_model(input.path)) return mesh::files_read_for(input.path, input.origin);
    if (ending == ".pvd" || ending == ".pvtu") return mesh::find_frame({input.path, {}, input.origin}).pieces;
  } catch (const Error&) {
    return {};
  }
  return {};
}

/// The case file, the files that it names, and those that they name in turn.
std::vector<io::InputFile> inputs_of(const CaseSettings& settings) {
  std::vector<io::InputFile> inputs{{settings.file, Origin{settings.file.string()}}};
  for (const auto& [key, path] : settings.inputs) {
    const io::InputFile input{
        path, Origin{fmt::format("{}: {} = \"{}\"", settings.file.string(), key, path.filename().string())}};
    inputs.push_back(input);
    for (const fs::path& named : files_named_in(input)) {
      inputs.push_back({named, Origin{fmt::format("{}, which reads \"{}\"", input.origin.text,
                                                  named.filename().string())}});
    }
  }
  return inputs;
}

}  // namespace

InputGuard::InputGuard(const CaseSettings& settings) {
  for (io::InputFile& input : inputs_of(settings)) {
    if (const auto identity = identity_of(input.path)) inputs_.emplace(*identity, std::move(input));
  }
}

std::optional<InputGuard::Identity> InputGuard::identity_of(const fs::path& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return std::nullopt;
  return Identity{facts.st_dev, facts.st_ino};
}

const io::InputFile* InputGuard::find(const fs::path& folder, const std::string& result) const {
  for (const fs::path& path : {folder / result, io::draft_of(folder / result)}) {
    const std::optional<Identity> identity = identity_of(path);
    if (identity && inputs_.contains(*identity)) return &inputs_.at(*identity);
  }
  if (const std::optional<io::FrameFolder> frames = io::FrameFolder::listed_by(folder / result)) {
    for (const auto& [identity, input] : inputs_) {
      if (frames->owns(input.path)) return &input;
    }
  }
  return nullptr;
}

const io::InputFile* InputGuard::find_within(const fs::path& folder) const {
  std::error_code missing;
  const fs::path real = fs::canonical(folder, missing);
  if (missing) return nullptr;
  for (const auto& [identity, input] : inputs_) {
    const fs::path way = fs::canonical(input.path, missing).lexically_relative(real);
    if (!way.empty() && *way.begin() != "..") return &input;
  }
  return nullptr;
}

void InputGuard::protect(const fs::path& folder, const std::string& result) const {
  const io::InputFile* const input = find(folder, result);
  if (input == nullptr) return;
  throw InputError(
      input->origin,
      io::FrameFolder::listed_by(result)
          ? "this run would write its own frames over these. Choose another folder with --out, or rename the "
            "monitor."
          : fmt::format("this run would write its result \"{}\" over that file. Choose another folder with "
                        "--out, or another name.",
                        result));
}

}  // namespace curlew::simulation
