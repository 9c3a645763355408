# Each source folder is a target that sees only the headers of the targets that it names, so an include
# in the wrong direction fails to build.

# Adds the folders of one layer, then opens their modules to the layers that follow.
function(curlew_layer)
  foreach(folder IN LISTS ARGN)
    add_subdirectory(${folder})
  endforeach()
  get_property(modules GLOBAL PROPERTY CURLEW_MODULES)
  set_property(GLOBAL PROPERTY CURLEW_USABLE_MODULES ${modules})
endfunction()

# curlew_module([SOURCES file...] [PUBLIC library...] [PRIVATE library...])
# Makes the current folder a library: src/dg/halo becomes curlew::dg_halo, and its headers are included as
# "dg/halo/name.hpp". The sources are the folder's .cpp files, unless SOURCES lists them.
function(curlew_module)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  curlew_name_folder(folder name)
  if(NOT arg_SOURCES AND NOT SOURCES IN_LIST arg_KEYWORDS_MISSING_VALUES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()

  get_property(usable GLOBAL PROPERTY CURLEW_USABLE_MODULES)
  foreach(library IN LISTS arg_PUBLIC arg_PRIVATE)
    if(library MATCHES "^curlew::" AND NOT library IN_LIST usable)
      message(FATAL_ERROR "${folder} may not use ${library}, which is not in a layer above it")
    endif()
  endforeach()

  # The include path holds links to this folder's files alone. Its parent would expose every sibling.
  set(include_root ${CMAKE_CURRENT_BINARY_DIR}/headers)
  file(REMOVE_RECURSE ${include_root})
  file(MAKE_DIRECTORY ${include_root}/${folder})
  file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.?pp *.cuh)
  foreach(file IN LISTS files)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${include_root}/${folder}/${file} SYMBOLIC)
  endforeach()

  if(arg_SOURCES)
    add_library(curlew_${name} STATIC ${arg_SOURCES})
    set_target_properties(curlew_${name} PROPERTIES UNITY_BUILD ${CURLEW_UNITY} UNITY_BUILD_BATCH_SIZE 16)
    target_include_directories(curlew_${name} PUBLIC ${include_root})
    target_link_libraries(curlew_${name} PUBLIC ${arg_PUBLIC} PRIVATE curlew_options ${arg_PRIVATE})
  else()
    add_library(curlew_${name} INTERFACE)
    target_include_directories(curlew_${name} INTERFACE ${include_root})
    target_link_libraries(curlew_${name} INTERFACE ${arg_PUBLIC})
  endif()
  add_library(curlew::${name} ALIAS curlew_${name})
  set_property(GLOBAL APPEND PROPERTY CURLEW_MODULES curlew::${name})
endfunction()

# Gives the current folder's path below src or kernels, and the name of its module.
function(curlew_name_folder folder_variable name_variable)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX MATCH "/(.*)" path ${path})
  string(REPLACE / _ name ${CMAKE_MATCH_1})
  set(${folder_variable} ${CMAKE_MATCH_1} PARENT_SCOPE)
  set(${name_variable} ${name} PARENT_SCOPE)
endfunction()
