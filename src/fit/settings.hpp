#pragma once

#include <filesystem>

#include "core/error.hpp"
#include "particles/species.hpp"

#include "core/files.hpp"

namespace curlew {

struct FitSettings {
  std::string name;
  InputFile wires, hits, guesses;
  std::vector<Species> hypotheses;  ///< under the names that the case gives them
};

}  // namespace curlew
