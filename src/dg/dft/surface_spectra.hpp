#pragma once

#include <complex>
#include <vector>

#include "dg/dft/layered_radiation.hpp"
#include "dg/dft/power_spectra.hpp"
#include "dg/dft/surface_fields.hpp"
#include "dg/space/surface.hpp"
#include "element/reference_face.hpp"

namespace curlew::dg {

/// The spectra of the fields on some faces. All ranks must ask for each result, and all get it.
class SurfaceSpectra final : public PowerSpectra {
 public:
  using ComplexVector = Vec3<std::complex<double>>;

  /// What is beyond each face must be on this rank.
  SurfaceSpectra(const Solver& solver, const std::vector<SurfaceFace>& faces, const Frequencies& frequencies);

  /// That along the normal.
  std::vector<double> power() override;
  Weighting weighting() const override;
  double watts_per_product(double /*hertz*/) const override { return Scales::h_unit / 2; }

  void sample(double time, double* values) const override;
  std::optional<std::vector<mesh::LocalFace>> owners() const override;

  /// The far field  r E exp(+jkr)  about the mesh's origin, in V, as [frequency][direction]. It is that of
  /// the surface's equivalent currents, and of their images, in an endless transparent medium or else in
  /// `layers`; see LayeredRadiation.
  std::vector<ComplexVector> far_field(const std::vector<Point>& directions, const Material& medium,
                                       const std::vector<Mirror>& mirrors,
                                       const LayerStack* layers = nullptr);

  /// At each frequency, the power that these scattered fields take from the wave with that E at the origin.
  std::vector<double> extinction(const LayerStack& layers, const Point& direction,
                                 const std::vector<ComplexVector>& e);

 private:
  std::vector<ComplexVector> radiate(const std::vector<Point>& directions, const Material& medium);
  std::vector<ComplexVector> radiate(const std::vector<Point>& directions, const Material& medium,
                                     const LayerStack& layers);
  /// Queues the equivalent currents at one frequency.
  void find_currents(int frequency, const device::Buffer<EquivalentCurrents>& currents);
  std::vector<EquivalentCurrents> currents_on_host(int frequency);

  std::vector<SurfaceFace> faces_;
  element::ReferenceFace reference_;
  device::Buffer<TracedFace> traced_;
  device::Buffer<double> mass_, to_quadrature_, roots_;
  device::Summation summation_;
  device::Buffer<RadiatingPoint> points_;  // once a far field has been asked for
};

}  // namespace curlew::dg
