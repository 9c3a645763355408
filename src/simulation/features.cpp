// The registry: one line for each feature.
#include "simulation/features.hpp"

#include "fit/fit_case.hpp"
#include "particles/applied_field_case.hpp"
#include "particles/cluster_case.hpp"
#include "particles/swim_case.hpp"
#include "simulation/run_settings.hpp"
#include "tally/tally_case.hpp"

namespace curlew {

// Declares the function by which a feature describes itself, and calls it. A static registrar in the
// feature's own file would not do, since a static library drops a file that nothing names.
#define CURLEW_FEATURE(Type, describe) \
  [] {                                 \
    extern Type describe();            \
    return describe();                 \
  }()

const Features& features() {
  static const Features all{
      .poles =
          {
              CURLEW_FEATURE(PoleType, drude_pole),
              CURLEW_FEATURE(PoleType, lorentz_pole),
              CURLEW_FEATURE(PoleType, debye_pole),
          },
      .boundaries =
          {
              CURLEW_FEATURE(BoundaryType, pec_wall),
              CURLEW_FEATURE(BoundaryType, pmc_wall),
              CURLEW_FEATURE(BoundaryType, absorbing_wall),
              CURLEW_FEATURE(BoundaryType, impedance_wall),
              CURLEW_FEATURE(BoundaryType, periodic_pair),
          },
      .ports =
          {
              CURLEW_FEATURE(PortType, waveguide_port),
              CURLEW_FEATURE(PortType, lumped_port),
          },
      .sources =
          {
              CURLEW_FEATURE(SourceType, dipole_source),
              CURLEW_FEATURE(SourceType, volume_current_source),
              CURLEW_FEATURE(SourceType, plane_wave_source),
              CURLEW_FEATURE(SourceType, port_source),
          },
      .monitors =
          {
              CURLEW_FEATURE(MonitorType, probe_monitor),
              CURLEW_FEATURE(MonitorType, energy_monitor),
              CURLEW_FEATURE(MonitorType, fields_monitor),
              CURLEW_FEATURE(MonitorType, resonances_monitor),
              CURLEW_FEATURE(MonitorType, spectrum_monitor),
              CURLEW_FEATURE(MonitorType, census_monitor),
              CURLEW_FEATURE(MonitorType, power_monitor),
              CURLEW_FEATURE(MonitorType, cross_sections_monitor),
              CURLEW_FEATURE(MonitorType, far_field_monitor),
              CURLEW_FEATURE(MonitorType, s_parameters_monitor),
          },
  };
  return all;
}

const Schema& case_schema() {
  static const Schema schema = [] {
    Schema all{run_sections()};
    all.add(material_sections(features().poles));
    all.add(boundary_sections(features().boundaries));
    all.add({initial_section()});
    all.add(source_sections(features().sources));
    all.add(port_sections(features().ports));
    all.add(monitor_sections(features().monitors));
    all.add(applied_field_sections());
    all.add({particle_section()});
    all.add(swim_sections());
    all.add({fit_section()});
    all.add(cluster_sections());
    all.add(tally_sections());
    return all;
  }();
  return schema;
}

}  // namespace curlew
