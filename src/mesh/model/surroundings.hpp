#pragma once

#include "mesh/model/purpose.hpp"
#include "mesh/model/shape_script.hpp"

namespace curlew::mesh::model {

/// The nested boxes around a model's parts, in metres. They all end together on a closed side.
struct Surroundings {
  /// Sizes the boxes from the band, and draws the endless pieces out through them.
  Surroundings(const ModelSettings& model, const Purpose& purpose, std::vector<Piece>& pieces);

  Bounds parts;
  std::optional<Bounds> huygens;  ///< if the case uses that surface
  std::optional<Bounds> air;      ///< within the PML, in an open model
  std::optional<Bounds> whole;    ///< unless the solids are all that there is
  double element_size;            ///< in the background
  /// The least of the model's size and its wavelengths, by which a feature counts as tiny.
  double scale;

 private:
  void open_up(const Sides& open, const Purpose& purpose);
};

}  // namespace curlew::mesh::model
