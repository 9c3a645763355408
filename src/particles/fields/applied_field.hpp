// The external fields that act on particles. Each kind gives E and B at a point and a time. Before a step,
// `reach` limits its length so that it skips no map cell. After it, `trusted_share` gives the fraction that
// crossed no border, jump or narrow peak. Units are SI, except that time is c t, in metres.
#pragma once

#include "core/constants.hpp"
#include "core/mat3.hpp"
#include "particles/fields/formula_field.hpp"
#include "particles/fields/map_seams.hpp"
#include "particles/fields/mode_field.hpp"
#include "particles/maps/map_view.hpp"
#include "physics/inverse_sqrt.hpp"

namespace curlew::particles {

template <class T>
struct EB {
  Vec3<T> E, B;
};

template <class T>
inline constexpr T endless = std::numeric_limits<T>::infinity();

template <class T>
struct UniformField {
  using Real = T;
  static constexpr bool is_uniform = true, is_general = false;
  static constexpr bool may_have_e = true;

  EB<T> value;

  CURLEW_HOST_DEVICE EB<T> operator()(const Vec3<T>& /*at*/, T /*time*/) const { return value; }
  CURLEW_HOST_DEVICE T reach(const Vec3<T>& /*at*/) const { return endless<T>; }
};

/// The longest step, in map cells. Samples are up to half a step apart, and a node affects two cells.
inline constexpr float cells_a_step = 3.75;

/// Reduces an angle to [-π, π] in double precision, before rounding it to T.
template <class T>
CURLEW_HOST_DEVICE T reduced(double angle) {
  return static_cast<T>(angle - two_pi * std::rint(angle * (1 / two_pi)));
}

/// One field map of E or B, with its position and orientation.
template <class T>
struct PlacedMap {
  VectorTable<T> table;  ///< if cylindrical, the axes and components are r, φ and z
  bool is_electric, is_cylindrical;
  Point offset;
  Mat3<T> rotation;
  double wave_number, phase;  ///< the map is scaled by cos(wave_number × time + phase)
  const T* reaches[3];        ///< the step limit at each node of a non-uniform axis
  MapSeams<T> seams;

  CURLEW_HOST_DEVICE Vec3<T> operator()(const Point& at, double time) const {
    const Vec3<T> local = to_local(at);
    const Vec3<T> in_table = to_table(local);
    Vec3<T> value = table(in_table);
    if (is_cylindrical) {
      const T inverse = in_table.x > 0 ? 1 / in_table.x : 0;
      value = {(value.x * local.x - value.y * local.y) * inverse,
               (value.x * local.y + value.y * local.x) * inverse, value.z};
    }
    if (wave_number == 0) return rotation * value;
    return std::cos(reduced<T>(wave_number * time + phase)) * (rotation * value);
  }

  /// The longest step from this point: a few cells, or the distance to the map if that is more.
  CURLEW_HOST_DEVICE T reach(const Point& at) const {
    const Vec3<T> in_table = to_table(to_local(at));
    T near = endless<T>;
    T away = 0;
    CURLEW_UNROLL
    for (int i = 0; i < 3; ++i) {
      const MapAxis<T>& axis = table.axes[i];
      if (axis.count == 1) continue;
      const int cell = axis.cell_of(in_table[i]);
      near = std::min(
          near, axis.nodes == nullptr
                    ? cells_a_step / axis.inverse_step
                    : std::min({cells_a_step * (axis.nodes[cell + 1] - axis.nodes[cell]),
                                reaches[i][cell] + std::abs(in_table[i] - axis.nodes[cell]) / 2,
                                reaches[i][cell + 1] + std::abs(in_table[i] - axis.nodes[cell + 1]) / 2}));
      away = std::max(away, std::max(axis.first - in_table[i], in_table[i] - axis.last));
    }
    return std::max(near, away);
  }

  CURLEW_HOST_DEVICE T trusted_share(const Arc<double>& arc, T blur) const {
    const auto turned = [&](const Point& v) { return transposed(rotation) * convert<T>(v); };
    const auto rounding = static_cast<T>(8 * std::numeric_limits<double>::epsilon() * norm(offset));
    return seams.trusted_share(
        {to_local(arc.start), turned(arc.first_slope), turned(arc.change), turned(arc.last_slope), 0, 0},
        blur + rounding);
  }

 private:
  CURLEW_HOST_DEVICE Vec3<T> to_local(const Point& at) const {
    return transposed(rotation) * convert<T>(at - offset);
  }
  CURLEW_HOST_DEVICE Vec3<T> to_table(const Vec3<T>& local) const {
    return is_cylindrical ? Vec3<T>{std::sqrt(local.x * local.x + local.y * local.y), 0, local.z} : local;
  }
};

/// Any sum of uniform fields, formulas, maps and modes. It lies in device memory.
template <class T>
struct FieldSum {
  EB<T> uniform;
  FormulaField formulas;
  const PlacedMap<T>* maps;
  int map_count;
  const ModeField<T>* modes;
  int mode_count;
  double* mode_counts;  ///< a row of ModeCount for each mode
  bool formulas_use_time = false;

