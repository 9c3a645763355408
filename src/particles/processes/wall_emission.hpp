// What the [[boundary]] tables of a case say about emission.
#pragma once

#include "config/table.hpp"
#include "particles/processes/secondary_yield.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

/// The keys that all walls take, and the sections of their tables.
std::vector<config::Key> wall_emission_keys();
config::Section field_emission_section();
config::Section secondary_emission_section();

/// The set of the electrons that all those walls emit, if any has the key.
std::optional<ParticleSettings> read_field_emission(const std::vector<config::Table>& walls,
                                                    bool drives_the_field);

struct SecondaryWall {
  std::vector<GroupName> surfaces;
  SecondaryYield yield;
  std::optional<std::filesystem::path> table;
  std::optional<std::int64_t> population;
  Origin origin;
};

std::vector<SecondaryWall> read_secondary_walls(const std::vector<config::Table>& walls);
ProcessMaker secondary_emission(const std::vector<SecondaryWall>& walls);

}  // namespace curlew::particles
