// What all [[monitor]] tables of a case share.
#pragma once

#include "config/feature_type.hpp"
#include "em/sources/em_settings.hpp"
#include "monitors/monitor.hpp"
#include "parallel/archive.hpp"
#include "parallel/rank_groups.hpp"

namespace curlew::monitors {

/// What a monitor's reader may ask of the rest of the case.
struct MonitorContext {
  MonitorSettings settings;
  const em::EmSettings& em;
  bool has_particles, has_clusters;
  bool is_excited = true;  ///< whether anything drives the fields, or may set them
};

/// Builds the monitor of one turn. All ranks must call it.
using MonitorMaker = std::function<std::unique_ptr<Monitor>(const Subject&)>;

/// Makes the monitors of a result that spans turns, which share a pool.
struct PooledMaker {
  MonitorMaker make;
  /// Gives all groups of ranks one group's pool, once that has added its turns.
  std::function<void(const parallel::RankGroups&, int from_group)> hand_on;
};

/// A monitor as read from a case: its requirements, and how to build it.
struct MonitorRecipe {
  std::function<config::Requirements(const config::RunSize&)> requirements;
  MonitorMaker make;
  MonitorSettings settings;  ///< which `read_monitor` fills in
  /// Takes the place of `make` for one result that spans all turns. A run calls it once, and the monitors
  /// from that maker pool what they find. The last of them has the result.
  std::function<PooledMaker()> across_turns;
};

struct MonitorType {
  std::string name;
  std::string help;
  std::vector<config::Key> keys;
  std::function<MonitorRecipe(const config::Table&, const MonitorContext&)> read;
  /// Set for a monitor that drives the fields itself. It is called before any monitor is read.
  std::function<void(const config::Table&, em::EmSettings&)> add_sources;
  /// Whether its results hold in a periodic cell that is lit at an angle, in one with a `phase`, and around a
  /// rigid bunch.
  struct Holds {
    bool at_an_angle = false, with_a_phase = false, with_a_bunch = false;
  } holds;
};

std::vector<config::Section> monitor_sections(const std::vector<MonitorType>& types);
/// Unless its result spans the turns, the recipe makes a monitor of another name for each turn.
MonitorRecipe read_monitor(const config::Table& table, const std::vector<MonitorType>& types,
                           MonitorContext context);

/// The key `every`. `left_out` tells the manual when the monitor writes if the key is absent.
config::Key every_key(const std::string& left_out = "every step");
/// The key `beta`, and its value.
config::Key beta_key();
double read_beta(const config::Table& table);
/// The band that covers all pulses' bands. `asker` is the value that is blamed if there is none.
Band band_of_pulses(const em::EmSettings& em, const config::Value& asker, const std::string& remedy);

/// A recipe's `make`, for a monitor whose constructor takes `arguments` and then the Subject, and does not
/// communicate.
template <class Kind>
auto maker_of(const auto&... arguments) {
  return [=](const Subject& subject) -> std::unique_ptr<Monitor> {
    return subject.space().ranks.make_together([&] { return std::make_unique<Kind>(arguments..., subject); });
  };
}

/// A recipe's `across_turns`. The constructor takes `arguments`, the `Kind::Pool` that the monitors share,
/// and then the Subject.
template <class Kind>
auto pooled_maker_of(const auto&... arguments) {
  return [=]() -> PooledMaker {
    const auto pool = std::make_shared<typename Kind::Pool>();
    const auto make = [=](const Subject& subject) {
      return std::make_unique<Kind>(arguments..., pool, subject);
    };
    const auto hand_on = [pool](const parallel::RankGroups& groups, int from_group) {
      parallel::MessageWriter writer;
      if (groups.index() == from_group) writer(*pool);
      groups.broadcast(writer.message, from_group);
      if (groups.index() != from_group) parallel::MessageReader{writer.message}(*pool);
    };
    return {make, hand_on};
  };
}

/// Throws an InputError unless nothing else drives the fields, as a monitor with `add_sources` needs.
/// `action` says what it does.
void require_sole_drive(const config::Table& table, const em::EmSettings& em, const std::string& action);

}  // namespace curlew::monitors
