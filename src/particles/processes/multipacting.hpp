// The multipacting study: test electrons at many levels of one RF field, each level as a kind of its own.
#pragma once

#include "config/requirements.hpp"
#include "particles/fields/applied_fields.hpp"
#include "particles/processes/wall_emission.hpp"
#include "results/dataset.hpp"

namespace curlew::particles {

std::vector<config::Key> multipacting_keys();
MultipactingSettings read_multipacting(const config::Table& table);
config::Requirements requirements_of(const MultipactingSettings& study);
results::Dataset dataset_of(const MultipactingSettings& study);

/// In seconds. Throws an InputError if neither the study nor the applied fields tell it.
double period_of(const MultipactingSettings& study, const AppliedFields& applied);

/// Electrons that leave the walls over the first period.
ParticleSettings seeds_of(const MultipactingSettings& study, const std::vector<SecondaryWall>& walls);
/// Records the growth. It must follow the secondary emission.
std::unique_ptr<Process> make_multipacting_record(const ProcessSetup& setup);

}  // namespace curlew::particles
