curlew_module(
  SOURCES box_tree.cpp checksum.cpp csv_file.cpp decimal_commas.cpp descriptor.cpp file_reader.cpp files.cpp
          formula.cpp log.cpp mat3.cpp plain_file.cpp plain_text.cpp subprocess.cpp text.cpp units.cpp version.cpp
          vtk_padding.cpp
  PUBLIC fmt::fmt
  PRIVATE Eigen3::Eigen PkgConfig::muparser ZLIB::ZLIB)
target_include_directories(curlew_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS CURLEW_VERSION="${PROJECT_VERSION}")

# The C library has iconv, but the header of GNU's own libiconv, as in a conda environment, hides it.
find_library(CURLEW_ICONV_LIBRARY iconv)
if(CURLEW_ICONV_LIBRARY)
  target_link_libraries(curlew_core PRIVATE ${CURLEW_ICONV_LIBRARY})
endif()
