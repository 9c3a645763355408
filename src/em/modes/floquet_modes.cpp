#include "em/modes/floquet_modes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "dg/space/face_shape.hpp"

namespace curlew::em {
namespace {

/// The shifts between the periodic copies of the port's vertices, shortest first.
std::vector<Point> shifts_of(const dg::Surface& surface, const mesh::MeshPart& part) {
  std::map<std::int32_t, Point> first_copy;
  std::vector<Point> shifts;
  for (const dg::SurfaceFace& own : surface.own_faces()) {
    for (int i = 0; i < 3; ++i) {
      const mesh::PartElement& element = part[own.face.element];
      const int corner = corner_of_face(own.face.face, i);
      const Point shift =
          element.corners[corner] -
          first_copy.try_emplace(element.vertices[corner], element.corners[corner]).first->second;
      if (norm(shift) > 0) shifts.push_back(shift);
    }
  }
  std::ranges::sort(shifts, {}, [](const Point& shift) { return norm(shift); });
  return shifts;
}

/// Two vectors that span the lattice: the nearest to the first axis, and then the nearest to the second.
std::optional<std::array<Point, 2>> lattice_of(const std::vector<Point>& shifts,
                                               const std::array<Point, 2>& axes, double area) {
  const Point normal = cross(axes[0], axes[1]);
  std::optional<std::array<Point, 2>> best;
  double best_score = 0;
  for (Point a : shifts) {
    for (Point b : shifts) {
      if (dot(a, axes[0]) < 0) a = -a;
      if (dot(cross(a, b), normal) < 0) b = -b;
      if (std::abs(dot(cross(a, b), normal) / area - 1) > 1e-3) continue;
      // The last term decides between the two alike in a hexagonal lattice.
      const double score = 4 * dot(a, axes[0]) / norm(a) + dot(b, axes[1] + 0.01 * axes[0]) / norm(b) +
                           0.01 * dot(a, axes[1]) / norm(a);
      if (score <= best_score) continue;
      best = {a, b};
      best_score = score;
    }
  }
  return best;
}

/// Spreads a sample along the two axes over its order's patterns, which start at `first` of `count`.
ModeSample in_the_patterns(ModeSample own, std::size_t first, std::size_t count, const ModeSample* near) {
  // An order that passes through the normal would flip.
  const bool flips =
      near != nullptr && (own.e[0] * near->e[first] + own.e[1] * near->e[first + 1]).real() < 0;
  own.h.resize(count);
  for (std::size_t i = 0; i < 4; ++i) {
    own.h[first + i] = (flips ? -1.0 : 1.0) * own.e[i % 2] * (i < 2 ? Complex(1, 0) : Complex(0, -1));
  }
  own.e = own.h;
  return own;
}

}  // namespace

std::array<Point, 2> floquet_axes(const Point& normal) {
  int nearest = 2;
  for (const int axis : {0, 1}) {
    if (std::abs(normal[axis]) > std::abs(normal[nearest]) + 1e-6) nearest = axis;
  }
  Point first{};
  first[(nearest + 1) % 3] = 1;
  first = first - dot(first, normal) * normal;
  first = 1 / norm(first) * first;
  return {first, cross(normal[nearest] < 0 ? -normal : normal, first)};
}

FloquetOrders::FloquetOrders(const dg::Surface& surface, const dg::Discretisation& space, const Point& tilt,
                             double azimuth)
    : surface_(surface),
      space_(space),
      tilt_(tilt),
      axes_(floquet_axes(surface.sheet().triangles().front().normal())) {
  const auto refuse = [&](const std::string& problem) { throw InputError(surface.origin(), problem); };
  if (!surface.sheet().is_flat()) refuse("a Floquet port must be flat. Give it one whole end of the cell.");
  if (!surface.medium() || !surface.medium()->is_isotropic()) {
    refuse(
        "a Floquet port must lie in one isotropic medium. Add a layer of one between it and the structure.");
  }
  for (const dg::Surface::Contact& contact : surface.contacts()) {
    if (contact.is_periodic()) continue;
    refuse(fmt::format(
        "a Floquet port has periodic boundaries all round, and nothing on it, but this one meets {} at {} m.",
        contact.boundary != nullptr ? "a wall" : "another port", format_point(contact.edge.end(0))));
  }
  normal_ = cross(axes_[0], axes_[1]);
  along_incidence_ = std::cos(azimuth) * axes_[0] + std::sin(azimuth) * axes_[1];
  if (std::abs(dot(tilt, normal_)) > 1e-6) refuse("the Floquet ports of a case must be parallel.");
  const double area = surface.sheet().area();
  std::vector<Point> distinct;
  for (const Point& shift : shifts_of(surface, space.part)) {
    const auto is_it = [&](const Point& other) {
      return std::min(norm(other - shift), norm(other + shift)) < 1e-6 * norm(shift);
    };
    if (std::ranges::none_of(distinct, is_it)) distinct.push_back(shift);
  }
  const std::optional<std::array<Point, 2>> lattice = lattice_of(distinct, axes_, area);
  if (!lattice) refuse("this surface does not tile its plane. Give it one whole end of the cell.");
  const auto [a, b] = lattice.value();
  const double scale = two_pi / dot(cross(a, b), normal_);
  reciprocal_ = {scale * cross(b, normal_), scale * cross(normal_, a)};
}

/// Those with the lowest cutoffs, in the medium as it is at this frequency.
std::vector<FloquetOrders::Order> FloquetOrders::orders(double hertz) const {
  const dg::Material& medium = surface_.medium().value();
  const double square =
      (medium.permittivity.mean() + medium.susceptibility(hertz).real()) * medium.permeability.mean();
  const double excess = square - dot(tilt_, tilt_);
  if (!(excess > 0)) {
    throw InputError(surface_.origin(), "no wave travels in this port's medium at this angle and frequency.");
  }
  std::vector<Order> all;
  for (int m = -most_modes / 2; m <= most_modes / 2; ++m) {
    for (int n = -most_modes / 2; n <= most_modes / 2; ++n) {
      const Point vector = 1.0 * m * reciprocal_[0] + 1.0 * n * reciprocal_[1];
      const double along = dot(vector, tilt_);
      all.push_back(
          {m, n, vector, (along + std::sqrt(along * along + excess * dot(vector, vector))) / excess});
    }
  }
  // Rounding lets the indices decide between equal cutoffs.
  std::ranges::stable_sort(
      all, {}, [&](const Order& order) { return std::llround(1e6 * order.cutoff / norm(reciprocal_[0])); });
  all.resize(most_modes / 2 + 1);
  return all;
}

int FloquetOrders::modes_below(double hertz) const {
  const auto travels = [&](const Order& order) { return order.cutoff * si::c0 < two_pi * hertz; };
  const auto count = 2 * static_cast<int>(std::ranges::count_if(orders(hertz), travels));
  if (count <= most_modes) return count;
  throw InputError(surface_.origin(), fmt::format("more than {} diffraction orders travel through this port "
                                                  "at {}. Lower the band, or check length_unit.",
                                                  most_modes / 2, format_quantity(hertz, "Hz")));
}

/// Their shapes are the direction of E along the two axes.
std::array<ModeSample, 2> FloquetOrders::samples_of(const Order& order, double hertz) const {
  const dg::Material& medium = surface_.medium().value();
  const Complex permittivity = medium.permittivity.mean() + medium.susceptibility(hertz);
  const double permeability = medium.permeability.mean();
  const Point along = tilt_ + si::c0 / (two_pi * hertz) * order.vector;
  const double square = dot(along, along);
  const Point tm = square > 1e-24 ? 1 / norm(along) * along : along_incidence_;
  const auto shape_of = [&](const Point& e) {
    return std::vector<Complex>{dot(e, axes_[0]), dot(e, axes_[1])};
  };
  return {{{permeability, permittivity - square / permeability, shape_of(cross(normal_, tm))},
           {permeability - square / permittivity, permittivity, shape_of(tm)}}};
}

ModalFields FloquetOrders::fields(int count, const Band& band, double lead) const {
  std::vector<Order> all = orders(band.high);
  const int measured = (std::max(count, modes_below(band.high)) + 1) / 2;
  ModalFields fields{.measured = 2 * measured, .next_cutoff = all[measured].cutoff * si::c0 / two_pi};
  const auto has_decayed = [&](const Order& order) {
    const ModeSample line = samples_of(order, band.high)[0];
    return two_pi * band.high / si::c0 * std::sqrt(-line.inductance * line.capacitance).real() >
           reaching_attenuation(lead);
  };
  all.erase(std::remove_if(all.begin() + measured, all.end(), has_decayed), all.end());
  all.resize(std::min<std::size_t>(all.size(), measured + most_unlisted_modes / 2));
  const Eigen::Index order_count = std::ssize(all);

  // Each order has its cosine and its sine along each axis.
  const Eigen::Index per_face = std::int64_t{3} * space_.element.face_node_count();
  fields.electric.resize(per_face * std::ssize(surface_.own_faces()), 4 * order_count);
  for (Eigen::Index row = 0; const dg::SurfaceFace& own : surface_.own_faces()) {
    const element::Shape shape = space_.part.shape(space_.part[own.face.element]);
    for (const element::FacePoint& point : nodes_on(space_.element, own.face.face)) {
      const Point at = shape.position(element::on_face(own.face.face, point));
      for (Eigen::Index column = 0; column < fields.electric.cols(); ++column) {
        const double angle = dot(all[column / 4].vector, at);
        const Point value = (column % 4 < 2 ? std::cos(angle) : std::sin(angle)) /
                            std::sqrt(surface_.sheet().area()) * axes_[column % 2];
        fields.electric.col(column).segment<3>(row) << value.x, value.y, value.z;
      }
      row += 3;
    }
  }
  fields.current = fields.electric;

  for (const Order& order : all) {
    const bool is_diffracted = &order != all.data();
    for (const char* family : {"TE", "TM"}) {
      fields.modes.push_back(
          {fmt::format("{}({}, {})", family, order.m, order.n), is_diffracted, is_diffracted});
    }
  }
  const auto follow = [&](double hertz, const std::vector<ModeSample>& near) {
    std::vector<ModeSample> samples;
    samples.reserve(fields.modes.size());
    for (std::size_t mode = 0; mode < fields.modes.size(); ++mode) {
      samples.push_back(in_the_patterns(samples_of(all[mode / 2], hertz)[mode % 2], mode / 2 * 4,
                                        4 * order_count, near.empty() ? nullptr : &near[mode]));
    }
    return samples;
  };
  tabulate(fields.modes, fields.measured,
           first_frequencies(band.low > 0 ? std::min(band.low, band.high / 4) : band.high / 1e4, band.high),
           follow);
  return fields;
}

}  // namespace curlew::em
