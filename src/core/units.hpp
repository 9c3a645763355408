#pragma once

#include <string_view>

#include "core/error.hpp"

namespace curlew {

/// Powers of the metre, the second, the volt, the ampere, the electronvolt and the kilogram.
struct Dimension {
  int metre = 0, second = 0, volt = 0, ampere = 0, electronvolt = 0, kilogram = 0;

  bool operator==(const Dimension&) const = default;
};

/// A kind of physical quantity.
struct Quantity {
  Dimension dimension;
  std::string_view name;        ///< with its article, for messages
  std::string_view some_units;  ///< to suggest
  int over_c = 0;               ///< the power of c that may divide the unit, or be left out
};

namespace quantity {
inline constexpr Quantity length{{.metre = 1}, "a length", "m, cm, mm, um, nm, in or mil"};
inline constexpr Quantity area{{.metre = 2}, "an area", "m^2 or cm^2"};
inline constexpr Quantity time{{.second = 1}, "a time", "s, ms, us, ns, ps or fs"};
inline constexpr Quantity electric_field{{.metre = -1, .volt = 1}, "an electric field", "V/m, kV/cm or MV/m"};
inline constexpr Quantity magnetic_field{{.metre = -1, .ampere = 1}, "a magnetic field", "A/m or kA/m"};
inline constexpr Quantity frequency{{.second = -1}, "a frequency", "Hz, MHz, GHz or THz"};
inline constexpr Quantity conductivity{
    {.metre = -1, .volt = -1, .ampere = 1}, "a conductivity", "S/m or MS/m"};
inline constexpr Quantity resistance{{.volt = 1, .ampere = -1}, "a resistance", "ohm or kohm"};
inline constexpr Quantity inductance{
    {.second = 1, .volt = 1, .ampere = -1}, "an inductance", "H, uH, nH or pH"};
inline constexpr Quantity capacitance{
    {.second = 1, .volt = -1, .ampere = 1}, "a capacitance", "F, uF, nF, pF or fF"};
inline constexpr Quantity power{{.volt = 1, .ampere = 1}, "a power", "W, mW or kW"};
inline constexpr Quantity current{{.ampere = 1}, "a current", "A, mA or uA"};
inline constexpr Quantity charge{{.second = 1, .ampere = 1}, "a charge", "C, nC or pC"};
inline constexpr Quantity stored_energy{{.second = 1, .volt = 1, .ampere = 1}, "a stored energy", "J or mJ"};
inline constexpr Quantity current_moment{
    {.metre = 1, .ampere = 1}, "a current times a length", "A m or mA mm"};
inline constexpr Quantity current_density{{.metre = -2, .ampere = 1}, "a current density", "A/m^2 or A/mm^2"};
inline constexpr Quantity flux_density{
    {.metre = -2, .second = 1, .volt = 1}, "a magnetic flux density", "T, mT, kG or G"};
inline constexpr Quantity energy{{.electronvolt = 1}, "an energy", "eV, keV, MeV or GeV"};
inline constexpr Quantity momentum{{.electronvolt = 1}, "a momentum", "eV/c, MeV/c or GeV/c", 1};
inline constexpr Quantity rest_energy{{.electronvolt = 1}, "a mass", "MeV/c^2, GeV/c^2, u or kg", 2};
inline constexpr Quantity mass{{.kilogram = 1}, "a mass", "MeV/c^2, GeV/c^2, u or kg"};
inline constexpr Quantity energy_loss{
    {.metre = -1, .electronvolt = 1}, "an energy over a length", "eV/m, keV/mm or MeV/cm"};
inline constexpr Quantity density{{.metre = -3, .kilogram = 1}, "a density", "kg/m^3 or g/cm^3"};
inline constexpr Quantity angle{{}, "an angle", "rad, mrad or deg"};
}  // namespace quantity

/// The size of a unit such as "mm", "A m" or "A/cm^2", in SI.
double parse_unit(std::string_view unit, const Quantity& expected, const Origin& origin);

/// A number with its unit, such as "2.5 ns", in SI.
double parse_quantity(std::string_view text, const Quantity& expected, const Origin& origin);

/// A unit as a column's name spells it: "V_per_m" is "V/m", and "Millimetres" is "mm".
std::string unit_of_column(std::string_view ending);

/// Whether `text` is a unit of any quantity, in any letter case.
bool is_unit(std::string_view text);

/// Whether `text`, which is a unit or a number with a unit, has a unit of this quantity.
bool has_unit_of(std::string_view text, const Quantity& kind);

/// Whether `text` is a number followed by a known unit.
bool is_quantity(std::string_view text);

}  // namespace curlew
