#include "coupling/final_states.hpp"

#include <fmt/compile.h>

#include <queue>

#include <nlohmann/json.hpp>

#include "parallel/archive.hpp"
#include "parallel/ordered_file.hpp"
#include "parallel/threaded_rows.hpp"
#include "particles/particle_results.hpp"

#include "core/text.hpp"

namespace curlew {
namespace {

constexpr std::size_t at_once = 1 << 16;

/// The root's view of all ranks' sorted records, as one sorted list. The others send theirs in pieces, and
/// then an empty one.
class Merger {
 public:
  Merger(std::span<const ParticleRecord> own, const Communicator& ranks)
      : ranks_(ranks), pieces_(ranks.size()), rests_(ranks.size()) {
    rests_[0] = own;
    for (int rank = 0; rank < ranks.size(); ++rank) offer(rank);
  }

  /// Empty at the end.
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
      rests_[rank] = pieces_[rank] = from_message<std::vector<ParticleRecord>>(ranks_.receive(rank));
    }
    if (!rests_[rank].empty()) fronts_.emplace(rests_[rank].front().id, rank);
  }

  using Front = std::pair<std::int64_t, int>;

  const Communicator& ranks_;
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

void write_merged(Merger& merger, const Kinds& kinds, const std::filesystem::path& folder,
                  const Communicator& alone, SetReport& report) {
  OrderedFile states(folder / (report.name + ".csv"), std::string(final_state_heading), alone);
  OrderedFile hits(folder / (report.name + "_hits.csv"),
                   "id,species,weight,x_m,y_m,z_m,time_s,kinetic_energy_eV,surface\n", alone);
  for (std::vector<ParticleRecord> records; !(records = merger.next()).empty();) {
    for (const ParticleRecord& record : records) count(record, kinds[record.kind].species, report);
    states.append(format_rows(std::ssize(records), [&](std::int64_t i, fmt::appender out) {
      write_final_state({records[i].id, &kinds[records[i].kind].species, records[i].weight}, records[i].state,
                        records[i].status, out);
    }));
    hits.append(format_rows(std::ssize(records), [&](std::int64_t i, fmt::appender out) {
      const ParticleRecord& own = records[i];
      const Species& species = kinds[own.kind].species;
      const Point& x = own.state.position;
      if (own.status != SwimStatus::absorbed) return;
      fmt::format_to(out, FMT_COMPILE("{},{},{},{},{},{},{},{},{}\n"), own.id, species.name, own.weight, x.x,
                     x.y, x.z, own.state.time / si::c0, kinetic_energy(own.state.momentum, species.mass),
                     own.surface);
    }));
  }
  states.commit();
  hits.commit();
}

}  // namespace

SetReport write_final_states(const std::string& name, std::span<ParticleRecord> own, const Kinds& kinds,
                             const Groups& surfaces, const std::filesystem::path& folder,
                             const Communicator& ranks) {
  std::sort(own.begin(), own.end(),
            [](const ParticleRecord& a, const ParticleRecord& b) { return a.id < b.id; });
  const Communicator alone = ranks.split(ranks.rank());
  SetReport report{name, {}, {}};
  std::exception_ptr fault;
  if (ranks.is_root()) {
    Merger merger(own, ranks);
    try {
      write_merged(merger, kinds, folder, alone, report);
    } catch (...) {
      fault = std::current_exception();
      while (!merger.next().empty()) {  // the others are still sending
      }
    }
  } else {
    for (bool is_last = false; !is_last;) {
      const std::span<ParticleRecord> piece = own.first(std::min(at_once, own.size()));
      ranks.send(to_message(std::vector(piece.begin(), piece.end())), 0);
      own = own.subspan(piece.size());
      is_last = piece.empty();
    }
  }
  ranks.together([&] {
    if (fault) std::rethrow_exception(fault);
  });
  for (const Group& surface : surfaces.all()) {
    if (report.surfaces.contains(surface.number)) report.surfaces[surface.number].name = surface.name;
  }
  return report;
}

void SetReport::add_to(Json& summary) const {
  Json& entry = summary["results"][name] = {
      {"particles", 0}, {"statuses", Json::object()}, {"surfaces", Json::array()}};
  for (const auto& [status, count] : statuses) {
    entry["statuses"][name_of(status, swim_status_names)] = count;
    entry["particles"] = entry["particles"].get<std::int64_t>() + count;
  }
  for (const auto& [number, yield] : surfaces) {
    entry["surfaces"].push_back({{"number", number},
                                 {"name", yield.name},
                                 {"particles", yield.particles},
                                 {"charge_C", yield.coulombs},
                                 {"energy_J", yield.joules}});
    if (const auto rate = repeats_per_second) {
      entry["surfaces"].back().update(
          {{"current_A", *rate * yield.coulombs}, {"power_W", *rate * yield.joules}});
    }
  }
}

}  // namespace curlew
