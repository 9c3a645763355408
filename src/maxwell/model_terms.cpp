#include "maxwell/model_terms.hpp"

#include "maxwell/layer_term.hpp"
#include "maxwell/medium_term.hpp"

namespace curlew {

void add_terms_of_media_and_walls(Solver& solver, const std::optional<Band>& band, Log& log) {
  const Discretisation& space = solver.space();
  space.ranks.together([&] {
    add_medium_terms(solver);
    std::vector<LocalFace> faces =
        faces_where(space.part, [&](const PartElement& /*element*/, const Beyond& beyond) {
          return space.media.wall_is([](const Boundary& wall) { return wall.add_terms != nullptr; }, beyond);
        });
    const auto adder_of = [&](const LocalFace& face) {
      return space.media.wall(space.part.beyond(face))->add_terms;
    };
    while (!faces.empty()) {
      const auto add = adder_of(faces.front());
      const auto others = std::stable_partition(faces.begin(), faces.end(),
                                                [&](const LocalFace& face) { return adder_of(face) == add; });
      add(solver, {faces.begin(), others});
      faces.erase(faces.begin(), others);
    }
  });
  add_layer_terms(solver, band, log);
}

}  // namespace curlew
