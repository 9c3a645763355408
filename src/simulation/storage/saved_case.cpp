#include "simulation/storage/saved_case.hpp"

#include <fmt/format.h>

#include <fstream>

#include "config/requirements.hpp"
#include "core/checksum.hpp"
#include "io/files/files.hpp"
#include "report/report.hpp"
#include "results/summary_file.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::simulation {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view mark = "# The case as curlew ran it.";

std::string first_line_of(const fs::path& path) {
  std::string line;
  if (fs::is_regular_file(path)) std::getline(std::ifstream(path), line);
  return line;
}

std::string first_line_for(std::string_view body) {
  Checksum sum;
  sum.add(body);
  return fmt::format("{} Its checksum is {:08x}.", mark, sum.value());
}

}  // namespace

std::string saved_case_name(int number) {
  return number == 1 ? "case.toml" : fmt::format("case.{}.toml", number);
}

void save_case(const fs::path& path, const CaseSettings& settings) {
  io::write_file(path, fmt::format("{}\n{}", first_line_for(settings.as_run), settings.as_run));
}

bool is_a_saved_case(const fs::path& path) { return first_line_of(path).starts_with(mark); }

bool is_a_users_case(const fs::path& path) {
  if (!is_a_saved_case(path)) return fs::exists(path);
  const std::string text = io::read_file(path, Origin{path.string()}), first_line = first_line_of(path);
  const std::string_view body = std::string_view(text).substr(std::min(first_line.size() + 1, text.size()));
  return first_line != mark && first_line != first_line_for(body);
}

Manifest manifest_for(const CaseSettings& settings, const std::string& saved_case) {
  Manifest manifest;
  std::error_code unknown;
  manifest.case_file = fs::weakly_canonical(fs::absolute(settings.file, unknown), unknown);
  for (const config::Requirements& feature : requirements_of(settings)) {
    for (const config::ResultFile& result : feature.results) manifest.results.push_back(result.name);
  }
  manifest.results.insert(manifest.results.end(),
                          {saved_case, std::string(report::report_name), std::string(results::summary_name)});
  return manifest;
}

std::optional<Manifest> manifest_in(const fs::path& folder) {
  if (std::optional<Manifest> manifest = Manifest::read(folder)) return manifest;
  for (int number = 1; fs::exists(folder / saved_case_name(number)); ++number) {
    const fs::path path = folder / saved_case_name(number);
    if (!is_a_saved_case(path) || is_a_users_case(path)) continue;
    try {
      Manifest manifest =
          manifest_for(parse_case(io::read_file(path, Origin{path.string()}), path, {}), path.filename());
      manifest.case_file.clear();
      return manifest;
    } catch (const InputError&) {
      return std::nullopt;  // the saved case's inputs no longer exist
    }
  }
  return std::nullopt;
}

}  // namespace curlew::simulation
