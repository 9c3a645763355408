add_library(curlew_library SHARED case.cpp context.cpp fitting.cpp results.cpp run.cpp simulation.cpp stepping.cpp
                                  tracking.cpp)
add_library(curlew::curlew ALIAS curlew_library)
set_target_properties(curlew_library PROPERTIES OUTPUT_NAME curlew EXPORT_NAME curlew UNITY_BUILD ${CURLEW_UNITY})
if(NOT SKBUILD) # a wheel would hold each link as a copy
  set_target_properties(curlew_library PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()
target_include_directories(curlew_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(curlew_library INTERFACE cxx_std_17)
target_link_libraries(curlew_library PRIVATE curlew::app_check curlew::studies_sweep curlew_options -Wl,--no-undefined)
