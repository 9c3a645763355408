#pragma once

#include <complex>
#include <filesystem>
#include <string>
#include <vector>

namespace curlew {

/// A network at one frequency.
struct NetworkPoint {
  double hertz;
  std::vector<std::complex<double>> scattering;    ///< row after row
  std::vector<std::complex<double>> impedances;    ///< to which each port is normalised, in ohms
  std::vector<std::complex<double>> propagations;  ///< γ of each, in 1/m
};

/// NAME.s2p, for two ports.
std::filesystem::path touchstone_path(const std::filesystem::path& folder, const std::string& name,
                                      int ports);

/// Version 1 of the format, which has room for one real impedance. Any others go into the comments that field
/// solvers use for them, and that scikit-rf reads.
void write_touchstone(const std::vector<NetworkPoint>& points, const std::filesystem::path& path);
/// The frequencies and matrices of a file that it wrote.
std::vector<NetworkPoint> read_touchstone(const std::filesystem::path& path, int ports);

/// "S21", of an entry of `scattering`.
std::string scattering_name(int entry, int ports);

}  // namespace curlew
