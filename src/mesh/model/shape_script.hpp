#pragma once

#include "mesh/model/cad_survey.hpp"
#include "mesh/model/geo_script.hpp"

namespace curlew::mesh::model {

/// A part, with what is known of it before it meets the others.
struct Piece {
  explicit Piece(Part given);

  Part part;
  CadSurvey survey;  ///< of which a plain shape has only the bounds
};

/// Draws a piece, and leaves the tags of its volumes or surfaces in the script's list of this name.
void draw(const Piece& piece, const std::string& list, GeoScript& script);

}  // namespace curlew::mesh::model
