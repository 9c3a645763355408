#pragma once

#include <vector>

#include "core/vec3.hpp"
#include "parallel/communicator.hpp"

namespace curlew::monitors {

/// A field's magnitude at a quadrature point of a wall.
struct WallSample {
  Point position, normal;
  double area, value;

  friend void serialize(auto& archive, WallSample& own) {
    archive(own.position, own.normal, own.area, own.value);
  }
};

/// The largest value of the smooth field behind these samples, which come face by face. The polynomials' own
/// largest value is that of their error, which oscillates within each face, so local quadratic fits take that
/// out. It is 0 without samples. All ranks must call it.
double surface_peak(const std::vector<WallSample>& samples, int per_face, int order, double wave_number,
                    const parallel::Communicator& ranks);

}  // namespace curlew::monitors
