#include "dg/access/resampler.hpp"

#include "dg/space/piola_map.hpp"

namespace curlew::dg {

Resampler::Resampler(const Discretisation& space, std::vector<Barycentric> points)
    : part_(&space.part),
      points_(std::move(points)),
      interpolation_(space.element.interpolation_to(points_)) {}

std::vector<EH<double>> Resampler::operator()(mesh::LocalElement element, const ElementFields& fields) const {
  std::vector<EH<double>> values = interpolation_ * fields;
  const element::Shape shape = part_->shape((*part_)[element]);
  for (std::size_t i = 0; shape.is_curved() && i < values.size(); ++i) {
    values[i] = PiolaMap{shape.deformation(points_[i])}.from_stored() * values[i];
  }
  return values;
}

}  // namespace curlew::dg
