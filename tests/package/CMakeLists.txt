# A program outside curlew's build. See ./run.
cmake_minimum_required(VERSION 3.25)
project(ring LANGUAGES CXX)

if(CURLEW_URL)
  include(FetchContent)
  FetchContent_Declare(curlew GIT_REPOSITORY ${CURLEW_URL} GIT_TAG ${CURLEW_TAG})
  FetchContent_MakeAvailable(curlew)
else()
  find_package(curlew 0.1 REQUIRED)
endif()

add_executable(ring ring.cpp)
target_link_libraries(ring PRIVATE curlew::curlew)
