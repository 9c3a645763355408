#include "dg/access/point_sampler.hpp"

#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"
#include "physics/field_operations.hpp"

namespace curlew::dg {

struct PointSampler::Points {
  device::Buffer<kernels::PointToSample> places;
  device::Buffer<double> weights;
};

PointSampler::PointSampler(const Solver& solver,
                           const std::vector<std::optional<mesh::PointInElement>>& points)
    : solver_(&solver) {
  const Discretisation& space = solver.space();
  std::vector<kernels::PointToSample> places;
  std::vector<Barycentric> own;
  for (int place = 0; place < std::ssize(points); ++place) {
    if (!points[place]) continue;
    const auto [element, weights] = *points[place];
    places.push_back({space.tiling.slot(element), place,
                      PiolaMap{space.part.shape(space.part[element]).deformation(weights)}.from_stored()});
    own.push_back(weights);
  }
  points_ = std::make_shared<Points>(
      Points{{space.device, places}, {space.device, space.element.interpolation_to(own).values()}});
}

void PointSampler::sample(double* values) const {  // NOLINT(readability-non-const-parameter)
  solver_->visit([&]<class T>(const System<T>& system) {
    for_each(solver_->space().device, points_->places.size(),
             kernels::SamplePoints<T>{system.state.fields().read_only(), points_->places.data(),
                                      points_->weights.data(), Scales::h_unit, values});
  });
}

}  // namespace curlew::dg
