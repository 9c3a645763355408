curlew_module(
  SOURCES advice.cpp benchmark.cpp benchmark_report.cpp check.cpp check_fields.cpp check_report.cpp
          checkpoint_schedule.cpp checkpoints.cpp cluster_run.cpp coupled_benchmark.cpp field_model.cpp field_run.cpp
          job_log.cpp memory_room.cpp mesh_setup.cpp narrow_sheets.cpp order_study.cpp output_folder.cpp
          particle_benchmark.cpp particle_run.cpp placement.cpp progress.cpp resolution.cpp run.cpp saved_partition.cpp
          stepping.cpp stop_signals.cpp summary.cpp swim_run.cpp tally_benchmark.cpp tally_run.cpp time_loop.cpp
          time_plan.cpp timescales.cpp
  PUBLIC curlew::case
  PRIVATE curlew::output curlew::report curlew::results)
