curlew_module(
  SOURCES cells.cpp exact_sums.cpp flight_scorer.cpp particle_types.cpp ptrac_file.cpp ptrac_header.cpp
          ptrac_records.cpp row_tracks.cpp scorer.cpp tally.cpp tally_files.cpp tally_report.cpp track_file.cpp
          track_stream.cpp
          walk_mesh.cpp
  PUBLIC curlew::checkpoint curlew::mesh curlew::particles
  PRIVATE curlew::cuda)
