#pragma once

#include "core/formula_bounds.hpp"
#include "particles/fields/arc.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::particles {

/// Compiled formulas for the components of E and B. They are always evaluated in double precision.
struct FormulaField {
  const Instruction* program;
  int length;     ///< 0 if there are none
  bool may_hide;  ///< whether a feature can fall between samples; false for polynomials

  /// The fraction of a step in which no condition switches and no peak is missed, within `leeway`. At a jump,
  /// it is so short that crossing the jump does no harm.
  template <class T>
  CURLEW_HOST_DEVICE T trusted_share(const Arc<double>& arc, const Leeway<T>& leeway) const {
    if (!may_hide) return 1;
    const double duration = std::abs(arc.length);
    const double speed = std::fmax(norm(arc.first_slope), norm(arc.last_slope)) / duration;
    // A step across a jump must exceed the rounding error of the time, and of a moving position. Single
    // precision keeps both as compensated sums, hence epsilon².
    constexpr double epsilon = std::numeric_limits<T>::epsilon();
    constexpr double rounding = 16 * (sizeof(T) == sizeof(double) ? epsilon : epsilon * epsilon);
    const double briefest = leeway.distance / 1000 + rounding * std::abs(arc.time) +
                            rounding * norm(arc.start) / std::fmax(speed, 1e-9);
    if (!(duration > 2 * briefest)) return 1;
    const Doubt whole = doubt_up_to(1, arc, speed, leeway.voltage);
    if (!(whole.voltage > leeway.voltage)) return 1;

    // The retry aims well within the allowance, since its curve will differ a little.
    const double allowed = leeway.voltage / 2;
    const auto is_doubtful = [&](double share) {
      return doubt_up_to(share, arc, speed, allowed).voltage > allowed;
    };
    const double least = briefest / duration;
    double high = 1;
    double low = std::fmax(least, 1.0 / 8);
    while (is_doubtful(low)) {
      if (low == least) return static_cast<T>(least);
      high = low;
      low = std::fmax(least, low / 8);
    }
    for (int halvings = whole.switches ? 12 : 3; halvings > 0; --halvings) {
      const double middle = (low + high) / 2;
      (is_doubtful(middle) ? high : low) = middle;
    }
    return static_cast<T>(low);
  }

 private:
  struct Doubt {
    double voltage;  // a bound on what the samples could miss
    bool switches;
  };

  /// Interval bounds over the step. A box suits a curved track; if it fails, drifts suit a slanted one.
  CURLEW_HOST_DEVICE Doubt doubt_up_to(double share, const Arc<double>& arc, double speed,
                                       double allowed) const {
    const Doubt in_a_box = doubt_about(share, arc, speed, false);
    return in_a_box.voltage > allowed ? doubt_about(share, arc, speed, true) : in_a_box;
  }

  CURLEW_HOST_DEVICE static Enclosure enclosure_of(const Cubic<double>& cubic, bool with_drift) {
    if (!with_drift) return {{cubic.low(), cubic.high()}};
    const double first_bend = (cubic.from_slope - cubic.change) / 4;
    const double last_bend = (cubic.change - cubic.to_slope) / 4;
    const Interval chord = Interval::between(cubic.from, cubic.from + cubic.change);
    const Interval bulge = hull({0, 0}, Interval::between(first_bend, last_bend));
    return {{chord.low + bulge.low, chord.high + bulge.high}, Regularity::smooth, 0, cubic.change / 2};
  }

  CURLEW_OUT_OF_LINE Doubt doubt_about(double share, const Arc<double>& arc, double speed,
                                       bool with_drift) const {
    Vec3<Enclosure> place;
    for (int axis = 0; axis < 3; ++axis) place[axis] = enclosure_of(arc.along(axis).up_to(share), with_drift);
    const double seconds = share * arc.length / si::c0;
    Enclosure stack[formula_stack_size];
    run_formulas(program, length, place,
                 enclosure_of({arc.time / si::c0, seconds, seconds, seconds}, with_drift), stack);
    Doubt doubt{0, false};
    for (int i = 0; i < 6; ++i) {
      doubt.voltage += product_of_ends(stack[i].unresolved, i < 3 ? 1 : si::c0 * speed);
      doubt.switches = doubt.switches || stack[i].regularity != Regularity::smooth;
    }
    doubt.voltage *= share * std::abs(arc.length);
    return doubt;
  }
};

}  // namespace curlew::particles
