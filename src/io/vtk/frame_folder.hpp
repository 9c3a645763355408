#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace curlew::io {

/// A series of frames over time or frequency. They are numbered files in NAME_frames, and NAME.pvd lists them
/// by relative paths. Only one rank may change the series.
class FrameFolder {
 public:
  /// `ending` is that of the files which the .pvd lists. The `attributes` go into each entry as they are.
  FrameFolder(std::filesystem::path folder, std::string name, std::string ending, std::string attributes = "")
      : folder_(std::move(folder)),
        name_(std::move(name)),
        ending_(std::move(ending)),
        attributes_(std::move(attributes)) {}

  /// The series that a .pvd lists, for reading only. Any other file gives nullopt.
  static std::optional<FrameFolder> listed_by(const std::filesystem::path& collection);

  /// Creates the folder, and deletes all frames but the first ones, whose times a resumed run gives.
  void prepare(std::span<const double> kept = {});
  /// Whether `prepare` may delete this file.
  bool owns(const std::filesystem::path& file) const;
  /// The existing frames' files, relative to the folder of the .pvd.
  std::vector<std::filesystem::path> files() const;
  std::filesystem::path frames_folder() const { return folder_ / (name_ + "_frames"); }

  /// The number of kept frames that `prepare` did not find.
  std::int64_t missing() const { return missing_; }
  std::int64_t count() const { return count_; }
  std::filesystem::path path_of(std::int64_t frame) const { return path_of(frame, ending_); }
  std::filesystem::path path_of(std::int64_t frame, std::string_view ending) const;

  /// Adds the next frame to the list, which `publish` writes.
  void add(double time);
  void publish() const;
  /// Returns when the listed files are on the disk.
  void sync();

 private:
  std::filesystem::path collection_path() const { return folder_ / (name_ + ".pvd"); }

  std::filesystem::path folder_;
  std::string name_, ending_, attributes_;
  std::int64_t count_ = 0, synced_ = 0, missing_ = 0;
  std::string entries_;
};

}  // namespace curlew::io
