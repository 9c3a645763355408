add_library(fuzz_targets OBJECT fuzz/targets.cpp)
target_include_directories(fuzz_targets PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz_targets PUBLIC curlew::studies curlew_options)
if(CURLEW_FUZZ)
  add_executable(curlew_fuzzer fuzz/fuzzer.cpp)
  target_link_libraries(curlew_fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
  return()
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)
include(models.cmake)

add_library(test_support OBJECT support/environment.cpp support/main.cpp support/meshes.cpp
                                support/open_cases.cpp support/rig.cpp support/same_results.cpp)
add_dependencies(test_support test_models)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC curlew::app curlew_options GTest::gmock)
set_source_files_properties(support/environment.cpp PROPERTIES COMPILE_DEFINITIONS
  "CURLEW_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";CURLEW_MPIEXEC=\"${MPIEXEC_EXECUTABLE}\"")

# The files *_ranks_test.cpp run on seven ranks, and form smaller groups from them.
file(GLOB_RECURSE rank_tests CONFIGURE_DEPENDS *_ranks_test.cpp)
file(GLOB_RECURSE other_tests CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM other_tests ${rank_tests})

add_executable(curlew_tests ${other_tests})
target_link_libraries(curlew_tests PRIVATE test_support fuzz_targets rapidcheck Eigen3::Eigen hwy::hwy
                                           curlew::dg_edges)
add_dependencies(curlew_tests curlew)

add_executable(curlew_rank_tests ${rank_tests} support/cuda_aware_mpi.cpp support/separate_nodes.cpp)
target_link_libraries(curlew_rank_tests PRIVATE test_support curlew::curlew Eigen3::Eigen VTK::CommonDataModel
                      VTK::IOXML VTK::IOXMLParser)

# The tests' own code takes far longer to optimise fully than it takes to run.
foreach(target curlew_tests curlew_rank_tests)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

gtest_discover_tests(curlew_tests TEST_FILTER "-Long*" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                     PROPERTIES TIMEOUT 600 ENVIRONMENT OMP_NUM_THREADS=1)
gtest_discover_tests(curlew_tests TEST_FILTER "Long*" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                     PROPERTIES TIMEOUT 1200 LABELS long)

# Open MPI otherwise refuses root, and more ranks than cores.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
# CMake starts a test through its target's emulator, which here is mpiexec.
set_property(TARGET curlew_rank_tests PROPERTY CROSSCOMPILING_EMULATOR
             ${CMAKE_COMMAND} -E env ${mpi_environment} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 7)
gtest_discover_tests(curlew_rank_tests TEST_FILTER "-Long*" TEST_PREFIX SevenRanks. NO_PRETTY_VALUES
                     DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 PROPERTIES TIMEOUT 1200 PROCESSORS 7)
gtest_discover_tests(curlew_rank_tests TEST_FILTER "Long*" TEST_PREFIX SevenRanks. NO_PRETTY_VALUES
                     DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 PROPERTIES TIMEOUT 1200 PROCESSORS 7 LABELS long)

add_test(NAME Package.IsFoundWhereverItIsMoved
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/run installed ${PROJECT_BINARY_DIR})
if(CURLEW_PYTHON)
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_tests)
    string(REGEX REPLACE ".*test_(.*)\\.py" "Python.\\1" name ${file})
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest ${file} -m "not long")
    set_tests_properties(${name} PROPERTIES TIMEOUT 1200
                         ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;OMP_NUM_THREADS=1;${mpi_environment}")
  endforeach()
  add_test(NAME Python.LongNotebooks
           COMMAND ${Python_EXECUTABLE} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/python/test_notebooks.py -m long)
  set_tests_properties(Python.LongNotebooks PROPERTIES LABELS long ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
add_test(NAME View.SavesPictures COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/app/view_test ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_tests_properties(Package.IsFoundWhereverItIsMoved PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)
set_tests_properties(View.SavesPictures PROPERTIES SKIP_RETURN_CODE 77)
