// What all [[monitor]] tables of a case share.
#pragma once

#include "config/feature_type.hpp"

#include "maxwell/em_settings.hpp"
#include "monitors/monitor.hpp"

namespace curlew {

/// What a monitor's reader may ask of the rest of the case.
struct MonitorContext {
  MonitorSettings settings;
  const EmSettings& em;
  bool has_particles, has_clusters;
};

/// A monitor as a case asks for it.
struct MonitorRecipe {
  std::function<Requirements(const RunSize&)> requirements;
  /// All ranks must call it.
  std::function<std::unique_ptr<Monitor>(const Subject&)> make;
  MonitorSettings settings;  ///< which `read_monitor` fills in
};

struct MonitorType {
  std::string name;
  std::string help;
  std::vector<Key> keys;
  std::function<MonitorRecipe(const Table&, const MonitorContext&)> read;
  /// For one that drives the fields itself. It comes before any monitor is read.
  std::function<void(const Table&, EmSettings&)> add_sources;
};

std::vector<Section> monitor_sections(const std::vector<MonitorType>& types);
MonitorRecipe read_monitor(const Table& table, const std::vector<MonitorType>& types, MonitorContext context);

/// `left_out` says when the monitor writes without it.
Key every_key(const std::string& left_out = "every step");
/// The band that holds those of all pulses. `asker` is what needs it.
Band band_of_pulses(const EmSettings& em, const Value& asker, const std::string& remedy);

/// A recipe's `make`, for a monitor whose constructor takes these, then the Subject, and does not
/// communicate.
template <class Kind>
auto maker_of(const auto&... arguments) {
  return [=](const Subject& subject) -> std::unique_ptr<Monitor> {
    return subject.space().ranks.make_together([&] { return std::make_unique<Kind>(arguments..., subject); });
  };
}

}  // namespace curlew
