#pragma once

#include <string_view>

#include "core/error.hpp"

namespace curlew {

/// Powers of the metre, the second, the volt and the ampere.
struct Dimension {
  int metre = 0, second = 0, volt = 0, ampere = 0;

  bool operator==(const Dimension&) const = default;
};

/// A kind of physical quantity.
struct Quantity {
  Dimension dimension;
  std::string_view name;        ///< with its article, for messages
  std::string_view some_units;  ///< to suggest
};

namespace quantity {
inline constexpr Quantity length{{.metre = 1}, "a length", "m, cm, mm, um, nm, in or mil"};
inline constexpr Quantity time{{.second = 1}, "a time", "s, ms, us, ns, ps or fs"};
inline constexpr Quantity electric_field{{.metre = -1, .volt = 1}, "an electric field", "V/m, kV/cm or MV/m"};
inline constexpr Quantity magnetic_field{{.metre = -1, .ampere = 1}, "a magnetic field", "A/m or kA/m"};
inline constexpr Quantity frequency{{.second = -1}, "a frequency", "Hz, MHz, GHz or THz"};
inline constexpr Quantity conductivity{
    {.metre = -1, .volt = -1, .ampere = 1}, "a conductivity", "S/m or MS/m"};
inline constexpr Quantity current_moment{
    {.metre = 1, .ampere = 1}, "a current times a length", "A m or mA mm"};
inline constexpr Quantity current_density{{.metre = -2, .ampere = 1}, "a current density", "A/m^2 or A/mm^2"};
}  // namespace quantity

/// The size of a unit such as "mm", "A m" or "A/cm^2", in SI.
double parse_unit(std::string_view unit, const Quantity& expected, const Origin& origin);

/// A number with its unit, such as "2.5 ns", in SI.
double parse_quantity(std::string_view text, const Quantity& expected, const Origin& origin);

/// Whether `text` is a number followed by a known unit.
bool is_quantity(std::string_view text);

}  // namespace curlew
