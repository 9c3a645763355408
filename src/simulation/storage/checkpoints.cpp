#include "simulation/storage/checkpoints.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <random>

#include "config/document.hpp"
#include "core/checksum.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/files/descriptor.hpp"
#include "io/files/files.hpp"
#include "mesh/read/gmsh_program.hpp"
#include "mesh/read/gmsh_sources.hpp"
#include "parallel/gather.hpp"
#include "simulation/features.hpp"

namespace curlew::simulation {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "step_";

fs::path file_name_of(std::int64_t step) { return fmt::format("{}{:09}.h5", prefix, step); }

/// The steps of the checkpoints in a folder, newest first.
std::vector<std::int64_t> steps_in(const fs::path& folder) {
  std::vector<std::int64_t> steps;
  if (!fs::is_directory(folder)) return steps;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const std::string stem = file.stem().string();
    const std::optional<std::int64_t> step =
        stem.starts_with(prefix) ? to_integer(stem.substr(prefix.size())) : std::nullopt;
    if (step && file_name_of(*step) == file.filename()) steps.push_back(*step);
  }
  std::sort(steps.rbegin(), steps.rend());
  return steps;
}

/// The mesh is checked by its fingerprint, so its format may change. The other two matter only at the start.
bool must_keep_its_content(const std::string& key) {
  return key != "mesh.file" && key != "mesh.partition" && key != "initial.file";
}

/// An unreadable file is no error here; its real reader reports that.
std::int64_t checksum_of(const fs::path& path) {
  Checksum sum;
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown)) return sum.value();
  const io::Descriptor file(path, O_RDONLY);
  std::string piece(1 << 20, 0);
  for (std::int64_t offset = 0; file.is_open() && offset < file.size(); offset += std::ssize(piece)) {
    sum.add({piece.data(), file.read(offset, piece.data(), piece.size())});
  }
  return sum.value();
}

std::int64_t checksum_of_model(const fs::path& model, const Origin& origin) {
  Checksum sum;
  for (const fs::path& file : mesh::files_read_for(model, origin)) {
    // Gmsh's option files belong to the machine, and a run may be resumed on another.
    if (!file.filename().string().starts_with(".gmsh")) sum.add(std::to_string(checksum_of(file)));
  }
  return sum.value();
}

[[noreturn]] void refuse_to_resume(const std::string& change, const Origin& checkpoint) {
  throw InputError(checkpoint,
                   fmt::format("the run cannot go on from this checkpoint: {}. Undo that, or start afresh in "
                               "another folder with --out.",
                               change));
}

}  // namespace

InputChecksums checksums_of_inputs(const CaseSettings& settings, bool with_mesh) {
  InputChecksums sums;
  for (const auto& [key, path] : settings.inputs) {
    if (!with_mesh && !must_keep_its_content(key)) continue;
    sums.emplace_back(key, mesh::is_gmsh_model(path) && key == "mesh.file"
                               ? checksum_of_model(path, settings.mesh.value().origin)
                               : checksum_of(path));
  }
  return sums;
}

bool has_same_keys(const std::string& earlier_case, const CaseSettings& settings) {
  return config::changes_between(earlier_case, settings.as_run, case_schema()).empty();
}

void refuse_changes(const std::string& earlier_case, const InputChecksums& earlier,
                    const CaseSettings& settings, const InputChecksums& present, const Origin& checkpoint) {
  std::vector<std::string> changes = config::changes_between(earlier_case, settings.as_run, case_schema());
  for (const auto& [key, sum] : present) {
    const auto before = std::ranges::find(earlier, key, [](const auto& each) { return each.first; });
    if (before == earlier.end() || before->second == sum) continue;
    changes.push_back(fmt::format("{}, which is \"{}\", is missing or has another content", key,
                                  settings.inputs.at(key).string()));
  }
  if (constexpr std::size_t shown = 5; changes.size() > shown + 1) {
    changes[shown] = fmt::format("{} more keys have changed", changes.size() - shown);
    changes.resize(shown + 1);
  }
  if (!changes.empty()) refuse_to_resume(fmt::format("{}", fmt::join(changes, "; ")), checkpoint);
}

