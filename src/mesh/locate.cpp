#include "mesh/locate.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/text.hpp"

namespace curlew {

std::optional<PointInElement> locate(const Point& point, const Origin& origin, const MeshPart& part,
                                     const Communicator& ranks) {
  constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();
  // A curved face only comes close to the model's, so a point on the model's wall may lie just beyond it.
  constexpr double slack_when_curved = 0.01;

  std::optional<PointInElement> found;
  std::int64_t lowest = nowhere;
  for (int index = 0; index < part.size(); ++index) {
    const PartElement& element = part.elements[index];
    const Shape shape = part.shape(element);
    if (element.number.value() > lowest || !shape.loose_bounds().contains(point)) continue;
    const Barycentric weights = shape.weights_of(point);
    const bool is_close = shape.is_curved() && overshoot(weights) < slack_when_curved;
    const std::int64_t place = element.number.value() + (is_inside(weights) ? 0 : part.outline.element_count);
    if ((is_inside(weights) || is_close) && place < lowest) {
      found = {LocalElement{index}, weights};
      lowest = place;
    }
  }

  const std::int64_t winner = ranks.min(lowest);
  ranks.together([&] {
    if (winner != nowhere) return;
    const Bounds& bounds = part.outline.bounds;
    throw InputError(origin,
                     fmt::format("the point {} m is outside the mesh, which spans {} to {} m. Move it into "
                                 "an element, or check length_unit.",
                                 format_point(point), format_point(bounds.min), format_point(bounds.max)));
  });
  return winner == lowest ? found : std::nullopt;
}

}  // namespace curlew
