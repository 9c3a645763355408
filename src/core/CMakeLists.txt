curlew_module(
  ALL_SOURCES
  PUBLIC fmt::fmt
  PRIVATE Eigen3::Eigen ICU::i18n ICU::uc ZLIB::ZLIB)
target_include_directories(curlew_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS CURLEW_VERSION="${PROJECT_VERSION}")
