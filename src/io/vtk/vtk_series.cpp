#include "io/vtk/vtk_series.hpp"

#include <fmt/format.h>

#include "io/files/files.hpp"

namespace curlew::io {
namespace {

/// The .pvd's attributes. A mirror is written as its normal, which points into the mesh, and its level.
std::string attributes_of(const FieldArrays& arrays) {
  std::string text = arrays.hold_one_joule ? R"( energy_J="1")" : "";
  for (int number = 0; const auto& [kept, is_electric] : arrays.mirrors) {
    text += fmt::format(R"( {}_mirror_{}="{} {} {} {}")", is_electric ? "pec" : "pmc", number++,
                        kept.normal.x, kept.normal.y, kept.normal.z, kept.level);
  }
  return text;
}

}  // namespace

VtkSeries::VtkSeries(std::filesystem::path folder, std::string name, int pieces, FieldArrays arrays)
    : frames_(std::move(folder), std::move(name), ".pvtu", attributes_of(arrays)),
      pieces_(pieces),
      arrays_(std::move(arrays)) {}

std::filesystem::path VtkSeries::piece_path(std::int64_t frame, int piece) const {
  return frames_.path_of(frame, fmt::format("_{}.vtu", piece));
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
  for (int piece = 0; piece < pieces_; ++piece) {
    pieces += fmt::format("    <Piece Source=\"{}\"/>\n", piece_path(frame, piece).filename().string());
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
  if (std::ssize(times) <= frames_.count()) return;
  for (const double time : times.subspan(frames_.count())) {
    write_file(frames_.path_of(frames_.count()), frame_index(frames_.count()));
    frames_.add(time);
  }
  frames_.publish();
}

}  // namespace curlew::io
