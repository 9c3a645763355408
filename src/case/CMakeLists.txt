curlew_module(
  SOURCES case.cpp cluster_keys.cpp document.cpp overrides.cpp particle_keys.cpp read_applied_fields.cpp
          read_clusters.cpp read_media.cpp read_monitors.cpp read_particles.cpp read_sources.cpp read_tallies.cpp
          reference.cpp schema.cpp table.cpp tally_keys.cpp
  PUBLIC curlew::coupling curlew::fit curlew::maxwell curlew::mesh curlew::monitors curlew::tally
  PRIVATE tomlplusplus::tomlplusplus)
