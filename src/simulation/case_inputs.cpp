#include <fmt/format.h>

#include "core/text.hpp"
#include "mesh/read/gmsh_program.hpp"
#include "mesh/read/gmsh_sources.hpp"
#include "mesh/read/saved_frames.hpp"
#include "simulation/case.hpp"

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

}  // namespace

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

}  // namespace curlew::simulation
