#include "em/sources/model_terms.hpp"

#include "dg/space/sheet_rims.hpp"
#include "em/materials/medium_term.hpp"
#include "em/pml/pml_term.hpp"

namespace curlew::em {

void add_terms_of_media_and_walls(dg::Solver& solver, const std::optional<Band>& band, Log& log) {
  const dg::Discretisation& space = solver.space();
  const dg::SheetRims rims(space);
  space.ranks.together([&] {
    add_medium_terms(solver);
    std::vector<mesh::LocalFace> faces = faces_where(
        space.part, [&](const mesh::PartElement& /*element*/, const mesh::FaceNeighbour& neighbour) {
          return space.media.wall_is([](const dg::Boundary& wall) { return wall.add_terms != nullptr; },
                                     neighbour);
        });
    const auto adder_of = [&](const mesh::LocalFace& face) {
      return space.media.wall(space.part.neighbour(face))->add_terms;
    };
    while (!faces.empty()) {
      const auto add = adder_of(faces.front());
      const auto others = std::stable_partition(
          faces.begin(), faces.end(), [&](const mesh::LocalFace& face) { return adder_of(face) == add; });
      add(solver, {faces.begin(), others}, rims);
      faces.erase(faces.begin(), others);
    }
  });
  add_pml_terms(solver, band, log);
}

std::optional<LowestAbsorbed> lowest_absorbed(const dg::Media& media, const Band& band) {
  if (std::ranges::none_of(media.materials(), [](const auto& each) { return each.material.is_pml; })) {
    return std::nullopt;
  }
  // At half its frequency shift, the PML returns a tenth of a wave.
  return LowestAbsorbed{pml_shift_hertz(band) / 2, "the PML's lowest frequency"};
}

}  // namespace curlew::em
