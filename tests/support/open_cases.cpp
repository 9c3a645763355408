#include "support/open_cases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "signal/band_filter.hpp"
#include "support/runs.hpp"

namespace curlew::test {

fs::path model_file(const std::string& name) {
  return program_folder().parent_path() / "models" / (name + ".msh");
}

bool has_models() { return fs::exists(model_file("sphere")); }

Model::Model(const Mesh& mesh, double scale)
    : text(as_msh(mesh, [&](const Point& at) { return scale * at; })) {}

Outcome::Outcome(const Model& model, const std::string& toml, Backend backend,
                 std::vector<std::string> overrides, int ranks) {
  if (&model != &as_in_the_case) {
    const fs::path mesh =
        model.name.empty() ? folder_.write("model.msh", model.text) : model_file(model.name);
    overrides.push_back(fmt::format("mesh.file='{}'", mesh.string()));
  }
  overrides.push_back(backend_override(backend));
  warnings_ = run_on(ranks, {folder_.write("case.toml", toml), folder_ / "out", overrides});
}

Network Outcome::network(const std::string& name) const {
  Network network;
  std::istringstream lines(content_of(file(name)));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream numbers(line);
    double hertz = 0;
    if (!(numbers >> hertz)) continue;
    network.hertz.push_back(hertz);
    for (auto* entry : {&network.s11, &network.s21, &network.s12, &network.s22}) {
      if (double real = 0, imaginary = 0; numbers >> real >> imaginary) entry->emplace_back(real, imaginary);
    }
  }
  return network;
}

double Outcome::summary(const std::string& pointer) const {
  const auto value =
      nlohmann::json::parse(content_of(file("summary.json"))).at(nlohmann::json::json_pointer(pointer));
  return value.is_null() ? NAN : value.get<double>();
}

std::string refusal_of(const Model& model, const std::string& toml,
                       const std::vector<std::string>& overrides) {
  const int ranks = Communicator::world().size();
  return input_error_of([&] { const Outcome outcome(model, toml, Backend::cpu, overrides, ranks); });
}

Mesh guide(double width, double height, const std::vector<double>& lengths, std::array<int, 3> cells) {
  std::vector<double> ends(lengths.size());
  std::partial_sum(lengths.begin(), lengths.end(), ends.begin());
  const auto region = [&](const Point& at) {
    return 1 + static_cast<int>(std::lower_bound(ends.begin(), ends.end(), at.z) - ends.begin());
  };
  return TestBox{.cells = cells, .bounds = {{0, 0, 0}, {width, height, ends.back()}}, .region = region}();
}

std::pair<Complex, Complex> slab_in_a_line(double impedance, double radians) {
  const Complex sum(2 * std::cos(radians), (impedance + 1 / impedance) * std::sin(radians));
  return {Complex(0, (impedance - 1 / impedance) * std::sin(radians)) / sum, 2.0 / sum};
}

double decibels(double amplitude) { return 20 * std::log10(amplitude); }

}  // namespace curlew::test
