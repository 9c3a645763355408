#include "app/examples.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/files/files.hpp"

namespace curlew::app {
namespace {

Example find_example(const std::string& name) {
  std::vector<std::string> names;
  for (const Example& example : all_examples()) {
    if (example.name == name || example.files[0].name == name) return example;
    names.emplace_back(example.name);
  }
  throw InputError(Origin{"curlew example " + excerpt(name)},
                   fmt::format("the examples are {}.{}", listed(names, "and"), suggestion(name, names)));
}

}  // namespace

std::string list_examples() {
  std::string list;
  for (const Example& example : all_examples()) {
    const std::string_view text = example.files[0].content;
    list += fmt::format("{:21}{}\n", example.name, text.substr(2, text.find('\n') - 2));
  }
  return list;
}

void copy_example(const std::string& name, const std::filesystem::path& folder, Log& log) {
  const Example example = find_example(name);
  std::vector<std::string> names;
  for (const auto& [file, content] : example.files) {
    const Origin origin{names.emplace_back(file)};
    if (std::filesystem::exists(folder / file) && io::read_file(folder / file, origin) != content) {
      throw InputError(
          origin,
          "this file is there already, and differs from the example's. Move it away, or use another folder.");
    }
  }
  for (const auto& [file, content] : example.files) io::write_file(folder / file, content);
  log.info(fmt::format("wrote {}. Next: curlew run {}", listed(names, "and"), names[0]));
}

}  // namespace curlew::app
