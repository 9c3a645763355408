curlew_module(
  SOURCES cluster_set.cpp cluster_starts.cpp clusters.cpp emission_times.cpp final_states.cpp gauss_law.cpp
          live_tallies.cpp migration.cpp mover.cpp particle_mesh.cpp particle_store.cpp snapshots.cpp starts.cpp
          swarm.cpp trajectories.cpp wall_loads.cpp
  PUBLIC curlew::monitors curlew::particles curlew::tally
  PRIVATE curlew::cuda)
