#pragma once

#include "core/eh.hpp"
#include "dg/space/discretisation.hpp"
#include "dg/space/piola_map.hpp"

namespace curlew::dg {

/// An element's stored fields, in SI. On an affine element they are the nodal values. On a curved one they
/// are covariant components, which a Resampler converts.
using ElementFields = std::vector<EH<double>>;

/// Evaluates elements' fields at one set of reference points, on the host.
class Resampler {
 public:
  Resampler(const Discretisation& space, std::vector<Barycentric> points)
      : part_(&space.part),
        points_(std::move(points)),
        interpolation_(space.element.interpolation_to(points_)) {}

  std::vector<EH<double>> operator()(mesh::LocalElement element, const ElementFields& fields) const {
    std::vector<EH<double>> values = in_the_mesh(element, fields);
    if (const mesh::MediumFactors& factors = (*part_)[element].factors; !factors.thickening().is_none()) {
      const Tensor to_true_fields = PiolaMap{Tensor::identity()}.thickened(factors).from_stored();
      for (EH<double>& value : values) value = to_true_fields * value;
    }
    return values;
  }

  /// Beside a thick sheet, these are the fields to integrate over the mesh's own volumes and faces.
  std::vector<EH<double>> in_the_mesh(mesh::LocalElement element, const ElementFields& fields) const {
    std::vector<EH<double>> values = interpolation_ * fields;
    const element::Shape shape = part_->shape((*part_)[element]);
    for (std::size_t i = 0; shape.is_curved() && i < values.size(); ++i) {
      values[i] = PiolaMap{shape.deformation(points_[i])}.from_stored() * values[i];
    }
    return values;
  }

 private:
  const mesh::MeshPart* part_;
  std::vector<Barycentric> points_;
  Matrix interpolation_;
};

}  // namespace curlew::dg
