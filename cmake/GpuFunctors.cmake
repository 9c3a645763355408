# Generates the GPU's instantiations of the functors that device/launch.hpp runs, in one .cu file per folder.

# Replaces each entry of a list that holds {a|b} by one entry with a and one with b.
function(curlew_expand_choices list)
  set(expanded)
  foreach(entry IN LISTS ${list})
    if(entry MATCHES "^(.*){(.*)}(.*)$")
      set(before ${CMAKE_MATCH_1})
      set(after ${CMAKE_MATCH_3})
      string(REPLACE "|" "${after};${before}" middle ${CMAKE_MATCH_2})
      set(entry "${before}${middle}${after}")
      curlew_expand_choices(entry)
    endif()
    list(APPEND expanded ${entry})
  endforeach()
  set(${list} ${expanded} PARENT_SCOPE)
endfunction()

# curlew_gpu_functors(header [FOR_EACH functor...] [FOR_EACH_TEAM functor...] [SUM functor...])
# The header is one of this folder's, or a path such as physics/name.hpp. A functor's first template argument T stands for both
# precisions, and {a|b} for each of a and b: "Push<T, {false|true}>" makes four.
function(curlew_gpu_functors header)
  if(NOT CURLEW_WITH_CUDA)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOR_EACH;FOR_EACH_TEAM;SUM")
  curlew_name_folder(folder name)
  string(REGEX MATCH "^[a-z]+" space ${folder})
  if(header MATCHES /) # one of the DG stage's
    set(space kernels)
  else()
    set(header ${folder}/${header})
  endif()

  set(text "#include \"${header}\"\n")
  foreach(launch FOR_EACH FOR_EACH_TEAM SUM)
    list(TRANSFORM arg_${launch} REPLACE "<T([,>])" "<{float|double}\\1")
    curlew_expand_choices(arg_${launch})
    foreach(functor IN LISTS arg_${launch})
      string(APPEND text "CURLEW_GPU_${launch}(${space}, ${functor})\n")
    endforeach()
  endforeach()

  get_target_property(earlier curlew_${name} GPU_FUNCTORS)
  if(NOT earlier)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}_functors.cu)
    file(GENERATE OUTPUT ${source}
         CONTENT "#include \"device/launch.cuh\"\n$<TARGET_PROPERTY:curlew_${name},GPU_FUNCTORS>")
    target_sources(curlew_${name} PRIVATE ${source})
  endif()
  set_property(TARGET curlew_${name} APPEND_STRING PROPERTY GPU_FUNCTORS "${text}")
endfunction()
