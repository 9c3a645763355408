// The inside of a Solver, for the code that reads its arrays or adds terms to it.
#pragma once

#include "dg/time/solver.hpp"
#include "dg/time/stepper.hpp"

namespace curlew::dg {

template <class T>
struct System {
  explicit System(const Discretisation& space) : op(space), state(op), stepper(op, state) {}

  void add(int level, std::unique_ptr<Term<T>> term) {
    op.add(level, std::move(term));
    stepper.grow();
  }

  Operator<T> op;
  FieldState<T> state;
  Stepper<T> stepper;
};

/// Adds a `Kind<T>` in the solver's precision, made from the arguments.
template <template <class> class Kind>
void add_term(Solver& solver, int level, const auto&... arguments) {
  solver.visit(
      [&]<class T>(System<T>& system) { system.add(level, std::make_unique<Kind<T>>(arguments...)); });
}

}  // namespace curlew::dg
