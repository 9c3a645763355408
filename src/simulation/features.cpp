// The registry: one line for each feature.
#include "simulation/features.hpp"

#include "config/range.hpp"
#include "fit/fit_case.hpp"
#include "mesh/shapes/model_case.hpp"
#include "parallel/gather.hpp"
#include "particles/clusters/cluster_case.hpp"
#include "particles/fields/applied_field_case.hpp"
#include "particles/processes/wall_emission.hpp"
#include "particles/tracking/swim_case.hpp"
#include "simulation/particle_features.hpp"
#include "simulation/run_settings.hpp"
#include "tally/scoring/tally_case.hpp"

// Declares the function by which a feature describes itself, and calls it. A static registrar in the
// feature's own file would not do, since a static library drops a file that nothing names.
#define CURLEW_FEATURE(Type, describe) \
  [] {                                 \
    extern Type describe();            \
    return describe();                 \
  }()

// clang-format off
namespace curlew::em {

std::vector<PoleType> pole_types() {
  return {
      CURLEW_FEATURE(PoleType, drude_pole),
      CURLEW_FEATURE(PoleType, lorentz_pole),
      CURLEW_FEATURE(PoleType, debye_pole),
  };
}

std::vector<BoundaryType> boundary_types() {
  return {
      CURLEW_FEATURE(BoundaryType, pec_wall),
      CURLEW_FEATURE(BoundaryType, pmc_wall),
      CURLEW_FEATURE(BoundaryType, absorbing_wall),
      CURLEW_FEATURE(BoundaryType, impedance_wall),
      CURLEW_FEATURE(BoundaryType, resistive_sheet),
      CURLEW_FEATURE(BoundaryType, lumped_part),
      CURLEW_FEATURE(BoundaryType, periodic_pair),
      CURLEW_FEATURE(BoundaryType, beam_pipe),
  };
}

std::vector<PortType> port_types() {
  return {
      CURLEW_FEATURE(PortType, waveguide_port),
      CURLEW_FEATURE(PortType, lumped_port),
      CURLEW_FEATURE(PortType, floquet_port),
  };
}

std::vector<SourceType> source_types() {
  return {
      CURLEW_FEATURE(SourceType, dipole_source),
      CURLEW_FEATURE(SourceType, volume_current_source),
      CURLEW_FEATURE(SourceType, plane_wave_source),
      CURLEW_FEATURE(SourceType, port_source),
  };
}

}  // namespace curlew::em

namespace curlew::monitors {

std::vector<MonitorType> monitor_types() {
  return {
      CURLEW_FEATURE(MonitorType, probe_monitor),
      CURLEW_FEATURE(MonitorType, energy_monitor),
      CURLEW_FEATURE(MonitorType, port_monitor),
      CURLEW_FEATURE(MonitorType, fields_monitor),
      CURLEW_FEATURE(MonitorType, resonances_monitor),
      CURLEW_FEATURE(MonitorType, spectrum_monitor),
      CURLEW_FEATURE(MonitorType, census_monitor),
      CURLEW_FEATURE(MonitorType, power_monitor),
      CURLEW_FEATURE(MonitorType, cross_sections_monitor),
      CURLEW_FEATURE(MonitorType, far_field_monitor),
      CURLEW_FEATURE(MonitorType, s_parameters_monitor),
      CURLEW_FEATURE(MonitorType, monostatic_rcs_monitor),
      CURLEW_FEATURE(MonitorType, wake_monitor),
  };
}

}  // namespace curlew::monitors

namespace curlew::particles {

std::vector<ParticleSourceType> particle_source_types() {
  return {
      CURLEW_FEATURE(ParticleSourceType, gaussian_beam),
      CURLEW_FEATURE(ParticleSourceType, particle_file),
      CURLEW_FEATURE(ParticleSourceType, filled_regions),
      CURLEW_FEATURE(ParticleSourceType, limited_emission),
      CURLEW_FEATURE(ParticleSourceType, emitting_surfaces),
  };
}

}  // namespace curlew::particles
// clang-format on

namespace curlew::simulation {

const Features& features() {
  static const Features all{em::pole_types(),          em::boundary_types(),
                            em::port_types(),          em::source_types(),
                            monitors::monitor_types(), particles::particle_source_types()};
  return all;
}

const config::Schema& case_schema() {
  static const config::Schema schema = [] {
    config::Schema all{run_sections()};
    all.add(mesh::model::model_sections());
    all.add(em::material_sections(features().poles));
    all.add(em::boundary_sections(features().boundaries, particles::wall_emission_keys()));
    all.add({particles::secondary_emission_section(), particles::field_emission_section()});
    all.add({dg::initial_section()});
    all.add(em::source_sections(features().sources));
    all.add(em::port_sections(features().ports));
    all.add(monitors::monitor_sections(
        parallel::concatenated<monitors::MonitorType>({features().monitors, particle_monitor_types()})));
    all.add({config::range_section()});
    all.add(particles::applied_field_sections());
    all.add({particles::particle_section(features().particle_sources)});
    all.add(particles::swim_sections());
    all.add({fit::fit_section()});
    all.add(particles::cluster_sections());
    all.add(tally::tally_sections());
    return all;
  }();
  return schema;
}

}  // namespace curlew::simulation
