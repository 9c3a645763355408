#pragma once

#include <array>
#include <string_view>

namespace curlew::particles {

struct NamedMaterial {
  std::string_view name;
  double z_over_a;          ///< in mol/g
  double excitation;        ///< in eV
  double density;           ///< in g/cm³; for gases, at 20 °C and 1 atm
  double radiation_length;  ///< in g/cm²
};

/// From the Particle Data Group's table of atomic and nuclear properties. The excitation energies are those
/// of NIST's tables of ranges (ICRU 37 and 49).
inline constexpr auto named_materials = std::to_array<NamedMaterial>({
    {"vacuum", 0, 0, 0, 0},
    {"air", 0.49919, 85.7, 1.205e-3, 36.62},
    {"helium", 0.49967, 41.8, 1.663e-4, 94.32},
    {"argon", 0.45059, 188, 1.662e-3, 19.55},
    {"carbon_dioxide", 0.49989, 85, 1.842e-3, 36.20},
    {"water", 0.55509, 75, 1, 36.08},
    {"polystyrene", 0.53768, 68.7, 1.06, 43.79},
    {"mylar", 0.52037, 78.7, 1.4, 39.95},
    {"kapton", 0.51264, 79.6, 1.42, 40.58},
    {"beryllium", 0.44384, 63.7, 1.848, 65.19},
    {"graphite", 0.49955, 78, 2.21, 42.70},
    {"aluminium", 0.48181, 166, 2.699, 24.01},
    {"silicon", 0.49848, 173, 2.329, 21.82},
    {"titanium", 0.45961, 233, 4.54, 16.16},
    {"iron", 0.46557, 286, 7.874, 13.84},
    {"copper", 0.45636, 322, 8.96, 12.86},
    {"tungsten", 0.40252, 727, 19.3, 6.76},
    {"lead", 0.39575, 823, 11.35, 6.37},
});

}  // namespace curlew::particles
