#include "monitors/network/port_mismatch.hpp"

namespace curlew::monitors {
namespace {

/// The error falls with the frequency, and is lost in round-off at a wide band's low edge.
dg::Frequencies a_few_of(const dg::Frequencies& all) {
  constexpr std::int64_t most = 9;
  const std::span<const double> upper(std::ranges::lower_bound(all.hertz, all.hertz.back() / 5),
                                      all.hertz.end());
  const std::int64_t count = std::min(most, std::ssize(upper));
  dg::Frequencies few{{upper.front()}, all.origin};
  for (std::int64_t i = 1; i < count; ++i) {
    few.hertz.push_back(upper[i * (std::ssize(upper) - 1) / (count - 1)]);
  }
  return few;
}

}  // namespace

StrayFields::StrayFields(const Subject& subject, const dg::Frequencies& frequencies)
    : ports_(subject.excitations.ports) {
  if (subject.started_in_format < 2) return;
  const dg::Frequencies few = a_few_of(frequencies);
  subject.space().ranks.together([&] {
    for (int index = 0; index < std::ssize(ports_); ++index) {
      if (!ports_[index].stray_attenuation()) continue;
      std::vector<dg::SurfaceFace> faces;
      for (const mesh::LocalFace& face : ports_[index].faces()) faces.push_back({face, true});
      faces_.emplace_back(index, std::make_unique<dg::SurfaceSpectra>(subject.solver, faces, few));
    }
    if (!faces_.empty()) modes_ = std::make_unique<em::PortSpectra>(subject.solver, ports_, few);
  });
}

std::vector<dg::RunningSpectra*> StrayFields::spectra() {
  if (!modes_) return {};
  std::vector<dg::RunningSpectra*> all{modes_.get()};
  for (const auto& [port, own] : faces_) all.push_back(own.get());
  return all;
}

PortMismatch StrayFields::worst(const std::function<bool(double)>& counts) {
  PortMismatch found;
  if (!modes_) return found;
  const std::vector<std::vector<em::PortPhasors>> phasors = modes_->phasors();
  const std::vector<em::NumberedLine> lines = em::numbered_lines(ports_);
  for (const auto& [index, faces] : faces_) {
    const em::Port& port = ports_[index];
    const std::vector<double> leaving = faces->power();
    for (std::size_t i = 0; i < leaving.size(); ++i) {
      const double hertz = modes_->frequencies()[i];
      if (!counts(hertz)) continue;
      double stray = leaving[i];
      for (std::size_t line = 0; line < lines.size(); ++line) {
        if (lines[line].port == &port) stray += phasors[i][line].power();
      }
      // An evanescent mode's impedance differs from the sheet's by α / k, and so does its reactive power. For
      // irises, this gives about twice the true error.
      const double steepness = port.stray_attenuation().value() * si::c0 / (two_pi * hertz);
      found.note({std::abs(stray) / incident_power(phasors[i]) * std::hypot(1, steepness) / 2, index + 1});
    }
  }
  return found;
}

}  // namespace curlew::monitors
