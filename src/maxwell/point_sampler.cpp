#include "maxwell/point_sampler.hpp"

#include "device/launch.hpp"
#include "maxwell/pipeline.hpp"
#include "physics/field_operations.hpp"

namespace curlew {

PointSampler::PointSampler(const Solver& solver, const PointInElement& point)
    : solver_(&solver),
      element_(point.element),
      weights_(solver.space().device, solver.space().element.interpolation_to({&point.weights, 1}).values()) {
}

void PointSampler::sample(double* values) const {  // NOLINT(readability-non-const-parameter)
  std::visit(
      [&]<class T>(const Storage<T>& storage) {
        for_each(solver_->space().device, 1,
                 SamplePoint<T>{storage.fields.read_only(), element_.value(), weights_.data(), Scales::h_unit,
                                values});
      },
      solver_->pipeline().storage());
}

}  // namespace curlew
