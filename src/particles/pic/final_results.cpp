#include "particles/pic/final_results.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <queue>
#include <utility>

#include "core/text.hpp"
#include "parallel/archive.hpp"
#include "particles/beams/beam_files.hpp"
#include "particles/tracking/particle_results.hpp"
#include "particles/tracking/swimmer.hpp"

namespace curlew::particles {
namespace {

constexpr std::size_t at_once = 1 << 16;

/// A k-way merge, on the root, of all ranks' sorted records. The other ranks send theirs in chunks, and end
/// with an empty chunk.
class Merger {
 public:
  Merger(std::span<const ParticleRecord> own, const parallel::Communicator& ranks)
      : ranks_(ranks), pieces_(ranks.size()), rests_(ranks.size()) {
    rests_[0] = own;
    for (int rank = 0; rank < ranks.size(); ++rank) offer(rank);
  }

  /// Returns the next records, or none at the end.
  std::vector<ParticleRecord> next() {
    std::vector<ParticleRecord> records;
    while (records.size() < 4 * at_once && !fronts_.empty()) {
      const int rank = fronts_.top().second;
      fronts_.pop();
      records.push_back(rests_[rank].front());
      rests_[rank] = rests_[rank].subspan(1);
      offer(rank);
    }
    return records;
  }

 private:
  void offer(int rank) {
    if (rests_[rank].empty() && rank > 0) {
      rests_[rank] = pieces_[rank] =
          parallel::from_message<std::vector<ParticleRecord>>(ranks_.receive(rank));
    }
    if (!rests_[rank].empty()) fronts_.emplace(rests_[rank].front().id, rank);
  }

  using Front = std::pair<std::int64_t, int>;

