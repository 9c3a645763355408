#include "io/vtk/frame_folder.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/files/files.hpp"

namespace curlew::io {
namespace {

namespace fs = std::filesystem;

/// The number of the frame that a file is, or is a piece of.
std::optional<std::int64_t> frame_of(const fs::path& path) {
  const std::string stem = path.stem().string();
  const bool is_ours =
      (path.extension() == ".pvtu" || path.extension() == ".vtu" || path.extension() == ".vtp") &&
      stem.size() >= 6 && stem.find_first_not_of("0123456789_") == std::string::npos;
  return is_ours ? to_integer(stem.substr(0, stem.find('_'))) : std::nullopt;
}

}  // namespace

std::optional<FrameFolder> FrameFolder::listed_by(const fs::path& collection) {
  if (collection.extension() != ".pvd") return std::nullopt;
  return FrameFolder(collection.parent_path(), collection.stem(), "");
}

std::vector<fs::path> FrameFolder::files() const {
  std::vector<fs::path> files;
  for (std::error_code missing; const fs::path& file : fs::directory_iterator(frames_folder(), missing)) {
    if (frame_of(file)) files.push_back(frames_folder().filename() / file.filename());
  }
  return files;
}

void FrameFolder::prepare(std::span<const double> kept) {
  create_folder(frames_folder());
  fs::remove(collection_path());
  for (const fs::path& file : files()) {
    const std::int64_t frame = frame_of(file).value();
    if (frame >= std::ssize(kept)) fs::remove(folder_ / file);
  }
  for (const double time : kept) {
    // The run may have been killed before it had written the frame, or the user may have moved it.
    const bool is_there = fs::exists(path_of(count_));
    missing_ += is_there ? 0 : 1;
    is_there ? add(time) : void(++count_);
  }
  synced_ = count_;
  if (!kept.empty()) publish();
}

bool FrameFolder::owns(const fs::path& file) const {
  std::error_code missing;
  const fs::path real = fs::canonical(file, missing);
  return fs::equivalent(real, collection_path(), missing) ||
         (frame_of(real) && fs::equivalent(real.parent_path(), frames_folder(), missing));
}

fs::path FrameFolder::path_of(std::int64_t frame, std::string_view ending) const {
  return frames_folder() / fmt::format("{:06}{}", frame, ending);
}

void FrameFolder::add(double time) {
  const fs::path file = frames_folder().filename() / path_of(count_++).filename();
  entries_ += fmt::format("    <DataSet timestep=\"{}\" file=\"{}\"{}/>\n", time, as_markup(file.string()),
                          attributes_);
}

void FrameFolder::publish() const {
  write_file(collection_path(), fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="Collection" version="1.0">
  <Collection>
{}  </Collection>
</VTKFile>
)",
                                            entries_));
}

void FrameFolder::sync() {
  if (synced_ == count_) return;
  for (; synced_ < count_; ++synced_) sync_to_disk(path_of(synced_));
  sync_to_disk(frames_folder());
}

}  // namespace curlew::io
