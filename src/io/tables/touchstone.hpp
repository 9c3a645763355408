#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/complex.hpp"

namespace curlew::io {

/// A network at one frequency.
struct NetworkPoint {
  double hertz;
  std::vector<Complex> scattering;    ///< row-major
  std::vector<Complex> impedances;    ///< each port's reference impedance, in ohms
  std::vector<Complex> propagations;  ///< each port's γ, in 1/m
};

/// NAME.s2p, for two ports.
std::filesystem::path touchstone_path(const std::filesystem::path& folder, const std::string& name,
                                      int ports);

/// Whether a file is NAME.s2p or the like.
bool is_touchstone_of(const std::filesystem::path& file, const std::string& name);

struct TouchstoneHead {
  std::string waves = "normalised to each port's own mode";
  std::vector<std::string> names;  ///< of the ports, if they need any
};

/// Writes Touchstone version 1, which allows one real reference impedance. Any other impedances go into the
/// comments that field solvers use for them, and that scikit-rf reads.
void write_touchstone(const std::vector<NetworkPoint>& points, const std::filesystem::path& path,
                      const TouchstoneHead& head = {});
/// Reads the frequencies and matrices of a file from `write_touchstone`.
std::vector<NetworkPoint> read_touchstone(const std::filesystem::path& path, int ports);

/// The name of an entry of `scattering`, such as "S21".
std::string scattering_name(int entry, int ports);

}  // namespace curlew::io
