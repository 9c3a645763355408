curlew_module(PUBLIC fmt::fmt PRIVATE Eigen3::Eigen ZLIB::ZLIB)
target_include_directories(curlew_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS CURLEW_VERSION="${PROJECT_VERSION}")
