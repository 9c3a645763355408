#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "dg/access/resampler.hpp"
#include "io/vtk/lagrange_piece.hpp"
#include "io/vtk/vtk_series.hpp"

namespace curlew::monitors {

/// The VTK files of a monitor that writes whole fields. The ranks of each node share one piece of each frame.
/// The cells have the fields' order, or the geometry's if that is higher.
class FieldFrames {
 public:
  using Fields = std::function<dg::ElementFields(mesh::LocalElement element, int suffix)>;

  /// Deletes an earlier run's frames, except the first ones, at the `kept` times. All ranks must call it.
  FieldFrames(const std::filesystem::path& folder, const std::string& name, const io::FieldArrays& arrays,
              const dg::Discretisation& space, std::span<const double> kept = {});

  /// Writes this rank's cells. It does not communicate, so another thread may call it.
  void write(std::int64_t frame, const Fields& fields);

  /// How many of the kept frames were not found. Valid on the root only.
  std::int64_t missing() { return series_.frames().missing(); }

  // All ranks must call these.
  /// Lists the first frames, which all ranks must have written.
  void publish(std::span<const double> times);
  /// Returns when the published frames are on the disk.
  void sync();

 private:
  struct Share {
    int piece, pieces;
    io::CellRun cells;
  };
  static Share share_of(const dg::Discretisation& space);

  const dg::Discretisation& space_;
  io::FieldArrays arrays_;
  Share share_;
  io::VtkSeries series_;
  std::int64_t published_, synced_;
  std::optional<dg::Resampler> resampler_;
  std::optional<io::LagrangePiece> piece_;
};

}  // namespace curlew::monitors
