#include "tally/scoring/tally_files.hpp"

#include <fmt/compile.h>

#include <fstream>

#include "io/files/files.hpp"
#include "parallel/threaded_rows.hpp"

namespace curlew::tally {
namespace {

namespace fs = std::filesystem;

/// `write(index, out)` writes one row.
void write_table(const fs::path& path, const std::string& heading, std::int64_t rows, const auto& write) {
  const fs::path draft = io::draft_of(path);
  std::ofstream file(draft, std::ios::binary);
  file << heading << '\n';
  constexpr std::int64_t at_once = 1 << 18;
  for (std::int64_t first = 0; first < rows && file; first += at_once) {
    file << parallel::format_rows(std::min(at_once, rows - first),
                                  [&](std::int64_t i, fmt::appender out) { write(first + i, out); });
  }
  file.close();
  if (!file) io::throw_write_error(path, errno);
  fs::rename(draft, path);
}

void write_flux(const Cells::Row& cell, const Estimate& flux, std::int32_t index, fmt::appender out) {
  fmt::format_to(out, FMT_COMPILE("{},{},{},{},{},{}"), cell.centre.x, cell.centre.y, cell.centre.z,
                 cell.volume, flux.values[index], flux.relative_errors[index]);
  if (cell.tag) fmt::format_to(out, FMT_COMPILE(",{}"), cell.tag->value());
}

}  // namespace

void write_tally(const TallySettings& settings, const Cells& cells, const TallyResult& result,
                 const fs::path& folder) {
  const std::string heading =
      fmt::format("x_m,y_m,z_m,volume_m3,flux_per_m2,relative_error{}", cells.row(0).tag ? ",element" : "");
  std::vector<io::CellArray> arrays{{"flux_per_m2", result.flux.values},
                                    {"relative_error", result.flux.relative_errors}};

  std::string more;
  if (result.response && settings.response) {
    arrays.push_back({settings.response->column, result.response->values});
    arrays.push_back({"response_relative_error", result.response->relative_errors});
    more = fmt::format(",{},{}", arrays[2].name, arrays[3].name);
  }
  write_table(folder / (settings.name + ".csv"), heading + more, cells.count(),
              [&](std::int64_t row, fmt::appender out) {
                const auto index = static_cast<std::int32_t>(row);
                write_flux(cells.row(index), result.flux, index, out);
                if (const auto& response = result.response) {
                  fmt::format_to(out, FMT_COMPILE(",{},{}"), response->values[index],
                                 response->relative_errors[index]);
                }
                *out++ = '\n';
              });

  const std::vector<double>& edges = settings.energy_edges;
  const auto bins = std::ssize(result.spectrum);
  for (std::int64_t bin = 0; bin < bins; ++bin) {
    const std::string range = fmt::format("{:g} to {:g} eV", edges[bin], edges[bin + 1]);
    arrays.push_back({fmt::format("flux_per_m2 {} ({})", bin + 1, range), result.spectrum[bin].values});
    arrays.push_back(
        {fmt::format("relative_error {} ({})", bin + 1, range), result.spectrum[bin].relative_errors});
  }
  if (bins > 0) {
    write_table(folder / settings.spectrum_file(), heading + ",energy_min_eV,energy_max_eV",
                cells.count() * bins, [&](std::int64_t row, fmt::appender out) {
                  const auto index = static_cast<std::int32_t>(row / bins);
                  write_flux(cells.row(index), result.spectrum[row % bins], index, out);
                  fmt::format_to(out, FMT_COMPILE(",{},{}\n"), edges[row % bins], edges[row % bins + 1]);
                });
  }
  cells.write(folder / settings.name, arrays);
}

}  // namespace curlew::tally
