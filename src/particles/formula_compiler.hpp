#pragma once

#include "particles/settings.hpp"
#include "physics/formula_program.hpp"

namespace curlew {

/// Appends a formula that Formula has accepted. It finds `depth` values on the stack, and leaves one more.
void compile_formula(const FormulaText& formula, int depth, std::vector<Instruction>& program);

}  // namespace curlew
