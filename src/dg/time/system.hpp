// The inside of a Solver, for the code that reads its arrays or adds terms to it.
#pragma once

#include <memory>
#include <span>

#include "dg/time/solver.hpp"
#include "dg/time/stepper.hpp"

namespace curlew::dg {

/// The operator, the state and the stepper, which all columns share, and which column a Solver stands for.
template <class T>
class System {
  struct Parts {
    explicit Parts(const Discretisation& space) : op(space), state(op), stepper(op, state) {}

    Operator<T> op;
    FieldState<T> state;
    Stepper<T> stepper;
  };

  std::shared_ptr<Parts> parts_;

 public:
  explicit System(const Discretisation& space) : parts_(std::make_shared<Parts>(space)) {}
  System(const System& first, int own_column) : parts_(first.parts_), column(own_column) {}

  void add(int level, std::unique_ptr<Term<T>> term) {
    op.add(level, std::move(term));
    stepper.grow();
  }

  // This column's share of the state.
  kernels::FieldView<T> fields() const { return state.fields(column); }
  std::span<T> auxiliary(int level, int term) const { return state.auxiliary(level, term, column); }

  Operator<T>& op = parts_->op;
  FieldState<T>& state = parts_->state;
  Stepper<T>& stepper = parts_->stepper;
  int column = 0;
};

/// Adds a `Kind<T>` in the solver's precision, made from the arguments.
template <template <class> class Kind>
void add_term(Solver& solver, int level, const auto&... arguments) {
  solver.visit(
      [&]<class T>(System<T>& system) { system.add(level, std::make_unique<Kind<T>>(arguments...)); });
}

}  // namespace curlew::dg
