// Vectors and symmetric matrices over a track's five parameters.
#pragma once

#include <cmath>

#include "core/host_device.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::fit {

inline constexpr int fit_parameters = 5;

/// It is flattened, so that each index is a constant and the arrays can stay in registers.
[[gnu::flatten]] CURLEW_HOST_DEVICE void for_each_parameter(const auto& visit) {
  CURLEW_UNROLL
  for (int i = 0; i < fit_parameters; ++i) visit(i);
}

template <class T>
struct Five {
  T at[fit_parameters];

  template <class U>
  CURLEW_HOST_DEVICE void add(T factor, const Five<U>& other) {
    for_each_parameter([&](int i) { at[i] += factor * other.at[i]; });
  }

  template <class U>
  CURLEW_HOST_DEVICE T dot(const Five<U>& other) const {
    T sum = 0;
    for_each_parameter([&](int i) { sum += at[i] * other.at[i]; });
    return sum;
  }

  template <class U = T>
  CURLEW_HOST_DEVICE Five<U> times(T factor) const {
    Five<U> product;
    for_each_parameter([&](int i) { product.at[i] = static_cast<U>(factor * at[i]); });
    return product;
  }
};

using FitVector = Five<double>;

template <class T>
CURLEW_HOST_DEVICE FitVector widened(const Five<T>& vector) {
  FitVector wide;
  for_each_parameter([&](int i) { wide.at[i] = vector.at[i]; });
  return wide;
}

struct alignas(16) FitMatrix {
  double lower[fit_parameters * (fit_parameters + 1) / 2];

  CURLEW_HOST_DEVICE double& operator()(int i, int j) { return lower[index(i, j)]; }
  CURLEW_HOST_DEVICE double operator()(int i, int j) const { return lower[index(i, j)]; }

  template <class T>
  CURLEW_HOST_DEVICE FitVector operator*(const Five<T>& vector) const {
    FitVector product{};
    for_each_entry([&](int i, int j) {
      product.at[i] += (*this)(i, j) * vector.at[j];
      if (j < i) product.at[j] += (*this)(i, j) * vector.at[i];
    });
    return product;
  }

  CURLEW_HOST_DEVICE void add(double factor, const FitMatrix& other) {
    for_each_entry([&](int i, int j) { (*this)(i, j) += factor * other(i, j); });
  }

  /// Adds `factor` a aᵀ.
  template <class T>
  CURLEW_HOST_DEVICE void add_square(double factor, const Five<T>& a) {
    for_each_entry([&](int i, int j) { (*this)(i, j) += factor * a.at[i] * a.at[j]; });
  }

  /// Adds a bᵀ + b aᵀ.
  CURLEW_HOST_DEVICE void add_product(const FitVector& a, const FitVector& b) {
    for_each_entry([&](int i, int j) { (*this)(i, j) += a.at[i] * b.at[j] + b.at[i] * a.at[j]; });
  }

  struct Inversion {
    int undetermined;  ///< the first parameter at which the matrix is singular, or -1
    double determinant;
  };

  /// Inverts a positive matrix by the sweep operator, which needs no pivoting.
  CURLEW_HOST_DEVICE Inversion invert() {
    constexpr double least_share = 1e-10;
    FitMatrix& own = *this;
    FitVector diagonal;
    for_each_parameter([&](int i) { diagonal.at[i] = own(i, i); });
    Inversion found{-1, 1};
    for_each_parameter([&](int k) {
      if (found.undetermined < 0 && !(own(k, k) > least_share * diagonal.at[k])) found.undetermined = k;
      found.determinant *= own(k, k);
      const double inverse = 1 / own(k, k);
      FitVector column;
      for_each_parameter([&](int i) { column.at[i] = own(i, k); });
      add_square(-inverse, column);
      for_each_parameter([&](int i) { own(i, k) = i == k ? -inverse : inverse * column.at[i]; });
    });
    for_each_entry([&](int i, int j) { own(i, j) = -own(i, j); });
    return found;
  }

 private:
  CURLEW_HOST_DEVICE static constexpr int index(int i, int j) {
    return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
  }
  [[gnu::flatten]] CURLEW_HOST_DEVICE static void for_each_entry(const auto& visit) {
    CURLEW_UNROLL
    for (int i = 0; i < fit_parameters; ++i) {
      CURLEW_UNROLL
      for (int j = 0; j <= i; ++j) visit(i, j);
    }
  }
};

}  // namespace curlew::fit
