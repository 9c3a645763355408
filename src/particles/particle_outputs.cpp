// What a set of particles writes, and how the report shows it.
#include <fcntl.h>
#include <fmt/format.h>

#include "core/text.hpp"
#include "io/columns/column_file.hpp"
#include "particles/particle_case.hpp"

namespace curlew::particles {
namespace {

double rows_in(const std::filesystem::path& table) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(table, unknown)) return 0;
  if (io::format_of_table(table) == io::TableFormat::hdf5) {
    const io::ColumnFile columns(table, {});
    columns.require("px", quantity::momentum);
    return static_cast<double>(columns.end());
  }
  const io::Descriptor file(table, O_RDONLY);
  if (!file.is_open()) return 0;
  std::string head(1 << 16, 0);
  head.resize(file.read(0, head.data(), head.size()));
  return static_cast<double>(std::count(head.begin(), head.end(), '\n')) * static_cast<double>(file.size()) /
         std::max(1.0, static_cast<double>(head.size()));
}

std::vector<results::Figure> figures_of_final_states(const results::Dataset& result) {
  const auto table = result.table();
  const results::ResultTable::Columns ends =
      table->read({"x_m", "y_m", "z_m", "px_eV", "py_eV", "pz_eV"}, results::ResultTable::most_plotted_bytes);
  std::vector<double> momenta(ends[0].size());
  for (std::size_t i = 0; i < momenta.size(); ++i) {
    momenta[i] = std::hypot(ends[3][i], ends[4][i], ends[5][i]);
  }
  const auto ends_in = [&](const char* across, int x, const char* up, int y) {
    return results::Chart{table->captioned(fmt::format("where they end, in {} and {}", across, up)),
                          {across, "m"},
                          {up, "m"},
                          {{"", ends[x], ends[y], results::Series::Style::dots}},
                          x == 0};
  };
  return {ends_in("x", 0, "y", 1), ends_in("z", 2, "x", 0),
          results::histogram_chart(table->captioned("final momenta"), {"momentum", "eV/c"}, "particles",
                                   momenta)};
}

}  // namespace

double expected_count(const ParticleSettings& set) {
  auto count = static_cast<double>(set.source.count.value_or(0));
  for (const std::filesystem::path& file : set.source.input_files) count += rows_in(file);
  return count;
}

config::Requirements requirements_of(const ParticleSettings& set, double count) {
  constexpr double binary_row = 82;
  const double table =
      set.table_format == io::TableFormat::csv ? config::table_bytes(count, 9) : binary_row * count;
  config::Requirements needs{.name = config::in_quotes(set.name),
                             .remedy = "fewer particles",
                             .results = {{io::table_file(set.name, set.table_format), table}},
                             .checkpoint_bytes = table,
                             .is_comparable = true,
                             .surfaces = set.source.surfaces};
  if (set.has_trajectories) needs.results.push_back({set.name + ".vtp"});
  for (const BeamFormat format : set.formats) {
    needs.results.push_back({set.name + name_of(format, beam_format_endings), table});
  }
  return needs;
}

results::Dataset dataset_of(const ParticleSettings& set) {
  return {.name = set.name,
          .variables = {{"position", "m", {"x_m", "y_m", "z_m"}, "position_m", false},
                        {"momentum", "eV/c", {"px_eV", "py_eV", "pz_eV"}, "momentum_eV", false}},
          .own_figures = figures_of_final_states,
          .index = {"id"}};
}

}  // namespace curlew::particles
