# Writes the examples into a source file, so that the program has them wherever it is copied to.
function(curlew_embed_examples output)
  set(folder ${PROJECT_SOURCE_DIR}/examples)
  set(names box_mode cavity scattering waveguide antenna swimming absorber fitting tally particles_in_cavity plasma molecules
            gold_sphere patch filter selective_surface modes wake gun multipacting)
  set(entries)
  foreach(name IN LISTS names)
    # An example is NAME.toml, with all files whose names start alike.
    file(GLOB files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/${name}*)
    list(REMOVE_ITEM files ${name}.toml)
    string(APPEND entries "      {\"${name}\", {\n")
    foreach(file IN ITEMS ${name}.toml LISTS files)
      file(READ ${folder}/${file} content)
      string(APPEND entries "        {\"${file}\", R\"example(${content})example\"},\n")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
    endforeach()
    string(APPEND entries "      }},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "app/examples.hpp"

std::vector<curlew::app::Example> curlew::app::all_examples() {
  return {
@entries@  };
}
]])
endfunction()
