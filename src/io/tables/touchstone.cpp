#include "io/tables/touchstone.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "core/text.hpp"
#include "io/files/files.hpp"

namespace curlew::io {
namespace {

bool has_one_real_impedance(const std::vector<NetworkPoint>& points) {
  const double first = points.front().impedances.front().real();
  constexpr double within = 1e-4;
  return std::ranges::all_of(points, [&](const NetworkPoint& point) {
    return std::ranges::all_of(point.impedances,
                               [&](Complex z) { return std::abs(z - first) < within * first; });
  });
}

std::string pair_of(Complex value) { return fmt::format(" {} {}", value.real(), value.imag()); }

/// Touchstone lists a two-port's matrix by columns, and larger ones by rows.
std::size_t entry_at(std::size_t row, std::size_t column, std::size_t ports) {
  return ports == 2 ? column * ports + row : row * ports + column;
}

/// Two ports share one line. With more, each row starts new lines of at most four values.
std::string matrix_of(const NetworkPoint& point) {
  const std::size_t ports = point.impedances.size();
  std::string text;
  for (std::size_t row = 0; row < ports; ++row) {
    for (std::size_t column = 0; column < ports; ++column) {
      if (ports > 2 && column % 4 == 0 && row + column > 0) text += '\n';
      text += pair_of(point.scattering[entry_at(row, column, ports)]);
    }
  }
  return text;
}

std::string comment(std::string text, const std::vector<Complex>& values) {
  for (const Complex value : values) text += pair_of(value);
  return text + '\n';
}

}  // namespace

std::filesystem::path touchstone_path(const std::filesystem::path& folder, const std::string& name,
                                      int ports) {
  return folder / fmt::format("{}.s{}p", name, ports);
}

bool is_touchstone_of(const std::filesystem::path& file, const std::string& name) {
  static const std::regex ending(R"(\.s[0-9]+p)");
  return file.stem() == name && std::regex_match(file.extension().string(), ending);
}

void write_touchstone(const std::vector<NetworkPoint>& points, const std::filesystem::path& path,
                      const TouchstoneHead& head) {
  const bool is_plain = has_one_real_impedance(points);
  std::string text = fmt::format("! S-parameters from curlew, {}, for exp(+jwt)\n", head.waves);
  for (int number = 1; const std::string& name : head.names) {
    text += fmt::format("! Port[{}] = {}\n", number++, name);
  }
  if (!is_plain) {
    text += "! The impedances are those given after each frequency, and not R\n";
  }
  text += fmt::format("# Hz S RI R {}\n", is_plain ? points.front().impedances.front().real() : 50);
  for (const NetworkPoint& point : points) {
    text += fmt::format("{}{}\n", point.hertz, matrix_of(point));
    if (!is_plain) {
      text += comment("! Gamma", point.propagations) + comment("! Port Impedance", point.impedances);
    }
  }
  write_file(path, text);
}

std::vector<NetworkPoint> read_touchstone(const std::filesystem::path& path, int ports) {
  std::vector<double> numbers;
  std::istringstream lines(read_file(path, Origin{"the S-parameters"}));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('!') || line.starts_with('#')) continue;
    for (const std::string_view word : split_words(line)) numbers.push_back(to_real(word).value_or(NAN));
  }

  const int entries = ports * ports;
  std::vector<NetworkPoint> points;
  for (auto next = numbers.begin(); numbers.end() - next > 2 * entries;) {
    NetworkPoint& point = points.emplace_back(NetworkPoint{*next++, std::vector<Complex>(entries)});
    for (int place = 0; place < entries; ++place, next += 2) {
      point.scattering[entry_at(place / ports, place % ports, ports)] = {next[0], next[1]};
    }
  }
  return points;
}

std::string scattering_name(int entry, int ports) {
  return fmt::format("S{}{}{}", entry / ports + 1, ports > 9 ? "_" : "", entry % ports + 1);
}

}  // namespace curlew::io
