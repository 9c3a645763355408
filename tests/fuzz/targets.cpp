#include "fuzz/targets.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "config/document.hpp"
#include "io/files/descriptor.hpp"
#include "io/files/plain_text.hpp"
#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/survey.hpp"
#include "particles/maps/field_map.hpp"
#include "particles/maps/map_survey.hpp"
#include "simulation/case.hpp"
#include "simulation/features.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::test {
namespace {

std::filesystem::path file_with(const std::string& bytes) {
  static const std::filesystem::path path = fmt::format("/proc/self/fd/{}", memfd_create("input", 0));
  Descriptor(path, O_WRONLY | O_TRUNC).write(0, bytes);
  return path;
}

void read_map(const std::string& bytes, Log& log) {
  const std::optional<MapTable> table = parse_map(plain_text(bytes, "map", TextKind::table), "map");
  if (!table) return;
  survey(*table, {}, log);
  MapSettings settings{.file = file_with(bytes)};
  if (table->columns.front().unit.empty()) {
    settings.coordinate_unit.emplace("cm");
    settings.field_unit.emplace("T");
  }
  settings.frequency = 1e9;
  load_field_maps(settings, log);
}

/// In two ranges, as ranks and threads do.
void read_tracks(const std::string& bytes) {
  const auto file = open_tracks({.path = file_with(bytes)});
  const std::int64_t begin = file->header().begin, end = file->header().end, middle = (begin + end) / 2;
  for (const auto& [from, to] : {std::pair{begin, middle}, {middle, end}}) {
    if (from >= to) continue;
    const auto cursor = file->cursor(from, to);
    TrackFacts facts;
    for (Segment segment{}; cursor->next(segment, facts) != TrackCursor::Found::nothing;) {
    }
  }
}

}  // namespace

void read_as(std::string_view target, const std::string& bytes) {
  Log log;
  try {
    if (target == "mesh") survey(parse_mesh(bytes, {"mesh"}, log));
    if (target == "map") read_map(bytes, log);
    if (target == "track") read_tracks(bytes);
    if (target == "case") {
      const std::string as_run = parse_case(bytes, "case.toml", {}).as_run;
      if (!changes_between(as_run, as_run, case_schema()).empty()) {
        throw std::logic_error("a case differs from itself");
      }
    }
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input) throw;
  }
}

}  // namespace curlew::test
