#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "output/field_arrays.hpp"

namespace curlew {

/// One line of a .pvd, and the whole of one.
std::string collection_entry(double time, std::string_view relative_path);
void write_collection(const std::filesystem::path& path, std::string_view entries);

/// The files of fields over time, or over frequency: NAME.pvd lists a .pvtu for each frame, and that lists a
/// .vtu for each rank. All but the first lie in NAME_frames, and all refer to each other by relative paths.
class VtkSeries {
 public:
  /// `ranks` are those that have cells.
  VtkSeries(std::filesystem::path folder, std::string name, std::vector<int> ranks, FieldArrays arrays);

  /// Makes the frames' folder, and clears away the series of an earlier run. For one rank only.
  void prepare() const;

  /// Whether `prepare` would clear the file away.
  bool owns(const std::filesystem::path& file) const;

  std::filesystem::path piece_path(std::int64_t frame, int rank) const;

  /// Lists the first frames, whose pieces must all be whole. For one rank only.
  void publish(std::span<const double> times);

 private:
  std::filesystem::path frames_folder() const { return folder_ / (name_ + "_frames"); }
  std::filesystem::path collection_path() const { return folder_ / (name_ + ".pvd"); }
  std::string frame_index(std::int64_t frame) const;

  std::filesystem::path folder_;
  std::string name_;
  std::vector<int> ranks_;
  FieldArrays arrays_;
  std::int64_t published_ = 0;
  std::string entries_;
};

}  // namespace curlew
