#pragma once

#include <memory>
#include <variant>

#include "core/immovable.hpp"
#include "physics/term_views.hpp"

namespace curlew {

template <class T>
struct TermInput {
  double time;  ///< in seconds
  FieldView<const T> fields;
  TermState<T> state;
};

/// Physics beyond curl, flux and lift, on its own elements or faces. A stage calls each hook once, with the
/// same input, and the term advances its state in one of them.
template <class T>
class Term : Immovable {
 public:
  virtual ~Term() = default;

  /// How many numbers the pipeline is to keep for it. They start at zero.
  virtual std::int64_t state_size() const { return 0; }

  /// Queues the fields beyond its faces, for the main kernel to read.
  virtual void set_ghosts(const TermInput<T>& /*input*/, EH<T>* /*ghosts*/) const {}
  /// Queues its share of the rates.
  virtual void add_rates(const TermInput<T>& /*input*/, const RateSink<T>& /*rates*/) const {}
};

using AnyTerm = std::variant<std::unique_ptr<Term<float>>, std::unique_ptr<Term<double>>>;

}  // namespace curlew
