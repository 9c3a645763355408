#pragma once

#include <optional>
#include <vector>

#include "config/requirements.hpp"
#include "core/band.hpp"
#include "dg/space/surface.hpp"

namespace curlew::monitors {

/// A place where power leaves the fields, other than a port.
struct Sink {
  config::SinkSize size;
  std::vector<dg::SurfaceFace> faces;  ///< this rank's, of a surface
  int material = -1;                   ///< of a medium
};

/// The lossy walls, then the exits into the PML and absorbing walls, and then each lossy medium. Any may be
/// empty. Their delays are for waves in this band. All ranks must call it.
std::vector<Sink> find_sinks(const mesh::MeshPart& part, const dg::Media& media, int order,
                             const std::optional<Band>& band, const parallel::Communicator& ranks);

/// The same, for a forecast.
std::vector<config::SinkSize> sizes_of(const std::vector<Sink>& sinks);

}  // namespace curlew::monitors
