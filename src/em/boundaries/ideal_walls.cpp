// The boundaries that need no term beside the upwind flux.
#include "dg/space/media.hpp"
#include "em/boundaries/boundary_case.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::em {
namespace {

BoundaryType without_keys(const char* name, const char* help, const dg::Boundary& boundary) {
  return {name, help, {}, [boundary](const config::Table& /*table*/) { return boundary; }};
}

}  // namespace

BoundaryType pec_wall() {
  return without_keys("pec", "A perfect electric conductor. It may also be a sheet inside the mesh.",
                      dg::Media::default_boundary());
}

BoundaryType pmc_wall() {
  return without_keys("pmc", "A perfect magnetic conductor. It may also be a sheet inside the mesh.",
                      {.flux_share = kernels::WallShare::pmc, .is_magnetic = true});
}

BoundaryType absorbing_wall() {
  return without_keys("absorbing", "The Silver-Müller condition, which absorbs waves at normal incidence.",
                      {.flux_share = kernels::WallShare::absorbing, .is_open = true});
}

BoundaryType beam_pipe() {
  return without_keys("beam_pipe",
                      "The flat end of a vacuum pipe that goes on for ever. It absorbs the pipe's modes, and "
                      "lets the bunch of a `wake` monitor in or out.",
                      {.flux_share = kernels::WallShare::absorbing, .is_open = true, .is_beam_pipe = true});
}

BoundaryType periodic_pair() {
  const auto read = [](const config::Table& table) {
    if (table["surfaces"].list().size() != 2) {
      table["surfaces"].fail(
          R"(a periodic boundary joins two surfaces, as in ["xmin", "xmax"]. Give each pair its own [[boundary]].)");
    }
    table.refuse_any({"particles"}, "a periodic boundary wraps them round. Leave this out.");
    return dg::Boundary{.phase = table["phase"].angle()};
  };
  return {"periodic",
          "Joins two `surfaces`, one a translated copy of the other.",
          {{"phase", "angle",
            "The phase by which the fields on the second surface lag behind those on the first.", "0"}},
          read};
}

}  // namespace curlew::em
