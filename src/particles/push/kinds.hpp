#pragma once

#include "particles/push/mesh_particle.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

/// Numbers each pair of a particle set and a species, so that a particle stores only one byte for both.
class Kinds {
 public:
  struct Kind {
    int set;
    Species species;
    bool drives;
    Role role = Role::point;
    double level = 1;

    bool is_shown() const { return particles::is_shown(role); }
  };

  /// Finds or adds a kind. All ranks must ask in the same order.
  std::uint8_t number_of(int set, const Species& species, const ParticleSettings& settings) {
    const auto known = std::ranges::find_if(
        all_, [&](const Kind& kind) { return kind.set == set && kind.species.name == species.name; });
    if (known != all_.end()) return static_cast<std::uint8_t>(known - all_.begin());
    return add({set, species, settings.drives_the_field}, settings);
  }

  std::uint8_t add(const Kind& kind, const ParticleSettings& settings) {
    if (all_.size() > std::numeric_limits<std::uint8_t>::max()) {
      throw InputError(settings.origin,
                       "a mesh takes 256 sets of particles, where each species in a file counts as one. Join "
                       "some in one file.");
    }
    all_.push_back(kind);
    return static_cast<std::uint8_t>(all_.size() - 1);
  }

  /// Makes a kind the centre of clouds, and returns the kind of their satellites.
  std::uint8_t add_satellites_to(int centre, const ParticleSettings& settings) {
    Kind satellite = all_[centre];
    satellite.role = Role::satellite;
    all_[centre].role = Role::centre;
    all_[centre].drives = false;
    return add(satellite, settings);
  }

  const Kind& operator[](int number) const { return all_[number]; }
  const std::vector<Kind>& all() const { return all_; }

  /// Returns a flag for each kind, which is 1 if the kind is shown and passes the test.
  std::vector<std::uint8_t> where(const auto& test) const {
    std::vector<std::uint8_t> flags;
    flags.reserve(all_.size());
    for (const Kind& kind : all_) flags.push_back(kind.is_shown() && test(kind) ? 1 : 0);
    return flags;
  }

 private:
  std::vector<Kind> all_;
};

}  // namespace curlew::particles
