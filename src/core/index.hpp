#pragma once

#include <compare>

namespace curlew {

/// An integer that says what it counts. Mixing two kinds does not compile.
template <class Kind, class Integer>
class Index {
 public:
  constexpr Index() = default;
  constexpr explicit Index(Integer value) : value_(value) {}

  constexpr Integer value() const { return value_; }
  constexpr auto operator<=>(const Index&) const = default;

 private:
  Integer value_ = 0;
};

}  // namespace curlew
