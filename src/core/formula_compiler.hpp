#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/formula_program.hpp"

namespace curlew {

/// The program leaves one value on the stack. Throws an InputError if the text is not one valid expression.
std::vector<Instruction> compile_formula(std::string_view text, const Origin& origin);

/// The most values that a program holds on the stack at once.
int stack_depth(std::span<const Instruction> program);

}  // namespace curlew
