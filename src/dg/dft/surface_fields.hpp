// The fields on a surface, and the integrals of their spectra.
//
// A trace is E and  K = H × n  along two tangents, taken from the upwind state, so that the power through a
// face is the DG scheme's own. The power and the equivalent currents are invariant under the Piola map from
// a curved face to its affine one.
#pragma once

#include <cmath>

#include "dg/dft/dft.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::dg {

inline constexpr int trace_components = 4;

struct TracedFace {
  int element, face;         ///< the element by its slot in the batch, as the links have it
  Vec3<double> tangents[2];  ///< of the affine face; their cross product is the surface's normal
  double area;
};

/// One item is one node of one face.
template <class T>
struct TraceFaces {
  const TracedFace* faces;
  kernels::OperatorView<T> op;
  kernels::FieldView<const T> fields;
  const EH<T>* halo;
  double* traces;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const TracedFace at = faces[item / op.nodes_per_face];
    const auto i = static_cast<int>(item % op.nodes_per_face);
    const kernels::FaceLink link = op.link(at.element, at.face);
    const EH<T> inside = fields.read(at.element, op.face_nodes[at.face * op.nodes_per_face + i]);
    const EH<T> outside =
        link.is_in_halo() ? halo[std::int64_t{link.halo_slot()} * op.nodes_per_face + i]
                          : fields.read(link.element(), op.face_nodes[link.face() * op.nodes_per_face + i]);
    const kernels::UpwindFlux<T> flux(op.edges(at.element), at.face, op.medium(at.element),
                                      op.outside_share(at.element, at.face));
    const EH<double> q = convert<double>(flux.state_on_face(inside, outside));
    double* const own = traces + item * trace_components;
    own[0] = dot(q.E, at.tangents[0]);
    own[1] = dot(q.E, at.tangents[1]);
    own[2] = dot(q.H, at.tangents[1]);
    own[3] = -dot(q.H, at.tangents[0]);
  }
};

/// Terms of the real part of  ∫ E × H* · n.  One item is one node of one face.
struct FluxTerms {
  const TracedFace* faces;
  int nodes_per_face;
  const double* mass;
  const DeviceComplex* traces;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    const std::int64_t face = item / nodes_per_face;
    const DeviceComplex* const e = traces + item * trace_components;
    const double* const row = mass + item % nodes_per_face * nodes_per_face;
    double sum = 0;
    for (int i = 0; i < nodes_per_face; ++i) {
      const DeviceComplex* const k = traces + (face * nodes_per_face + i) * trace_components + 2;
      for (int t = 0; t < 2; ++t) sum += row[i] * (e[t].real * k[t].real + e[t].imaginary * k[t].imaginary);
    }
    return faces[face].area * sum;
  }
};

/// A quadrature point on a face.
struct RadiatingPoint {
  Vec3<double> position;
  Vec3<double> tangents[2];  ///< the affine tangents mapped to the curved face, times the point's area
};

/// The equivalent currents:  J = n × H  is stored as E, and  M = E × n  as H.
struct EquivalentCurrents {
  EH<double> real, imaginary;
};

/// One item is one RadiatingPoint.
struct FindCurrents {
  const RadiatingPoint* points;
  int points_per_face, nodes_per_face;
  const double* to_quadrature;
  const DeviceComplex* traces;
  EquivalentCurrents* currents;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const DeviceComplex* const own = traces + item / points_per_face * nodes_per_face * trace_components;
    const double* const row = to_quadrature + item % points_per_face * nodes_per_face;
    double real[trace_components] = {};
    double imaginary[trace_components] = {};
    for (int i = 0; i < nodes_per_face; ++i) {
      for (int c = 0; c < trace_components; ++c) {
        real[c] += row[i] * own[i * trace_components + c].real;
        imaginary[c] += row[i] * own[i * trace_components + c].imaginary;
      }
    }
    currents[item] = {of_trace(real, points[item]), of_trace(imaginary, points[item])};
  }

 private:
  CURLEW_HOST_DEVICE static EH<double> of_trace(const double* trace, const RadiatingPoint& point) {
    const Vec3<double> a = point.tangents[0], b = point.tangents[1];
    return {-(trace[2] * a + trace[3] * b), trace[1] * a - trace[0] * b};
  }
};

/// The far-field sums of the currents times  exp(+j k r̂ · x).  One item is one direction of one slice.
struct RadiateSlices {
  const RadiatingPoint* points;
  const EquivalentCurrents* currents;
  std::int64_t point_count;
  const Vec3<double>* directions;
  int direction_count, slices;
  double wave_number;
  EquivalentCurrents* sums;  ///< [slice][direction]

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const Vec3<double> wave_vector = wave_number * directions[item % direction_count];
    EquivalentCurrents sum{};
    for (std::int64_t point = item / direction_count; point < point_count; point += slices) {
      const double angle = dot(wave_vector, points[point].position);
      const double c = std::cos(angle), s = std::sin(angle);
      const EquivalentCurrents own = currents[point];
      sum = {sum.real + c * own.real - s * own.imaginary, sum.imaginary + c * own.imaginary + s * own.real};
    }
    sums[item] = sum;
  }
};

}  // namespace curlew::dg
