curlew_module(SOURCES command_line.cpp PUBLIC curlew::simulation PRIVATE CLI11::CLI11)

add_executable(curlew main.cpp)
target_link_libraries(curlew PRIVATE curlew::app curlew_options)
