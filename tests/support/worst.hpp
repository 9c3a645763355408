// The tests' one way to gather errors. std::max(worst, NaN) keeps `worst`, and so passes when the fields blow
// up.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "support/namespaces.hpp"

namespace curlew::test {

/// The largest size among some numbers. It is NaN, which fails every comparison, if any of them is or if
/// there are none.
class Worst {
 public:
  void note(double error) {
    const bool stays = has_any_ && (std::isnan(value_) || std::abs(error) < value_);
    if (!stays) value_ = std::abs(error);
    has_any_ = true;
  }

  double value() const { return value_; }

  /// Prints it too, so that a test's log holds its figures.
  double shown_as(const std::string& what) const {
    fmt::print("{}: {:.2e}\n", what, value_);
    return value_;
  }

 private:
  double value_ = NAN;
  bool has_any_ = false;
};

template <class Numbers>
double largest_of(const Numbers& numbers) {
  Worst worst;
  for (const double number : numbers) worst.note(number);
  return worst.value();
}

}  // namespace curlew::test
