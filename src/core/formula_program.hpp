// A user's formula as a program for a small stack machine, which a GPU can run.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/vec3.hpp"

namespace curlew {

// The rows take no operand, one, two and three.
// clang-format off
enum class Operation : std::int32_t {
  number, x, y, z, t,
  negate, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, exp, log, log2, log10, sqrt, abs, sign, rint,
  add, subtract, multiply, divide, power, atan2, min, max, less, less_equal, greater, greater_equal, equal, unequal,
  both, either,
  choose,
};
// clang-format on

constexpr bool is_variable(Operation operation) {
  return operation >= Operation::x && operation <= Operation::t;
}

struct Instruction {
  Operation operation;
  double number;
};

/// The deepest stack that a kernel provides.
inline constexpr int formula_stack_size = 24;

CURLEW_HOST_DEVICE double apply(Operation operation, double a) {
  switch (operation) {
    case Operation::sin: return std::sin(a);
    case Operation::cos: return std::cos(a);
    case Operation::tan: return std::tan(a);
    case Operation::asin: return std::asin(a);
    case Operation::acos: return std::acos(a);
    case Operation::atan: return std::atan(a);
    case Operation::sinh: return std::sinh(a);
    case Operation::cosh: return std::cosh(a);
    case Operation::tanh: return std::tanh(a);
    case Operation::asinh: return std::asinh(a);
    case Operation::acosh: return std::acosh(a);
    case Operation::atanh: return std::atanh(a);
    case Operation::exp: return std::exp(a);
    case Operation::log: return std::log(a);
    case Operation::log2: return std::log2(a);
    case Operation::log10: return std::log10(a);
    case Operation::sqrt: return std::sqrt(a);
    case Operation::abs: return std::abs(a);
    case Operation::sign: return a > 0 ? 1 : a < 0 ? -1 : 0;
    case Operation::rint: return std::floor(a + 0.5);
    default: return -a;
  }
}

CURLEW_HOST_DEVICE bool holds(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::less: return a < b;
    case Operation::less_equal: return a <= b;
    case Operation::greater: return a > b;
    case Operation::greater_equal: return a >= b;
    case Operation::equal: return a == b;
    case Operation::unequal: return a != b;
    case Operation::both: return a != 0 && b != 0;
    default: return a != 0 || b != 0;
  }
}

CURLEW_HOST_DEVICE double apply(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return b == 2 ? a * a : std::pow(a, b);
    case Operation::atan2: return std::atan2(a, b);
    case Operation::min: return b < a ? b : a;
    case Operation::max: return a < b ? b : a;
    default: return holds(operation, a, b) ? 1 : 0;
  }
}

CURLEW_HOST_DEVICE double choose(double condition, double a, double b) { return condition != 0 ? a : b; }

CURLEW_HOST_DEVICE void assign(double& value, double number) { value = number; }

/// Leaves a value on `stack` for each formula that the program holds. A value is a number, or an Enclosure.
template <class Value>
CURLEW_HOST_DEVICE void run_formulas(const Instruction* program, int length, const Vec3<Value>& at,
                                     const Value& time, Value* stack) {
  Value* next = stack;
  for (int i = 0; i < length; ++i) {
    const Operation operation = program[i].operation;
    if (operation == Operation::number) {
      assign(*next++, program[i].number);
    } else if (operation < Operation::negate) {
      *next++ = operation == Operation::x   ? at.x
                : operation == Operation::y ? at.y
                : operation == Operation::z ? at.z
                                            : time;
    } else if (operation < Operation::add) {
      next[-1] = apply(operation, next[-1]);
    } else if (operation < Operation::choose) {
      --next;
      next[-1] = apply(operation, next[-1], next[0]);
    } else {
      next -= 2;
      next[-1] = choose(next[-1], next[0], next[1]);
    }
  }
}

}  // namespace curlew
