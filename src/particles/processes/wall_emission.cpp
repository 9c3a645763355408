#include "particles/processes/wall_emission.hpp"

namespace curlew::particles {

std::vector<config::Key> wall_emission_keys() {
  return {{"secondary_emission", "table", "Makes the electrons that hit this wall release others."},
          {"field_emission", "table",
           "Makes this wall emit electrons where its field is strong. They form the set `field_emission`."}};
}

}  // namespace curlew::particles
