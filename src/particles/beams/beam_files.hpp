// Beams in the files of other programs.
#pragma once

#include "particles/settings.hpp"
#include "particles/tracking/motion.hpp"

namespace curlew::particles {

/// A whole beam in memory, in metres and eV.
struct StoredBeam {
  struct Particle {
    Kinematics<double> state;
    double weight;
    std::int64_t id;
    const Species* species;
    bool is_alive = true;
  };

  std::vector<Particle> particles;
};

/// Tells them by their content. It is empty for any other file.
std::optional<BeamFormat> beam_format_of(const std::filesystem::path& path, const Origin& origin);

// `usual` is the species of particles whose own curlew does not know. It must outlive the beam.
StoredBeam read_astra(const std::filesystem::path& path, const std::optional<Species>& usual,
                      const Origin& origin);
StoredBeam read_openpmd_beam(const std::filesystem::path& path, const std::optional<Species>& usual,
                             const Origin& origin);
bool is_astra(const std::filesystem::path& path, const Origin& origin);
void write_astra(const StoredBeam& beam, const std::filesystem::path& path);
void write_openpmd_beam(const StoredBeam& beam, const std::filesystem::path& path);

/// Saves a set's final states, which are in the folder, in the formats that it asks for.
void save_in_other_formats(const ParticleSettings& set, const std::filesystem::path& folder);

}  // namespace curlew::particles
