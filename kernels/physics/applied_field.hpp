// The fields that a case applies to its particles. Each kind gives E and B at a point and a time, and says
// how far a step may reach without passing over something unseen. All is SI, but time is c t, in metres.
#pragma once

#include "core/constants.hpp"
#include "core/mat3.hpp"
#include "physics/formula_program.hpp"
#include "physics/inverse_sqrt.hpp"
#include "physics/map_view.hpp"

namespace curlew {

template <class T>
struct EB {
  Vec3<T> E, B;
};

template <class T>
inline constexpr T endless = std::numeric_limits<T>::infinity();

template <class T>
struct UniformField {
  using Real = T;
  static constexpr bool is_uniform = true;
  static constexpr bool may_have_e = true;

  EB<T> value;

  CURLEW_HOST_DEVICE EB<T> operator()(const Vec3<T>& /*at*/, T /*time*/) const { return value; }
  CURLEW_HOST_DEVICE T reach(const Vec3<T>& /*at*/) const { return endless<T>; }
};

/// A step may span a few of a map's cells, or go as far as the map is away. `at` is in the table's
/// coordinates.
template <class T>
CURLEW_HOST_DEVICE T reach_near(const MapAxis<T> (&axes)[3], T few_cells, const Vec3<T>& at) {
  const auto gap = [](const MapAxis<T>& axis, T x) {
    return axis.count == 1 ? 0 : std::max(axis.first - x, x - axis.last);
  };
  return std::max(std::max(few_cells, gap(axes[0], at.x)), std::max(gap(axes[1], at.y), gap(axes[2], at.z)));
}

/// The E or the B of one map, where it stands.
template <class T>
struct PlacedMap {
  VectorTable<T> table;  ///< if cylindrical, the axes and components are r, φ and z
  bool is_electric, is_cylindrical;
  Vec3<T> offset;
  Mat3<T> rotation;
  T wave_number, phase;  ///< it is multiplied by the cosine of  wave_number × time + phase
  T few_cells;

  CURLEW_HOST_DEVICE Vec3<T> operator()(const Vec3<T>& at, T time) const {
    const Vec3<T> local = to_local(at);
    const Vec3<T> in_table = to_table(local);
    Vec3<T> value = table(in_table);
    if (is_cylindrical) {
      const T inverse = in_table.x > 0 ? 1 / in_table.x : 0;
      value = {(value.x * local.x - value.y * local.y) * inverse,
               (value.x * local.y + value.y * local.x) * inverse, value.z};
    }
    return (wave_number != 0 ? std::cos(wave_number * time + phase) : 1) * (rotation * value);
  }

  CURLEW_HOST_DEVICE T reach(const Vec3<T>& at) const {
    return reach_near(table.axes, few_cells, to_table(to_local(at)));
  }

 private:
  CURLEW_HOST_DEVICE Vec3<T> to_local(const Vec3<T>& at) const {
    return transposed(rotation) * (at - offset);
  }
  CURLEW_HOST_DEVICE Vec3<T> to_table(const Vec3<T>& local) const {
    return is_cylindrical ? Vec3<T>{std::sqrt(local.x * local.x + local.y * local.y), 0, local.z} : local;
  }
};

/// Any sum of uniform fields, formulas and maps. It lies in device memory.
template <class T>
struct FieldSum {
  EB<T> uniform;
  const Instruction* formulas;  ///< for E and B, if there are any
  int formula_length;
  const PlacedMap<T>* maps;
  int map_count;

  CURLEW_OUT_OF_LINE EB<T> operator()(Vec3<T> at, T time) const {
    EB<T> sum = uniform;
    if (formula_length > 0) {
      double stack[formula_stack_size] = {};
      run_formulas(formulas, formula_length, convert<double>(at), time / si::c0, stack);
      sum = {sum.E + convert<T>(Point{stack[0], stack[1], stack[2]}),
             sum.B + convert<T>(Point{stack[3], stack[4], stack[5]})};
    }
    for (int i = 0; i < map_count; ++i) {
      const Vec3<T> value = maps[i](at, time);
      sum = maps[i].is_electric ? EB<T>{sum.E + value, sum.B} : EB<T>{sum.E, sum.B + value};
    }
    return sum;
  }
};

template <class T>
struct GeneralField {
  using Real = T;
  static constexpr bool is_uniform = false;
  static constexpr bool may_have_e = true;

  const FieldSum<T>* sum;

  CURLEW_HOST_DEVICE EB<T> operator()(const Vec3<T>& at, T time) const { return (*sum)(at, time); }
  CURLEW_HOST_DEVICE T reach(const Vec3<T>& at) const {
    T least = endless<T>;
    for (int i = 0; i < sum->map_count; ++i) least = std::min(least, sum->maps[i].reach(at));
    return least;
  }
};

/// The commonest case, made fast: one evenly spaced, linear map of Br and Bz about z. Each thread keeps its
/// last cell in registers, since the stages of a step mostly share one, and lanes seldom do.
template <class T>
struct SolenoidField {
  using Real = T;
  static constexpr bool is_uniform = false;
  static constexpr bool may_have_e = false;

  /// Of 1, r, z and r z, where those go from 0 to 1 across the cell.
  struct alignas(16) Cell {
    T radial[4], axial[4];
  };

  MapAxis<T> axes[3];  ///< r starts at 0
  Vec3<T> offset;
  T few_cells;
  const Cell* cells;  ///< [r][z]
  int last_index = -1;
  Cell last{};

  CURLEW_HOST_DEVICE EB<T> operator()(const Vec3<T>& at, T /*time*/) {
    const Vec3<T> local = at - offset;
    const T square = local.x * local.x + local.y * local.y + std::numeric_limits<T>::min();
    const T inverse = inverse_sqrt(square);
    T r = square * inverse * axes[0].inverse_step;
    T z = (local.z - axes[2].first) * axes[2].inverse_step;
    if (!(axes[0].holds(square * inverse) && axes[2].holds(local.z))) return {};
    const int i = std::min(static_cast<int>(r), axes[0].count - 2);
    const int k = std::min(static_cast<int>(z), axes[2].count - 2);
    if (const int index = i * (axes[2].count - 1) + k; index != last_index) {
      last_index = index;
      last = cells[index];
    }
    r -= static_cast<T>(i);
    z -= static_cast<T>(k);
    const auto value = [&](const T(&c)[4]) { return c[0] + r * c[1] + z * (c[2] + r * c[3]); };
    const T radial = value(last.radial) * inverse;
    return {{}, {radial * local.x, radial * local.y, value(last.axial)}};
  }

  CURLEW_HOST_DEVICE T reach(const Vec3<T>& at) const {
    const Vec3<T> local = at - offset;
    return reach_near(axes, few_cells, {std::max(std::abs(local.x), std::abs(local.y)), 0, local.z});
  }
};

}  // namespace curlew