  /// `level` multiplies all that changes with time. The result is NaN where a map has a gap, or beyond the
  /// cut of a mode.
  CURLEW_OUT_OF_LINE EB<T> operator()(Point at, double time, T level, ModeTrace& trace) const {
    EB<T> sum = uniform;
    if (formulas.length > 0) {
      double stack[formula_stack_size] = {};
      run_formulas(formulas.program, formulas.length, at, time / si::c0, stack);
      const T factor = formulas_use_time ? level : 1;
      sum = {sum.E + factor * convert<T>(Point{stack[0], stack[1], stack[2]}),
             sum.B + factor * convert<T>(Point{stack[3], stack[4], stack[5]})};
    }
    for (int i = 0; i < map_count; ++i) {
      const Vec3<T> value = (maps[i].wave_number != 0 ? level : 1) * maps[i](at, time);
      sum = maps[i].is_electric ? EB<T>{sum.E + value, sum.B} : EB<T>{sum.E, sum.B + value};
    }
    bool is_in_a_mode = false, is_beyond_a_cut = false;
    for (int i = 0; i < mode_count; ++i) {
      const auto [value, where] = modes[i](at, trace.cell);
      is_beyond_a_cut = is_beyond_a_cut || where == ModeRegion::beyond_a_cut;
      if (where != ModeRegion::inside) continue;
      is_in_a_mode = true;
      trace.met |= ModeTrace::bit_of(i);
      const T cosine = level * std::cos(reduced<T>(modes[i].wave_number * time));
      const T sine = level * std::sin(reduced<T>(modes[i].wave_number * time));
      sum = {sum.E + cosine * value.at[0] + sine * value.at[2],
             sum.B + cosine * value.at[1] + sine * value.at[3]};
    }
    // Modes may be placed end to end, so a point beyond one's cut is valid if it is inside another.
    if (is_beyond_a_cut && !is_in_a_mode) sum.E.x = std::numeric_limits<T>::quiet_NaN();
    return sum;
  }

  CURLEW_OUT_OF_LINE T trusted_share(Arc<double> arc, Leeway<T> leeway, int hint) const {
    T share = formulas.trusted_share(arc, leeway);
    for (int i = 0; i < map_count; ++i) share = std::min(share, maps[i].trusted_share(arc, leeway.distance));
    for (int i = 0; i < mode_count; ++i) {
      share = std::min(share, modes[i].trusted_share(arc, leeway.distance, hint));
    }
    return share;
  }

  /// Records in `trace` each mode whose centre the move passes at closest approach.
  CURLEW_OUT_OF_LINE void follow(Point from, Point by, ModeTrace& trace) const {
    trace.has_moved = true;
    for (int i = 0; i < mode_count; ++i) {
      const double share = dot(modes[i].centre - from, by) / dot(by, by);
      if (!(share > 0 && share <= 1)) continue;
      trace.passed |= ModeTrace::bit_of(i);
      const Point abreast = from + share * by;
      bool is_beyond = modes[i].is_beyond_a_wall(abreast);
      for (int other = 0; is_beyond && other < mode_count; ++other) {
        is_beyond = !modes[other].contains(abreast);
      }
      if (is_beyond) trace.beyond |= ModeTrace::bit_of(i);
    }
  }
};

/// Any FieldSum. Positions and times are added in double precision whatever T is, since rounding would blur a
/// jump in the field, and so change a particle's energy at each crossing.
template <class T>
struct GeneralField {
  using Real = T;
  static constexpr bool is_uniform = false, is_general = true;
  static constexpr bool may_have_e = true;

  const FieldSum<T>* sum;
  double epoch = 0;  ///< added to each time
  Point origin{};    ///< added to each position
  ModeTrace trace{};
  T level = 1;

  template <class U>
  CURLEW_HOST_DEVICE EB<T> operator()(const Vec3<U>& at, double time) {
    ModeTrace own = trace;  // a local copy, so that the address of *this does not escape
    const EB<T> value = (*sum)(origin + convert<double>(at), epoch + time, level, own);
    trace = own;
    return value;
  }

  template <class U>
  CURLEW_HOST_DEVICE T reach(const Vec3<U>& at) const {
    const Point place = origin + convert<double>(at);
    T least = endless<T>;
    for (int i = 0; i < sum->map_count; ++i) least = std::min(least, sum->maps[i].reach(place));
    for (int i = 0; i < sum->mode_count; ++i) least = std::min(least, sum->modes[i].reach(place));
    return least;
  }

  template <class U>
  CURLEW_HOST_DEVICE T trusted_share(const Arc<U>& arc, const Leeway<T>& leeway) const {
    if (sum->map_count + sum->mode_count == 0 && !sum->formulas.may_hide) return 1;
    return sum->trusted_share(
        {origin + convert<double>(arc.start), convert<double>(arc.first_slope), convert<double>(arc.change),
         convert<double>(arc.last_slope), epoch + arc.time, arc.length},
        leeway, trace.cell);
  }

