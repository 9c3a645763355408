#include "dg/dft/layered_radiation.hpp"

namespace curlew::dg {

std::array<Complex, 2> LayeredRadiation::reaction_with(const LayerStack::Wave& wave, bool conjugates) const {
  const Complex j(0, conjugates ? -1 : 1);
  const auto product = [&](const Vec3<Complex>& field, const Point& real, const Point& imaginary) {
    return field.x * (real.x + j * imaginary.x) + field.y * (real.y + j * imaginary.y) +
           field.z * (real.z + j * imaginary.z);
  };
  std::array<Complex, 2> sums{};
  for (auto own = currents_.begin(); const RadiatingPoint& point : points_) {
    const EH<Complex> field = wave.at(point.position, stack_.layer_at(point.position));
    sums[0] += product(field.E, own->real.E, own->imaginary.E);
    sums[1] += product(field.H, own->real.H, own->imaginary.H);
    ++own;
  }
  return sums;
}

Vec3<Complex> LayeredRadiation::far_field(const Point& outward, const Material& medium) const {
  const Material* const far = stack_.medium_before(-outward);
  if (far == nullptr) return {};
  const Point& normal = stack_.normal();
  Point first =
      cross(outward, norm(cross(outward, normal)) > 1e-9 ? normal : Point{normal.y, normal.z, normal.x});
  first = 1 / norm(first) * first;
  const Complex factor(
      0, -far->wave_number(hertz_) * std::sqrt(far->impedance() * medium.impedance()) / (2 * two_pi));
  Vec3<Complex> field{};
  for (const Point& axis : {first, cross(outward, first)}) {
    const Vec3<Complex> e{axis.x, axis.y, axis.z};
    const auto [electric, magnetic] = reaction_with({stack_, hertz_, -outward, e}, false);
    field = field + factor * (electric - magnetic) * e;
  }
  return field;
}

double LayeredRadiation::extinction(const Point& direction, const Vec3<Complex>& e) const {
  const auto [electric, magnetic] = reaction_with({stack_, hertz_, direction, e}, true);
  return Scales::h_unit * (electric + magnetic).real() / 2;
}

}  // namespace curlew::dg
