#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <iterator>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/vec3.hpp"

namespace curlew::mesh::model {

/// Text in Gmsh's .geo language.
class GeoScript {
 public:
  /// `unit` is the script's unit of length, in metres.
  explicit GeoScript(double unit) : unit_(unit) {}

  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
    text_ += '\n';
  }
  void append(std::string_view lines) { text_ += lines; }

  // These two convert from metres.
  std::string length(double metres) const { return fmt::format("{:.14g}", metres / unit_); }
  std::string point(const Point& at) const {
    return length(at.x) + ", " + length(at.y) + ", " + length(at.z);
  }

  double unit() const { return unit_; }
  const std::string& text() const { return text_; }

 private:
  double unit_;
  std::string text_;
};

/// A user's name as a Gmsh string. Characters that could end the string are written as % and their code.
std::string geo_label(std::string_view name);
/// The absolute path as a Gmsh string. Throws an InputError if Gmsh could not read it back.
std::string geo_path(const std::filesystem::path& path, const Origin& origin);
std::string geo_list(std::span<const int> tags);

/// What follows this word in each line of Gmsh's report that a script has printed with it.
std::vector<std::string> printed(const std::string& word, const std::string& report);
std::vector<double> numbers_in(std::string_view line);

}  // namespace curlew::mesh::model
