#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/check/check_report.hpp"
#include "core/text.hpp"
#include "fit/fit_input.hpp"
#include "io/files/plain_text.hpp"
#include "particles/clusters/cluster_model.hpp"
#include "particles/fields/device_fields.hpp"
#include "particles/maps/map_survey.hpp"
#include "particles/matter/matter.hpp"
#include "particles/matter/stopping_power.hpp"
#include "particles/tracking/particle_source.hpp"
#include "studies/tally_run.hpp"
#include "tally/particle_types.hpp"

namespace curlew::app {
namespace {

Report describe(const particles::MapSurvey& map) {
  const auto name = [&](int column) {
    return map.columns[column].name.empty() ? fmt::format("column {}", column + 1) : map.columns[column].name;
  };
  const auto label = [&](int column) {
    const std::string& unit = map.columns[column].unit;
    return printable(fmt::format("{} ({})", name(column), unit.empty() ? "no unit stated" : unit));
  };
  Report report{fmt::format("{}: {}, {}, {} missing\n", printable(map.file), map.format,
                            counted(map.rows, "row", "rows"), counted(map.missing_nodes, "node", "nodes")),
                {{"format", map.format},
                 {"rows", map.rows},
                 {"missing_nodes", map.missing_nodes},
                 {"mirrors", results::Json::array()},
                 {"samples", results::Json::array()}}};
  for (const particles::MapSurvey::Axis& axis : map.axes) {
    report.text += fmt::format("  {}: {} from {:.7g} to {:.7g}{}\n", label(axis.column),
                               counted(axis.nodes, "node", "nodes"), axis.first, axis.last,
                               axis.is_even ? "" : ", unevenly spaced");
    report.json["axes"].push_back({{"name", name(axis.column)},
                                   {"unit", map.columns[axis.column].unit},
                                   {"nodes", axis.nodes},
                                   {"min", axis.first},
                                   {"max", axis.last}});
  }
  std::vector<std::string> labels;
  for (const int column : map.components) {
    labels.push_back(label(column));
    report.json["components"].push_back({{"name", name(column)}, {"unit", map.columns[column].unit}});
  }
  report.text += fmt::format("field: {}\n", fmt::join(labels, ", "));
  for (const int axis : map.mirrored_axes) {
    report.text += fmt::format("mirrored across {}\n", "xyz"[axis]);
    report.json["mirrors"].push_back(std::string{"xyz"[axis]});
  }
  for (const particles::MapSurvey::Sample& sample : map.samples) {
    report.text +=
        fmt::format("at ({}): {:.7g}\n", fmt::join(sample.at, ", "), fmt::join(sample.values, ", "));
    report.json["samples"].push_back({{"at", sample.at}, {"values", sample.values}});
  }
  return report;
}

void describe(const particles::AppliedFields& fields, const std::vector<Point>& points, Report& report) {
  report.json["maps"] = results::Json::array();
  for (const particles::FieldMap& map : fields.maps) {
    double strongest = 0;
    for (const Vec3<double>& value : map.grid.values) strongest = std::max(strongest, norm(value));
    report.text += fmt::format(
        "map of {}: up to {}, {} from {} to {} m, moved by {} m\n", map.is_electric ? "E" : "B",
        format_quantity(strongest, map.is_electric ? "V/m" : "T"),
        map.is_cylindrical ? "turned about z" : "on a grid",
        format_point({map.grid.axes[0].front(), map.grid.axes[1].front(), map.grid.axes[2].front()}),
        format_point({map.grid.axes[0].back(), map.grid.axes[1].back(), map.grid.axes[2].back()}),
        format_point(map.offset));
    report.json["maps"].push_back({{map.is_electric ? "strongest_V_per_m" : "strongest_T", strongest}});
  }
  const auto list = [](const Point& v) { return results::Json{v.x, v.y, v.z}; };
  const std::vector<particles::EB<double>> values = sample(fields, points);
  report.json["samples"] = results::Json::array();
  for (std::size_t i = 0; i < points.size(); ++i) {
    report.text += fmt::format("at {} m: E = {} V/m, B = {} T\n", format_point(points[i]),
                               format_point(values[i].E), format_point(values[i].B));
    report.json["samples"].push_back(
        {{"position_m", list(points[i])}, {"E_V_per_m", list(values[i].E)}, {"B_T", list(values[i].B)}});
  }
}

void describe_materials(const particles::SwimSettings& swim, const parallel::Communicator& ranks, Log& log,
                        Report& report) {
  load_material_mesh(swim, ranks, log);
  for (int number = 0; const particles::MatterSettings& material : swim.materials) {
    constexpr double beta_gamma = 3.5;  // near the least ionisation
    const double mass = particles::find_species("mu")->mass;
    const double loss = particles::energy_loss_of<double>(material.energy_loss)(beta_gamma * mass, 1, mass);
    const std::optional<double>& length = material.radiation_length;
    report.text += fmt::format(
        "material {}: {}, and a minimum-ionising particle loses {}\n", number++,
        length ? "its radiation length is " + format_quantity(*length, "m") : "it does not scatter",
        format_quantity(loss, "eV/m"));
    report.json["materials"].push_back(
        {{"radiation_length_m", length ? results::Json(*length) : results::Json()},
         {"least_loss_eV_per_m", loss}});
  }
}

std::int64_t count_of(const particles::ParticleSettings& particles, const parallel::Communicator& ranks,
                      Log& log) {
  if (particles.source.count) return *particles.source.count;
  const std::unique_ptr<particles::ParticleSource> source = open_particles(particles, 0, 0, ranks, log);
  double count = 0;
  while (const particles::ParticleBatch* const batch = source->next()) {
    count += static_cast<double>(batch->labels.size());
  }
  return static_cast<std::int64_t>(ranks.sum(count));
}

Report describe(const tally::TrackFile& file, const std::string& name, const parallel::Communicator& ranks,
                Log& log) {
  const auto ignore = [](auto&&... /*histories*/) {};
  const tally::TrackFacts facts = stream_tracks(file, name, {ignore, ignore, ignore}, ranks, log).facts;
  const tally::TrackFile::Header& header = file.header();
  const std::vector<std::string> species = tally::names_of_types(header.for_types.empty() ? facts.types : 0);
  return {fmt::format(
              "{}: {}, {}, {}\n  length: {:.10g}{}, or {:.10g} with the weights{}\n  particles: {}\n",
              printable(name), header.format, counted(facts.histories, "history", "histories"),
              counted(facts.segments, "segment", "segments"), facts.length,
              header.states_length_unit ? " m" : "", facts.weighted_length,
              header.states_length_unit ? "" : ". The file states no unit, so it is in a case's length_unit.",
              species.empty() ? "not stated" : listed(species, "and")),
          {{"format", header.format},
           {"histories", facts.histories},
           {"segments", facts.segments},
           {"length_m", facts.length},
           {"weighted_length_m", facts.weighted_length},
           {"states_length_unit", header.states_length_unit},
           {"species", species},
           {"cut_histories", facts.cut_histories}}};
}

void describe(const tally::TallySettings& tally, const parallel::Communicator& ranks, Log& log,
              Report& report) {
  const std::unique_ptr<device::Device> host = device::open_cpu();
  const tally::Cells cells(tally.cells, *host, ranks, log);
  report.text += fmt::format(
      "{}: {}, whose sums take about {} on each rank\n", tally.name, counted(cells.count(), "cell", "cells"),
      format_quantity(100.0 * cells.count() *
                          static_cast<double>(std::max<std::size_t>(1, tally.energy_edges.size()) +
                                              (tally.response ? 1 : 0)),
                      "B"));
  results::Json& entry = report.json["tallies"][tally.name] = {{"cells", cells.count()}};
  if (!tally.tracks) return;
  const Report tracks = describe(*ranks.make_together([&] { return studies::open_tracks_for(tally); }),
                                 tally.tracks->path.string(), ranks, log);
  report.text += tracks.text;
  entry.update(tracks.json);
}

}  // namespace

std::optional<std::string> check_tracks(const CheckRequest& request, const parallel::Communicator& ranks,
                                        Log& log) {
  const std::unique_ptr<tally::TrackFile> tracks = ranks.make_together([&] {
    return std::filesystem::is_regular_file(request.file)
               ? tally::find_tracks({.path = request.file, .origin = {"the file to check"}})
               : nullptr;
  });
  if (!tracks) return std::nullopt;
  return describe(*tracks, request.file, ranks, log).finish(request.as_json, log);
}

std::optional<std::string> check_map(const CheckRequest& request, const parallel::Communicator& ranks,
                                     Log& log) {
  std::optional<std::string> report;
  ranks.on_root([&] {
    const std::string content =
        io::read_plain_text(request.file, Origin{"the file to check"}, io::TextKind::table);
    if (const std::optional<particles::MapTable> table = particles::parse_map(content, request.file)) {
      report = describe(survey(*table, request.points, log)).finish(request.as_json, log);
    }
  });
  return ranks.first_of(report);
}

Report check_particle_case(const simulation::CaseSettings& settings, const CheckRequest& request,
                           const parallel::Communicator& ranks, Log& log) {
  Report report;
  ranks.on_root([&] {
    std::vector<Point> positions;
    for (const std::vector<double>& point : request.points) {
      if (point.size() != 3) {
        throw InputError(Origin{"--at"}, "a point of a case is x,y,z, in its length_unit.");
      }
      positions.push_back(settings.length_unit * Point{point[0], point[1], point[2]});
    }
    describe(load_applied_fields(settings.applied_fields, log), positions, report);
  });
  for (const particles::ParticleSettings& particles : settings.particles) {
    const std::int64_t count = count_of(particles, ranks, log);
    report.text += fmt::format("{}: {}\n", particles.name, counted(count, "particle", "particles"));
    report.json["particles"][particles.name] = count;
  }
  if (settings.fit) {
    const fit::FitInput input = ranks.make_together([&] { return read_fit_input(*settings.fit, 1, ranks); });
    const auto total = [&](std::size_t own) {
      return static_cast<std::int64_t>(ranks.sum(static_cast<double>(own)));
    };
    const std::int64_t tracks = total(input.guesses.size());
    const std::int64_t hits = total(input.hits.size());
    const std::int64_t planes = (std::ssize(input.sensors) - input.wire_count) / 2;
    report.text += fmt::format("{}: {}, {}, {}{}\n", settings.fit->name, counted(tracks, "track", "tracks"),
                               counted(hits, "hit", "hits"), counted(input.wire_count, "wire", "wires"),
                               settings.fit->planes ? ", " + counted(planes, "plane", "planes") : "");
    report.json.update({{"tracks", tracks}, {"hits", hits}, {"wires", input.wire_count}, {"planes", planes}});
  }
  describe_materials(settings.swim, ranks, log, report);
  for (const particles::ClusterSettings& set : settings.clusters) {
    const auto model = ranks.make_together([&] { return particles::ClusterModel<double>(set); });
    const auto by_ccma = std::ranges::count_if(model.groups, &particles::ConstraintGroup::has_matrix);
    report.text += fmt::format(
        "{}: {} with {} degrees of freedom each; groups of constraints: {} by SETTLE, {} by SHAKE, {} by "
        "CCMA\n",
        set.name, counted(set.count, "cluster", "clusters"), model.degrees_of_freedom, model.triangles.size(),
        std::ssize(model.groups) - by_ccma, by_ccma);
    report.json["clusters"][set.name] = {{"count", set.count},
                                         {"degrees_of_freedom", model.degrees_of_freedom}};
  }
  for (const tally::TallySettings& tally : settings.tallies) describe(tally, ranks, log, report);
  return report;
}

}  // namespace curlew::app
