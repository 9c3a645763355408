#include "mesh/locate.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/text.hpp"

namespace curlew {

std::optional<PointInElement> locate(const Point& point, const Origin& origin, const MeshPart& part,
                                     const Communicator& ranks) {
  constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();

  std::optional<PointInElement> found;
  std::int64_t lowest = nowhere;
  for (int index = 0; index < part.size(); ++index) {
    const PartElement& element = part.elements[index];
    if (element.number.value() > lowest) continue;
    const Barycentric weights = weights_in(element.corners, point);
    if (is_inside(weights)) {
      found = {LocalElement{index}, weights};
      lowest = element.number.value();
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
