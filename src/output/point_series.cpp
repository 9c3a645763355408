#include "output/point_series.hpp"

#include <fmt/format.h>

#include "core/files.hpp"
#include "output/vtk_series.hpp"

namespace curlew {

PointSeries::PointSeries(std::filesystem::path folder, std::string name)
    : folder_(std::move(folder)), name_(std::move(name)) {
  VtkSeries(folder_, name_, {}, {}).prepare();
}

void PointSeries::add(double time, const Polylines& points) {
  const std::string file = fmt::format("{}_frames/{:06}.vtp", name_, frames_++);
  write_polylines(points, folder_ / file);
  entries_ += collection_entry(time, file);
  write_collection(folder_ / (name_ + ".pvd"), entries_);
}

}  // namespace curlew
