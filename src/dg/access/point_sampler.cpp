#include "dg/access/point_sampler.hpp"

#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"

namespace curlew::dg {

PointSampler::PointSampler(const Solver& solver,
                           const std::vector<std::optional<mesh::PointInElement>>& points)
    : solver_(&solver) {
  const Discretisation& space = solver.space();
  std::vector<kernels::PointToSample> places;
  std::vector<Barycentric> own;
  for (int place = 0; place < std::ssize(points); ++place) {
    if (!points[place]) continue;
    const auto [element, weights] = *points[place];
    const mesh::PartElement& holder = space.part[element];
    places.push_back(
        {space.tiling.slot(element), place,
         PiolaMap{space.part.shape(holder).deformation(weights)}.thickened(holder.factors).from_stored()});
    own.push_back(weights);
  }
  places_ = {space.device, places};
  weights_ = {space.device, space.element.interpolation_to(own).values()};
}

void PointSampler::sample(double* values) const {  // NOLINT(readability-non-const-parameter)
  solver_->visit([&]<class T>(const System<T>& system) {
    for_each(solver_->space().device, places_.size(),
             kernels::SamplePoints<T>{system.fields().read_only(), places_.data(), weights_.data(),
                                      Scales::h_unit, values});
  });
}

}  // namespace curlew::dg
