#include "em/pml/backward_waves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace curlew::em {
namespace {

/// With a larger loss tangent, backward waves die within about a wavelength.
constexpr double most_loss_tangent = 0.3;

/// Scans up to `highest` for a frequency at which `holds` is true. The samples cover the range in which the
/// poles can make the permittivity negative, and crowd just above each resonance.
std::optional<double> find_frequency(const dg::Material& material, double highest, const auto& holds) {
  const double top = std::min(highest, material.stiffness().oscillation / two_pi);
  constexpr int count = 2000;
  constexpr double decades = 4;
  std::vector<double> frequencies;
  for (int i = count; i >= 0; --i) frequencies.push_back(top * std::pow(10, -decades * i / count));
  for (const signal::Pole& pole : material.poles) {
    for (int i = 0; i < count; ++i) {
      frequencies.push_back(pole.resonance / two_pi * (1 + std::pow(10, -2 * decades * i / count)));
    }
  }
  const auto found = std::ranges::find_if(
      frequencies, [&](double hertz) { return hertz > 0 && hertz <= top && holds(hertz); });
  return found != frequencies.end() ? std::optional(*found) : std::nullopt;
}

/// A hyperbolic medium, whose ε is positive along one axis and negative along another, has backward waves at
/// every wave number. The mesh therefore supports one whatever the band.
void refuse_hyperbolic(const dg::MaterialSettings& settings) {
  const dg::Material& material = settings.material;
  const std::optional<double> hertz = find_frequency(material, INFINITY, [&](double own) {
    const std::complex<double> added = material.susceptibility(own);
    return material.permittivity.least() + added.real() < 0 &&
           material.permittivity.most() + added.real() > 0 &&
           -added.imag() < material.permittivity.most() - material.permittivity.least();
  });
  if (!hertz) return;
  throw InputError(
      settings.origin,
      fmt::format(
          "at {} this medium's permittivity is negative along one axis and positive along another. Waves "
          "then run backwards, and a PML amplifies them. End the medium before the PML, or at an "
          R"("absorbing" wall.)",
          format_quantity(*hertz, "Hz")));
}

/// Films and gaps carry backward plasmons where -1.5 ε_dielectric < Re ε_metal < 0.
void refuse_plasmons(const dg::MaterialSettings& metal, const dg::MaterialSettings& dielectric,
                     const Band& band) {
  const std::optional<double> hertz = find_frequency(metal.material, band.high, [&](double own) {
    const std::complex<double> inside =
        metal.material.permittivity.least() + metal.material.susceptibility(own);
    const double outside =
        dielectric.material.permittivity.most() + dielectric.material.susceptibility(own).real();
    return own >= band.low && inside.real() < 0 && -inside.real() < 1.5 * outside &&
           inside.imag() > most_loss_tangent * inside.real();
  });
  if (!hertz) return;
  throw InputError(
      metal.origin,
      fmt::format(
          "this medium meets another inside the PML ({}), and at {} its permittivity is just below 0. "
          "Surface waves then run backwards along it, and a PML amplifies them. End it before the PML, "
          R"(or at an "absorbing" wall.)",
          dielectric.origin.text, format_quantity(*hertz, "Hz")));
}

}  // namespace

void refuse_backward_waves(const dg::Discretisation& space, const std::optional<Band>& band) {
  const dg::Media& media = space.media;
  std::set<int> present;
  std::set<std::pair<int, int>> touching;
  for (const mesh::PartElement& element : space.part.elements) {
    const dg::Material& material = media.material(element.regions);
    if (!material.is_pml || material.poles.empty()) continue;
    present.insert(media.material_number(element.regions));
    for (const mesh::FaceNeighbour& neighbour : element.faces) {
      if (neighbour.kind == mesh::FaceNeighbour::Kind::nothing || media.wall(neighbour) != nullptr) continue;
      const dg::Material& other = media.material(neighbour.regions);
      if (other.is_pml && other != material) {
        touching.emplace(media.material_number(element.regions), media.material_number(neighbour.regions));
      }
    }
  }
  space.ranks.together([&] {
    for (const int number : present) refuse_hyperbolic(media.materials()[number]);
    // Far from the band a fit is unreliable and plasmons may never be excited, so that range is left to the
    // run's check for growth.
    const Band near = band ? Band{band->low / 3, band->high} : Band{0, INFINITY};
    for (const auto& [one, other] : touching) {
      refuse_plasmons(media.materials()[one], media.materials()[other], near);
    }
  });
}

}  // namespace curlew::em
