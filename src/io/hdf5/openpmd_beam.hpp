// Beams in openPMD's HDF5 files, with or without its BeamPhysics extension.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace curlew::io {

/// One species, in SI. Momenta, charges and masses are those of one real particle. A record that a file lacks
/// is empty.
struct PmdSpecies {
  std::string name;
  std::array<std::vector<double>, 3> position, momentum;
  std::vector<double> time, status, id;  ///< the status of a live particle is 1
  std::vector<double> macro_charge;      ///< its magnitude, which BeamPhysics gives
  std::vector<double> weighting;         ///< the count of real particles, which others give
  std::vector<double> charge, mass;
};

/// Throws an Error with the reason alone, also if the file has several iterations.
std::vector<PmdSpecies> read_openpmd(const std::filesystem::path& path);
/// Writes the records of BeamPhysics.
void write_openpmd(const std::vector<PmdSpecies>& beam, const std::filesystem::path& path);

}  // namespace curlew::io
