#pragma once

#include "mesh/shapes/model_settings.hpp"

namespace curlew::mesh::model {

/// The centre of the circle through three points.
Point centre_of_arc(const Point& from, const Point& through, const Point& to);

/// The outline's points, with more along its arcs.
std::vector<Point> traced(const Outline& outline);

/// The area of a flat polygon, times its normal.
Point area_vector_of(const std::vector<Point>& polygon);

/// Why the outline bounds no flat surface, if it does not. Points are counted from 1.
std::optional<std::string> flaw_of(const Outline& outline);

}  // namespace curlew::mesh::model
