#include "monitors/power_sinks.hpp"

#include <algorithm>

#include "maxwell/layer_shape.hpp"

namespace curlew {
namespace {

/// The memory limit is the total over all ranks, so that results do not depend on their number.
constexpr double most_bytes = 2e9;

std::vector<SurfaceFace> walls_that(const std::function<bool(const Boundary&)>& question,
                                    const Discretisation& space) {
  std::vector<SurfaceFace> walls;
  for (const LocalFace& face : faces_where(space.part, [&](const PartElement&element, const Beyond&beyond) {
         return space.media.wall_is(question, beyond) && space.media.material(element.regions).is_physical();
       })) {
    walls.push_back({face, true});
  }
  return walls;
}

}  // namespace

PowerSinks::PowerSinks(const Solver& solver, const Frequencies& frequencies, Escape escape) {
  const Discretisation& space = solver.space();
  const std::vector<SurfaceFace> walls = walls_that(&Boundary::is_lossy, space);
  std::vector<SurfaceFace> exits;
  if (escape == Escape::measured) {
    exits = walls_that(&Boundary::is_open, space);
    for (const LocalFace& face : faces_into_layers(space)) exits.push_back({face, true});
  }
  std::vector<int> lossy;
  std::int64_t values = std::ssize(walls) * SurfaceSpectra::values_per_face(space);
  for (int number = 0; number < std::ssize(space.media.materials()); ++number) {
    const Material& material = space.media.materials()[number].material;
    if (!material.is_physical() || material.stiffness().decay == 0) continue;
    lossy.push_back(number);
    values += std::ssize(space.elements_of_material(number)) * MediumSpectra::values_per_element(space);
  }
  makes_heat_ = space.ranks.sum(static_cast<double>(values)) > 0;
  values += std::ssize(exits) * SurfaceSpectra::values_per_face(space);

  const auto all = static_cast<double>(frequencies.hertz.size());
  const double bytes_each = RunningSpectra::bytes_per_sum * space.ranks.sum(static_cast<double>(values));
  const double count = std::min(all, std::floor(most_bytes / std::max(bytes_each, 1.0)));
  has_all_ = count == all;
  Frequencies kept{{}, frequencies.origin};
  for (int i = 0; i < count; ++i) {
    kept_.push_back(static_cast<int>((i + 0.5) * all / count));
    kept.hertz.push_back(frequencies.hertz[kept_.back()]);
  }
  space.ranks.together([&] {
    for (const int number : lossy) media_.push_back(std::make_unique<MediumSpectra>(solver, number, kept));
    walls_.emplace(solver, walls, kept);
    exits_.emplace(solver, exits, kept);
  });
}

std::vector<RunningSpectra*> PowerSinks::spectra() {
  std::vector<RunningSpectra*> all{&walls_.value(), &exits_.value()};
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

}  // namespace curlew
