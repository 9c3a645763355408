#include "em/sources/excitations.hpp"

#include "core/constants.hpp"

namespace curlew::em {

Excitations::Excitations(std::vector<Port> own_ports) : ports(std::move(own_ports)) {
  for (const Port& port : ports) {
    for (const mesh::LocalFace& face : port.faces()) driven_elements.push_back(face.element.value());
  }
}

void Excitations::add_sources(dg::Solver& solver, const std::vector<SourceSettings>& sources, Log& log) {
  for (const SourceSettings& source : sources) source.add(source, *this, solver, log);
  if (plane_waves.empty()) return;
  tfsf.emplace(solver, plane_waves);
  for (const dg::SurfaceFace& own : tfsf->surface().own_faces()) {
    driven_elements.push_back(own.face.element.value());
  }
}

Excitations Excitations::in_column(dg::Solver& column, const SourceSettings& source, Log& log) const {
  Excitations own = *this;
  for (Port& port : own.ports) port.move_to_column(column.column_index());
  own.plane_waves.clear();
  source.add(source, own, column, log);
  if (own.tfsf) own.tfsf->aim(column, own.plane_waves);
  return own;
}

std::complex<double> Excitations::delivered(const std::optional<PortMode>& port, double hertz) const {
  if (port) return ports[port->port].launched(port->mode, hertz);
  return std::polar(1.0, tfsf ? -two_pi * hertz * tfsf->delay_at_origin() : 0);
}

}  // namespace curlew::em