  /// Call this after each accepted step of a charged track.
  CURLEW_HOST_DEVICE void follow(const Point& from, const Point& by) {
    if (sum->mode_count == 0) return;
    ModeTrace own = trace;
    sum->follow(origin + from, by, own);
    trace = own;
  }

  /// Call this after the track's last step.
  CURLEW_HOST_DEVICE void count_the_track() const {
    if (trace.has_moved) trace.add_to(sum->mode_counts, sum->mode_count);
  }
};

/// The fast path for the commonest case: one evenly spaced r-z map of B. Each thread caches
/// its last cell in registers, since a step's stages mostly share a cell, and lanes seldom do.
template <class T, int degree>
struct PolynomialSolenoidField {
  using Real = T;
  static constexpr bool is_uniform = false, is_general = false;
  static constexpr bool may_have_e = false;

  /// One component in one cell, across which r and z go from 0 to 1.
  struct alignas(16) Polynomial {
    T coefficients[degree + 1][degree + 1];  ///< by the power of z, and then of r

    CURLEW_HOST_DEVICE T operator()(T r, T z) const {
      T sum = 0;
      CURLEW_UNROLL
      for (int k = degree; k >= 0; --k) {
        T row = coefficients[k][degree];
        CURLEW_UNROLL
        for (int i = degree - 1; i >= 0; --i) row = coefficients[k][i] + r * row;
        sum = k == degree ? row : row + z * sum;
      }
      return sum;
    }
  };

  struct Cell {
    Polynomial radial, axial;
  };

  /// Coordinates along an axis are measured in cells.
  struct Axis {
    T per_length;
    T low, high;  ///< the table's ends, with room for rounding
    int cells;
    const T* clearances;  ///< each cell's distance from the nearest seam, in metres

    CURLEW_HOST_DEVICE int cell_of(T place) const { return std::min(static_cast<int>(place), cells - 1); }
  };

  Axis radial, axial;
  Vec3<T> origin;  ///< of both axes
  T few_cells;
  const Cell* cells;         ///< [r][z], and then a cell of zeros for points outside the map
  const Polynomial* twists;  ///< Bφ, indexed as `cells`; null for most maps, and so not cached
  const MapSeams<T>* seams;  ///< relative to `origin`
  int last_index = -1;
  Cell last{};

  CURLEW_HOST_DEVICE EB<T> operator()(const Vec3<T>& at, T /*time*/) {
    const Vec3<T> local = at - origin;
    const T square = local.x * local.x + (local.y * local.y + std::numeric_limits<T>::min());
    const T inverse = kernels::inverse_sqrt(square);
    const T across = square * inverse * radial.per_length;
    const T along = local.z * axial.per_length;
    const bool is_inside = across <= radial.high && along >= axial.low && along <= axial.high;
    const int i = is_inside ? radial.cell_of(across) : radial.cells;
    const int k = is_inside ? axial.cell_of(along) : 0;
    if (const int index = i * axial.cells + k; index != last_index) {
      last_index = index;
      last = cells[index];
    }
    const T r = across - static_cast<T>(i);
    const T z = along - static_cast<T>(k);
    const T outward = last.radial(r, z) * inverse;
    Vec3<T> b{outward * local.x, outward * local.y, last.axial(r, z)};
    if (twists != nullptr) {
      b = b + twists[last_index](r, z) * inverse * Vec3<T>{-local.y, local.x, 0};
    }
    return {{}, b};
  }

  CURLEW_HOST_DEVICE T reach(const Vec3<T>& at) const {
    const Vec3<T> local = at - origin;
    const T beside = std::max(std::abs(local.x), std::abs(local.y)) - radial.high * (1 / radial.per_length);
    return std::max(std::max(few_cells, beside),
                    std::max(-local.z, local.z - axial.high * (1 / axial.per_length)));
  }

  CURLEW_HOST_DEVICE T trusted_share(Arc<T> arc, const Leeway<T>& leeway) const {
    arc.start = arc.start - origin;
    // Most steps are far from any seam. Without E the speed cannot rise, which bounds the path.
    constexpr T tiny = std::numeric_limits<T>::min();
    const T square = arc.start.x * arc.start.x + (arc.start.y * arc.start.y + tiny);
    const T across = square * kernels::inverse_sqrt(square) * radial.per_length,
            along = arc.start.z * axial.per_length;
    if (across <= radial.high && along >= 0 && along <= axial.high) {
      const T room =
          std::min(radial.clearances[radial.cell_of(across)], axial.clearances[axial.cell_of(along)]);
      if (dot(arc.first_slope, arc.first_slope) < room * room) return 1;
    }
    const T rounding = 8 * std::numeric_limits<T>::epsilon() *
                       (std::abs(origin.x) + std::abs(origin.y) + std::abs(origin.z));
    return seams->trusted_share(arc, leeway.distance + rounding);
  }
};

template <class T>
using SolenoidField = PolynomialSolenoidField<T, 1>;
template <class T>
using CubicSolenoidField = PolynomialSolenoidField<T, 3>;

}  // namespace curlew::particles
