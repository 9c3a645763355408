#include "mesh/search/locate.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/text.hpp"
#include "parallel/gather.hpp"

namespace curlew::mesh {

namespace {

constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();

/// An element's claim to a point. The lowest `order` over all elements and ranks wins.
struct Claim {
  std::int64_t order = nowhere;
  PointInElement point{};

  void consider(int index, const Point& position, const MeshPart& part) {
    // A curved face only approximates the model's wall, so a point on that wall may lie just outside it.
    constexpr double slack_when_curved = 0.01;
    const PartElement& element = part.elements[index];
    if (element.number.value() > order) return;
    const element::Shape shape = part.shape(element);
    const Barycentric weights = shape.weights_of(position);
    const bool is_close = shape.is_curved() && overshoot(weights) < slack_when_curved;
    const std::int64_t own = element.number.value() + (is_inside(weights) ? 0 : part.outline.element_count);
    if ((is_inside(weights) || is_close) && own < order) *this = {own, {LocalElement{index}, weights}};
  }
};

}  // namespace

Locator::Locator(const MeshPart& part) : part_(&part) {
  std::vector<Bounds> boxes;
  boxes.reserve(part.elements.size());
  for (const PartElement& element : part.elements) boxes.push_back(part.shape(element).loose_bounds());
  for (const Bounds& box : boxes) {
    bounds_.include(box.min);
    bounds_.include(box.max);
  }
  tree_ = BoxTree(boxes);
}

std::vector<std::optional<Locator::Address>> Locator::find_anywhere(
    const std::vector<Point>& points, const parallel::Communicator& ranks) const {
  const std::vector<Bounds> parts = ranks.all_gather(bounds_);
  std::vector<std::vector<Point>> questions(ranks.size());
  std::vector<std::vector<std::size_t>> asked(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!parts[rank].contains(points[i])) continue;
      questions[rank].push_back(points[i]);
      asked[rank].push_back(i);
    }
  }

  std::vector<std::vector<Claim>> answers;
  for (const std::vector<Point>& list : all_to_all(ranks, std::move(questions))) {
    std::vector<Claim>& claims = answers.emplace_back(list.size());
#pragma omp parallel for
    for (std::size_t i = 0; i < list.size(); ++i) {
      tree_.for_each_around(list[i], [&](int index) { claims[i].consider(index, list[i], *part_); });
    }
  }
  answers = all_to_all(ranks, std::move(answers));

  std::vector<std::optional<Address>> addresses(points.size());
  std::vector<std::int64_t> winners(points.size(), nowhere);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (auto point = asked[rank].begin(); const Claim& claim : answers[rank]) {
      const std::size_t i = *point++;
      if (claim.order >= winners[i]) continue;
      winners[i] = claim.order;
      addresses[i] = Address{rank, claim.point};
    }
  }
  return addresses;
}

std::vector<Locator::Found> Locator::operator()(const std::vector<Point>& points,
                                                const parallel::Communicator& ranks) const {
  std::vector<Claim> claims(points.size());
  std::vector<std::int64_t> winners(points.size());
#pragma omp parallel for
  for (std::size_t i = 0; i < points.size(); ++i) {
    tree_.for_each_around(points[i], [&](int index) { claims[i].consider(index, points[i], *part_); });
    winners[i] = claims[i].order;
  }
  ranks.min(winners);
  std::vector<Found> found(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    found[i].is_in_the_mesh = winners[i] != nowhere;
    if (found[i].is_in_the_mesh && winners[i] == claims[i].order) found[i].own = claims[i].point;
  }
  return found;
}

std::optional<PointInElement> locate(const Point& point, const Origin& origin, const MeshPart& part,
                                     const parallel::Communicator& ranks) {
  Claim claim;
  for (int index = 0; index < part.size(); ++index) {
    if (part.shape(part.elements[index]).loose_bounds().contains(point)) claim.consider(index, point, part);
  }
  const std::int64_t winner = ranks.min(claim.order);
  ranks.together([&] {
    if (winner != nowhere) return;
    const Bounds& bounds = part.outline.bounds;
    throw InputError(origin,
                     fmt::format("the point {} m is outside the mesh, which spans {} to {} m. Move it into "
                                 "an element, or check length_unit.",
                                 format_point(point), format_point(bounds.min), format_point(bounds.max)));
  });
  return winner == claim.order ? std::optional(claim.point) : std::nullopt;
}

}  // namespace curlew::mesh