Checkpoints::Checkpoints(const CaseSettings& settings, fs::path folder, bool resumes,
                         parallel::Communicator ranks, Log& log)
    : settings_(settings),
      folder_(std::move(folder)),
      ranks_(std::move(ranks)),
      log_(log),
      are_asked_for_(settings.checkpoint.is_given) {
  std::vector<std::int64_t> steps;
  ranks_.on_root([&] {
    run_ = std::random_device()();
    steps = steps_in(own_folder());
    if (!resumes && !steps.empty()) {
      throw InputError(Origin{"--out " + folder_.string()},
                       fmt::format("it holds another run's checkpoint, of step {}. Go on from there with "
                                   "--resume, choose another folder, or delete \"{}\" to start afresh.",
                                   steps.front(), own_folder().string()));
    }
    steps_at_the_start_ = steps;
    // Without a mesh, reading the inputs dominates a short run, so checksums wait for the first checkpoint.
    if (settings.mesh || !steps.empty()) sum_inputs();
  });
  if (!resumes) return;

  open_newest_of(gathered(ranks_, steps));
  if (!resumed_) {
    log.info(fmt::format("resume: there is no whole checkpoint in {}, so the run starts afresh",
                         folder_.string()));
    return;
  }
  check_case();
  ranks_.together([&] {
    run_ = file_->attribute("run").value_or(0);
    are_asked_for_ = are_asked_for_ || file_->attribute("is_asked_for") != 0;
  });
  log.info(fmt::format("resume: from step {}, in {}", resumed_step_, path_of(resumed_step_).string()));
}

void Checkpoints::sum_inputs() {
  if (input_checksums_.empty()) input_checksums_ = checksums_of_inputs(settings_, false);
}

fs::path Checkpoints::path_of(std::int64_t step) const { return own_folder() / file_name_of(step); }

double Checkpoints::bytes() const {
  double bytes = 0;
  for (const std::int64_t step : steps_at_the_start_) {
    bytes += static_cast<double>(fs::file_size(path_of(step)));
  }
  return bytes;
}

void Checkpoints::remove_all_in(const fs::path& output) {
  const fs::path folder = folder_within(output);
  for (const std::int64_t step : steps_in(folder)) fs::remove(folder / file_name_of(step));
  rmdir(folder.c_str());
}

std::shared_ptr<const std::string> Checkpoints::mesh_model(const mesh::MeshFile& file, const Origin& origin) {
  const fs::path& model = file.path;
  ranks_.on_root([&] {
    if (resumed_) model_checksum_ = checksum_of_model(model, origin);
    if (resumed_ && file_->attribute("model_crc32") == model_checksum_) {
      const std::vector<char> bytes = file_->read<char>("model_mesh");
      model_mesh_ = std::make_shared<std::string>(bytes.begin(), bytes.end());
      log_.info(fmt::format("resume: the mesh of {} is taken from the checkpoint", model.string()));
    } else {
      model_mesh_ =
          std::make_shared<std::string>(io::read_file(mesh::mesh_with_gmsh(file, origin, log_), origin));
      // A model may write files that it names, so its checksum is taken after meshing, as a resume finds it.
      model_checksum_ = checksum_of_model(model, origin);
    }
  });
  return model_mesh_;
}

void Checkpoints::open_newest_of(const std::vector<std::int64_t>& steps) {
  for (const std::int64_t step : steps) {
    const fs::path path = path_of(step);
    // A checkpoint that merely cannot be opened must not be skipped as damaged.
    ranks_.together([&] {
      if (!io::Descriptor(path, O_RDONLY).is_open()) io::throw_read_error(path, Origin{"--resume"}, errno);
    });
    try {
      ranks_.together([&] {
        file_ = std::make_unique<io::Hdf5Reader>(path);
        const std::optional<std::int64_t> version = file_->attribute(checkpoint::State::version_attribute);
        if (!version || file_->attribute("step") != step) throw Error("it is no checkpoint of that step");
        if (*version > checkpoint::State::format_version) {
          throw InputError(
              Origin{path.string()},
              fmt::format(
                  "its format is version {}, and this curlew reads up to {}. Resume it with a later release.",
                  *version, checkpoint::State::format_version));
        }
      });
      file_->verify(ranks_);
      resumed_.emplace(*file_, ranks_);
      resumed_step_ = step;
      return;
    } catch (const parallel::SharedError& error) {
      if (error.status() == ExitStatus::bad_input) throw;
      log_.warn(fmt::format(
          "the checkpoint {} is damaged ({}). It is set aside as .damaged, and the run goes back to {}.",
          path.string(), error.what(), step == steps.back() ? "its start" : "the one before"));
      damaged_.push_back(step);
      file_.reset();
    }
  }
}