  const parallel::Communicator& ranks_;
  std::vector<std::vector<ParticleRecord>> pieces_;
  std::vector<std::span<const ParticleRecord>> rests_;
  std::priority_queue<Front, std::vector<Front>, std::greater<>> fronts_;
};

void count(const ParticleRecord& record, const Species& species, SetReport& report) {
  ++report.statuses[record.status];
  if (record.status != SwimStatus::absorbed) return;
  SurfaceYield& yield = report.surfaces[record.surface];
  ++yield.particles;
  yield.coulombs += si::elementary_charge * record.weight * species.charge;
  yield.joules += si::elementary_charge * record.weight * kinetic_energy(record.state.momentum, species.mass);
}

void write_merged(Merger& merger, const Kinds& kinds, io::TableFormat format, double rows,
                  const std::filesystem::path& folder, const parallel::Communicator& alone,
                  SetReport& report) {
  parallel::TableWriter states(folder / report.name, format, final_state_columns(), rows, alone);
  parallel::TableWriter hits(
      folder / (report.name + "_hits"), format,
      parallel::table_columns(
          {parallel::integer_column("id"), parallel::word_column("species", species_names())},
          "weight,x_m,y_m,z_m,time_s,kinetic_energy_eV", {parallel::integer_column("surface")}),
      rows, alone);
  for (std::vector<ParticleRecord> records; !(records = merger.next()).empty();) {
    for (const ParticleRecord& record : records) count(record, kinds[record.kind].species, report);
    states.append(std::ssize(records), [&](std::int64_t i, parallel::TableRows& row) {
      write_final_state({records[i].id, &kinds[records[i].kind].species, records[i].weight}, records[i].state,
                        records[i].status, row);
    });
    hits.append(std::ssize(records), [&](std::int64_t i, parallel::TableRows& row) {
      const ParticleRecord& own = records[i];
      const Species& species = kinds[own.kind].species;
      const Point& x = own.state.position;
      if (own.status != SwimStatus::absorbed) return;
      row(own.id, species.name, own.weight, x.x, x.y, x.z, own.state.time / si::c0,
          kinetic_energy(own.state.momentum, species.mass), own.surface);
    });
  }
  states.commit();
  hits.commit();
}

/// Writes the tables NAME and NAME_hits by ascending id, from each rank's records of one set.
SetReport write_final_states(const ParticleSettings& set, std::span<ParticleRecord> own, const Kinds& kinds,
                             const mesh::Groups& surfaces, const std::filesystem::path& folder,
                             const parallel::Communicator& ranks) {
  std::ranges::sort(own, {}, &ParticleRecord::id);
  const parallel::Communicator alone = ranks.split(ranks.rank());
  SetReport report{set.name, {}, {}};
  std::exception_ptr fault;
  if (ranks.is_root()) {
    Merger merger(own, ranks);
    try {
      write_merged(merger, kinds, set.table_format, static_cast<double>(own.size()) * ranks.size(), folder,
                   alone, report);
    } catch (...) {
      fault = std::current_exception();
      while (!merger.next().empty()) {  // The other ranks are still sending.
      }
    }
  } else {
    for (bool is_last = false; !is_last;) {
      const std::span<ParticleRecord> piece = own.first(std::min(at_once, own.size()));
      ranks.send(parallel::to_message(std::vector(piece.begin(), piece.end())), 0);
      own = own.subspan(piece.size());
      is_last = piece.empty();
    }
  }
  ranks.together([&] {
    if (fault) std::rethrow_exception(fault);
  });
  for (const mesh::Group& surface : surfaces.all()) {
    if (report.surfaces.contains(surface.number)) report.surfaces[surface.number].name = surface.name;
  }
  return report;
}

void log_statuses(const SetReport& report, bool has_beam_current, Log& log) {
  std::vector<std::string> parts;
  for (const auto& [status, count] : report.statuses) {
    parts.push_back(fmt::format("{} {}", count, name_of(status, swim_status_names)));
    if (const std::string_view trouble = trouble_with(status); !trouble.empty()) {
      log.warn(fmt::format("{} of \"{}\" {}", count, report.name, trouble));
    }
  }
  if (has_beam_current && report.statuses.contains(SwimStatus::time_limit)) {
    log.warn(fmt::format(
        "{} of \"{}\" have not landed, and are missing from the walls' power and current. Raise end_time.",
        report.statuses.at(SwimStatus::time_limit), report.name));
  }
  log.info(fmt::format("{}: {}", report.name, parts.empty() ? "no particles" : listed(parts, "and")));
}

}  // namespace

void FinalResults::add_ended(const MeshParticle& particle) {
  if (!setup_.sets[injector_.kinds()[particle.kind].set].has_results &&
      trouble_with(particle.status).empty()) {
    ++unrecorded_;
    return;
  }
  ended_.push_back(record_of(particle, particle.status, setup_.space.part));
  if (particle.status == SwimStatus::absorbed) wall_loads_.add(particle, injector_.kinds()[particle.kind]);
}

void FinalResults::serialize(const checkpoint::State& state) {
  state.anywhere("ended", ended_);
  wall_loads_.serialize(state);
  if (!std::ranges::all_of(setup_.sets, &ParticleSettings::has_results)) state.sum("unrecorded", unrecorded_);
}

std::optional<double> FinalResults::repeats_per_second(const ParticleSettings& set,
                                                       std::span<const ParticleRecord> own,
                                                       double secondary_coulombs, double end_time) const {
  if (!set.beam_current) return set.current || set.source.emit ? std::optional(1 / end_time) : std::nullopt;
  double charge = 0;
  for (const ParticleRecord& record : own) {
    charge += record.weight * std::abs(injector_.kinds()[record.kind].species.charge);
  }
  charge = si::elementary_charge * setup_.space.ranks.sum(charge) - std::abs(secondary_coulombs);
  if (charge > 0) return *set.beam_current / charge;
  setup_.log.warn(fmt::format("\"{}\" has no charge, so its beam_current has no effect.", set.name));
  return std::nullopt;
}

void FinalResults::point_out_troubles(const ParticleSettings& set,
                                      std::span<const ParticleRecord> own) const {
  for (const SwimStatus status : {SwimStatus::step_limit, SwimStatus::bad_field}) {
    const double count =
        setup_.space.ranks.sum(static_cast<double>(std::ranges::count(own, status, &ParticleRecord::status)));
    if (count > 0) {
      setup_.log.warn(fmt::format("{:.0f} electrons of \"{}\" {}", count, set.name, trouble_with(status)));
    }
  }
}

void FinalResults::write(std::vector<MeshParticle> flying, double end_time,
                         std::span<const double> emitted_coulombs, const std::filesystem::path& folder) {
  const dg::Discretisation& space = setup_.space;
  const Kinds& kinds = injector_.kinds();
  std::vector<ParticleRecord> records = std::move(ended_);
  const auto add_unfinished = [&](const std::vector<MeshParticle>& particles) {
    for (const MeshParticle& each : particles) {
      if (kinds[each.kind].is_shown()) records.push_back(record_of(each, SwimStatus::time_limit, space.part));
    }
  };
  space.ranks.together([&] {
    records.insert(records.end(), injector_.outside().begin(), injector_.outside().end());
    add_unfinished(std::exchange(flying, {}));
    add_unfinished(injector_.waiting());
  });
  auto first = records.begin();
  for (int number = 0; number < std::ssize(setup_.sets); ++number) {
    const ParticleSettings& set = setup_.sets[number];
    if (!set.has_results) {
      point_out_troubles(set, records);
      continue;
    }
    const auto end = std::partition(
        first, records.end(), [&](const ParticleRecord& record) { return kinds[record.kind].set == number; });
    SetReport& report = reports_.emplace_back(
        write_final_states(set, {first, end}, kinds, space.part.outline.surfaces, folder, space.ranks));
    if (!emitted_coulombs.empty()) report.emitted_coulombs = emitted_coulombs[number];
    report.repeats_per_second = repeats_per_second(
        set, {first, end}, set.source.emit ? 0 : report.emitted_coulombs.value_or(0), end_time);
    space.ranks.on_root([&] { save_in_other_formats(set, folder); });
    wall_loads_.write(number, report.repeats_per_second, folder / (set.name + "_walls.vtp"));
    if (set.source.emit && report.emitted_coulombs == 0) {
      setup_.log.warn(fmt::format(
          R"("{}" has no particles: no field pulled them from their wall strongly enough. Check the signs and the units of the potentials and fields.)",
          set.name));
    }
    log_statuses(report, set.beam_current.has_value(), setup_.log);
    first = end;
  }
}

void FinalResults::add_to(results::Json& summary) const {
  for (const auto& [name, statuses, surfaces, emitted, rate] : reports_) {
    results::Json& entry = summary["results"][name] = {
        {"particles", 0}, {"statuses", results::Json::object()}, {"surfaces", results::Json::array()}};
    if (emitted) entry["emitted_charge_C"] = *emitted;
    for (const auto& [status, count] : statuses) {
      entry["statuses"][name_of(status, swim_status_names)] = count;
      entry["particles"] = entry["particles"].get<std::int64_t>() + count;
    }
    for (const auto& [number, yield] : surfaces) {
      results::Json& surface = entry["surfaces"].emplace_back(results::Json{{"number", number},
                                                                            {"name", yield.name},
                                                                            {"particles", yield.particles},
                                                                            {"charge_C", yield.coulombs},
                                                                            {"energy_J", yield.joules}});
      if (rate) surface.update({{"current_A", *rate * yield.coulombs}, {"power_W", *rate * yield.joules}});
    }
  }
}

}  // namespace curlew::particles
