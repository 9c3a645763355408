curlew_module(
  SOURCES files.cpp formula.cpp log.cpp subprocess.cpp text.cpp units.cpp version.cpp
  PUBLIC fmt::fmt
  PRIVATE PkgConfig::muparser)
target_include_directories(curlew_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS CURLEW_VERSION="${PROJECT_VERSION}")