void Checkpoints::refuse(const std::string& change) const {
  refuse_to_resume(change, Origin{path_of(resumed_step_).string()});
}

void Checkpoints::check_case() const {
  std::string earlier_case;
  auto earlier_checksums = input_checksums_;
  resumed_->text("case", earlier_case);
  resumed_->of_root("inputs", earlier_checksums);
  ranks_.on_root([&] {
    refuse_changes(earlier_case, earlier_checksums, settings_, input_checksums_,
                   Origin{path_of(resumed_step_).string()});
  });
}

void Checkpoints::tidy() {
  ranks_.on_root([&] {
    if (steps_in(own_folder()) != steps_at_the_start_) {
      throw Error(
          fmt::format("another run has just saved a checkpoint in \"{}\". Choose another folder with --out.",
                      folder_.string()));
    }
    for (const std::int64_t step : std::exchange(damaged_, {})) {
      fs::rename(path_of(step), path_of(step).concat(".damaged"));
    }
    if (!fs::is_directory(own_folder())) return;
    for (const fs::directory_entry& entry : fs::directory_iterator(own_folder())) {
      if (io::Hdf5Writer::is_draft(entry.path())) fs::remove(entry.path());
    }
  });
}

void Checkpoints::write_header(std::int64_t step, io::Hdf5Writer& file, const parallel::Communicator& ranks) {
  file.write_attribute(checkpoint::State::version_attribute, checkpoint::State::format_version);
  file.write_attribute("step", step);
  // HDF5 needs an attribute's value on all ranks.
  const auto roots = [&](std::int64_t value) { return ranks.all_gather(value).front(); };
  file.write_attribute("run", roots(run_));
  file.write_attribute("is_asked_for", are_asked_for_ ? 1 : 0);
  if (roots(model_mesh_ ? 1 : 0) != 0) {
    file.write_attribute("model_crc32", roots(model_checksum_));
    file.write_column<char>("model_mesh", model_mesh_ ? std::string_view(*model_mesh_) : std::string_view());
  }
  const checkpoint::State state(file, ranks);
  std::string text = settings_.as_run;
  state.text("case", text);
  state.of_root("inputs", input_checksums_);
}

void Checkpoints::reopen(std::int64_t step) {
  ranks_.together([&] { file_ = std::make_unique<io::Hdf5Reader>(path_of(step)); });
  resumed_.emplace(*file_, ranks_);
}

void Checkpoints::save(std::int64_t step, const parallel::RankGroups& groups,
                       const std::function<void(const checkpoint::State&)>& serialize) {
  const Stopwatch clock;
  resumed_.reset();
  file_.reset();
  ranks_.on_root([&] {
    sum_inputs();
    io::create_folder(own_folder());
  });
  io::Hdf5Writer::write_file(path_of(step), groups, [&](io::Hdf5Writer& file) {
    if (groups.has_root()) write_header(step, file, groups.own());
    serialize(checkpoint::State(file, groups.own()));
  });
  ranks_.on_root([&] {
    const std::vector<std::int64_t> steps = steps_in(own_folder());
    for (std::size_t older = 2; older < steps.size() && steps[older] < step; ++older) {
      fs::remove(path_of(steps[older]));
    }
  });
  log_.progress(fmt::format("checkpoint: step {}, in {:.2g} s", step, clock.seconds()));
}

}  // namespace curlew::simulation
