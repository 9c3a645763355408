#include "monitors/spectral/power_sinks.hpp"

#include <algorithm>

#include "em/pml/pml_shape.hpp"

namespace curlew::monitors {
namespace {

/// The memory limit is the total over all ranks, so that results do not depend on their number.
constexpr double most_bytes = 2e9;

std::vector<dg::SurfaceFace> walls_that(const std::function<bool(const dg::Boundary&)>& question,
                                        const dg::Discretisation& space) {
  std::vector<dg::SurfaceFace> walls;
  for (const mesh::LocalFace& face :
       faces_where(space.part, [&](const mesh::PartElement&element, const mesh::FaceNeighbour&neighbour) {
         return space.media.wall_is(question, neighbour) &&
                space.media.material(element.regions).is_physical();
       })) {
    walls.push_back({face, true});
  }
  return walls;
}

}  // namespace

PowerSinks::PowerSinks(const dg::Solver& solver, const dg::Frequencies& frequencies, Escape escape) {
  const dg::Discretisation& space = solver.space();
  const std::vector<dg::SurfaceFace> walls = walls_that(&dg::Boundary::is_lossy, space);
  std::vector<dg::SurfaceFace> exits;
  if (escape == Escape::measured) {
    exits = walls_that(&dg::Boundary::is_open, space);
    for (const mesh::LocalFace& face : em::faces_into_pml(space)) exits.push_back({face, true});
  }
  std::vector<int> lossy;
  std::int64_t values = std::ssize(walls) * dg::SurfaceSpectra::values_per_face(space);
  for (int number = 0; number < std::ssize(space.media.materials()); ++number) {
    const dg::Material& material = space.media.materials()[number].material;
    if (!material.is_physical() || material.stiffness().decay == 0) continue;
    lossy.push_back(number);
    values += std::ssize(space.elements_of_material(number)) * dg::MediumSpectra::values_per_element(space);
  }
  makes_heat_ = space.ranks.sum(static_cast<double>(values)) > 0;
  values += std::ssize(exits) * dg::SurfaceSpectra::values_per_face(space);

  const auto all = static_cast<double>(frequencies.hertz.size());
  const double bytes_each = dg::RunningSpectra::bytes_per_sum * space.ranks.sum(static_cast<double>(values));
  const double count = std::min(all, std::floor(most_bytes / std::max(bytes_each, 1.0)));
  has_all_ = count == all;
  dg::Frequencies kept{{}, frequencies.origin};
  for (int i = 0; i < count; ++i) {
    kept_.push_back(static_cast<int>((i + 0.5) * all / count));
    kept.hertz.push_back(frequencies.hertz[kept_.back()]);
  }
  space.ranks.together([&] {
    for (const int number : lossy) {
      media_.push_back(std::make_unique<dg::MediumSpectra>(solver, number, kept));
    }
    walls_.emplace(solver, walls, kept);
    exits_.emplace(solver, exits, kept);
  });
}

std::vector<dg::RunningSpectra*> PowerSinks::spectra() {
  std::vector<dg::RunningSpectra*> all{&walls_.value(), &exits_.value()};
  for (const auto& medium : media_) all.push_back(medium.get());
  return all;
}

std::vector<PowerSinks::Budget> PowerSinks::budgets() {
  const std::vector<double> walls = makes_heat_ ? walls_.value().power() : std::vector<double>(kept_.size());
  const std::vector<double> escaped = exits_.value().power();
  std::vector<Budget> budgets(kept_.size());
  for (std::size_t i = 0; i < kept_.size(); ++i) budgets[i] = {kept_[i], 0, walls[i], escaped[i]};
  for (const auto& medium : media_) {
    const std::vector<double> loss = medium->loss();
    for (std::size_t i = 0; i < kept_.size(); ++i) budgets[i].media += loss[i];
  }
  return budgets;
}

}  // namespace curlew::monitors
