#include "output/vtk_series.hpp"

#include <fmt/format.h>

#include "core/files.hpp"

namespace curlew {
namespace {

namespace fs = std::filesystem;

std::string frame_name(std::int64_t frame) { return fmt::format("{:06}.pvtu", frame); }
std::string piece_name(std::int64_t frame, int rank) { return fmt::format("{:06}_{}.vtu", frame, rank); }

bool is_frame_or_piece(const fs::path& path) {
  const std::string stem = path.stem().string();
  return (path.extension() == ".pvtu" || path.extension() == ".vtu" || path.extension() == ".vtp") &&
         stem.size() >= 6 && stem.find_first_not_of("0123456789_") == std::string::npos;
}

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

}  // namespace

VtkSeries::VtkSeries(fs::path folder, std::string name, std::vector<int> ranks, FieldArrays arrays)
    : folder_(std::move(folder)),
      name_(std::move(name)),
      ranks_(std::move(ranks)),
      arrays_(std::move(arrays)) {}

void VtkSeries::prepare() const {
  create_folder(frames_folder());
  fs::remove(collection_path());
  for (const fs::directory_entry& entry : fs::directory_iterator(frames_folder())) {
    if (is_frame_or_piece(entry.path())) fs::remove(entry.path());
  }
}

bool VtkSeries::owns(const fs::path& file) const {
  std::error_code missing;
  const fs::path real = fs::canonical(file, missing);
  return fs::equivalent(real, collection_path(), missing) ||
         (is_frame_or_piece(real) && fs::equivalent(real.parent_path(), frames_folder(), missing));
}

fs::path VtkSeries::piece_path(std::int64_t frame, int rank) const {
  return frames_folder() / piece_name(frame, rank);
}

std::string VtkSeries::frame_index(std::int64_t frame) const {
  std::string arrays;
  for (const std::string& suffix : arrays_.suffixes) {
    for (const char field : {'E', 'H'}) {
      arrays += fmt::format(R"(      <PDataArray type="{}" Name="{}{}" NumberOfComponents="3"/>{})",
                            arrays_.in_double ? "Float64" : "Float32", field, suffix, '\n');
    }
  }
  std::string pieces;
  for (const int rank : ranks_) {
    pieces += fmt::format("    <Piece Source=\"{}\"/>\n", piece_name(frame, rank));
  }
  return fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="PUnstructuredGrid" version="1.0">
  <PUnstructuredGrid GhostLevel="0">
    <PPointData Vectors="E{}">
{}    </PPointData>
    <PPoints>
      <PDataArray type="Float64" Name="Points" NumberOfComponents="3"/>
    </PPoints>
{}  </PUnstructuredGrid>
</VTKFile>
)",
                     arrays_.suffixes.front(), arrays, pieces);
}

void VtkSeries::publish(std::span<const double> times) {
  if (std::ssize(times) <= published_) return;
  for (; published_ < std::ssize(times); ++published_) {
    write_file(frames_folder() / frame_name(published_), frame_index(published_));
    entries_ +=
        collection_entry(times[published_], (frames_folder().filename() / frame_name(published_)).string());
  }
  write_collection(collection_path(), entries_);
}

std::string collection_entry(double time, std::string_view relative_path) {
  return fmt::format("    <DataSet timestep=\"{}\" file=\"{}\"/>\n", time, xml_escaped(relative_path));
}

void write_collection(const fs::path& path, std::string_view entries) {
  write_file(path, fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="Collection" version="1.0">
  <Collection>
{}  </Collection>
</VTKFile>
)",
                               entries));
}

}  // namespace curlew
