#include <gtest/gtest.h>

#include <random>

#include "physics/curl.hpp"
#include "physics/flux_along_face.hpp"
#include "physics/upwind_flux.hpp"
#include "support/namespaces.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

EH<double> in_cartesian(const Edges<double>& edges, int face, const auto& flux) {
  const auto whole = [&](const auto& pair) {
    Point components{face == 0 ? -static_cast<double>(pair[0]) - pair[1] : 0, 0, 0};
    for (const int i : {0, 1}) components[axes_along_face[face][i]] = pair[i];
    return components;
  };
  return CurlToCartesian<double>(edges)({whole(flux.E), whole(flux.H)});
}

/// The worst difference from UpwindFlux in double precision, as a share of the flux, on random elements that
/// are so many times longer than they are thick. They have either hand, and any medium or wall beyond.
template <class T>
double worst_difference(double aspect) {
  std::mt19937 random(11);
  const auto between = [&](double low, double high) {
    return static_cast<T>(std::uniform_real_distribution(low, high)(random));
  };
  const auto vector = [&] { return Vec3<T>{between(-1, 1), between(-1, 1), between(-1, 1)}; };
  const auto size = [](const EH<double>& q) { return norm(q.E) + norm(q.H); };

  test::Worst worst;
  for (int trial = 0; trial < 300; ++trial) {
    const Vec3<T> along = vector(), first = cross(along, vector()), second = cross(along, first);
    const auto thin = [&](const Vec3<T>& v) { return static_cast<T>(norm(along) / norm(v) / aspect) * v; };
    const T hand = trial % 2 == 0 ? 1 : -1;
    const Edges<T> edges{along, between(0.2, 0.8) * along + thin(first),
                         between(0.2, 0.8) * along + hand * thin(second)};
    const Medium<T> medium{between(0.1, 1), between(0.5, 1)};
    const T share = std::array<T, 3>{WallShare::pec, WallShare::pmc, between(0, 1)}[trial % 3];
    const EH<T> inside{vector(), vector()}, outside{vector(), vector()};

    const Edges<double> exact{convert<double>(edges.r), convert<double>(edges.s), convert<double>(edges.t)};
    for (int face = 0; face < faces_per_element; ++face) {
      const UpwindFlux<double> upwind(exact, face, {medium.inverse_permittivity, medium.inverse_permeability},
                                      share);
      const EH<double> expected = upwind(convert<double>(inside), convert<double>(outside));
      const EH<double> found =
          in_cartesian(exact, face, FluxAlongFace<T>(edges, face, medium, share)(inside, outside));
      worst.note(size(found - expected) / size(expected));
    }
  }
  return worst.value();
}

TEST(FluxAlongFace, IsTheUpwindFlux) { EXPECT_LT(worst_difference<double>(1), 1e-13); }

// Rounding may grow with the aspect, but not with its square.
TEST(FluxAlongFace, HoldsOnNeedlesInSinglePrecision) { EXPECT_LT(worst_difference<float>(1000), 1e-2); }

}  // namespace
}  // namespace curlew::test
