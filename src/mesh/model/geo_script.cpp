#include "mesh/model/geo_script.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "core/text.hpp"

namespace curlew::mesh::model {
namespace {

bool could_end_a_string(char c) { return c == '"' || c == '\\' || is_control(c); }

}  // namespace

std::string geo_label(std::string_view name) {
  std::string label = "\"";
  for (const char c : name) {
    label +=
        could_end_a_string(c) || c == '%' ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
  }
  return label + '"';
}

std::string geo_path(const std::filesystem::path& path, const Origin& origin) {
  const std::string text = std::filesystem::absolute(path).string();
  if (constexpr std::size_t longest = 1000;
      text.size() > longest || std::ranges::any_of(text, could_end_a_string)) {
    throw InputError(
        origin,
        "Gmsh cannot open a path with a double quote, a backslash or a control character, or one of "
        "over 1,000 bytes. Rename the file or its folder.");
  }
  return '"' + text + '"';
}

std::string geo_list(std::span<const int> tags) { return fmt::format("{{{}}}", fmt::join(tags, ", ")); }

std::vector<std::string> printed(const std::string& word, const std::string& report) {
  std::vector<std::string> found;
  std::istringstream lines(report);
  const std::string start = word + ": ";
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(start)) found.push_back(line.substr(start.size()));
  }
  return found;
}

std::vector<double> numbers_in(std::string_view line) {
  std::vector<double> numbers;
  for (const std::string_view word : split_words(line)) numbers.push_back(to_real(word).value_or(NAN));
  return numbers;
}

}  // namespace curlew::mesh::model
