#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/log.hpp"

namespace curlew::app {

struct Example {
  struct File {
    std::string_view name, content;
  };

  std::string_view name;
  std::vector<File> files;  ///< the case comes first, and its first line says what it is
};

/// The build makes this from the folder of examples.
std::vector<Example> all_examples();

std::string list_examples();
/// Writes nothing if the folder has a different file under one of the example's names.
void copy_example(const std::string& name, const std::filesystem::path& folder, Log& log);

}  // namespace curlew::app
