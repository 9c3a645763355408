#include "studies/refinement_state.hpp"

#include <unistd.h>

#include "io/hdf5/hdf5_file.hpp"

namespace curlew::studies {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;
constexpr const char* version_attribute = "refinement_version";

fs::path path_in(const fs::path& output) {
  return simulation::Checkpoints::folder_within(output) / "refinement.h5";
}

void serialize_all(const checkpoint::State& file, RefinementState& own) {
  std::size_t passes = own.passes.size();
  std::vector<std::string> names;
  names.reserve(own.results.size());
  for (const auto& [name, result] : own.results) names.push_back(name);
  bool has_mesh = own.mesh.has_value();
  file.text("case", own.case_text);
  file.common("plan", own.inputs, own.is_staged, own.order, passes, names, has_mesh);
  own.passes.resize(passes);
  for (int number = 0; RefinementState::Pass & pass : own.passes) {
    file.common(fmt::format("pass_{}", number++), pass.order, pass.tetrahedra, pass.estimated_error,
                pass.wall_seconds);
  }
  for (int number = 0; const std::string& name : names) {
    auto& [indicated, estimated, curves] = own.results[name];
    file.common(fmt::format("result_{}", number++), indicated, estimated, curves.are_modes, curves.hertz,
                curves.curves, curves.peaks);
  }
  if (!has_mesh) return;
  mesh::model::MadeMesh& mesh = own.mesh ? *own.mesh : own.mesh.emplace();
  file.common("groups", mesh.unit, mesh.names.regions, mesh.names.surfaces);
  file.text("script", mesh.script);
  file.text("sizes", mesh.sizes);
  file.text("mesh", mesh.content);
}

}  // namespace

std::optional<RefinementState> RefinementState::read(const fs::path& output) {
  const fs::path path = path_in(output);
  if (!fs::exists(path)) return std::nullopt;
  RefinementState own;
  try {
    const io::Hdf5Reader file(path);
    if (file.attribute(version_attribute) != format_version) throw Error("it is of another format");
    file.verify(parallel::Communicator::self());
    serialize_all(checkpoint::State(file, parallel::Communicator::self()), own);
  } catch (const Error& error) {
    throw InputError(
        Origin{path.string()},
        fmt::format("the refinement cannot go on from this file: {}. Delete its folder to start afresh.",
                    error.what()));
  }
  return own;
}

void RefinementState::write(const fs::path& output) const {
  io::create_folder(path_in(output).parent_path());
  RefinementState own = *this;
  const parallel::Communicator alone = parallel::Communicator::self();
  io::Hdf5Writer::write_file(path_in(output), alone, [&](io::Hdf5Writer& file) {
    file.write_attribute(version_attribute, format_version);
    serialize_all(checkpoint::State(file, alone), own);
  });
}

void RefinementState::remove(const fs::path& output) {
  fs::remove(path_in(output));
  rmdir(path_in(output).parent_path().c_str());
}

}  // namespace curlew::studies
