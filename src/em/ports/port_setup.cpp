#include "em/ports/port_setup.hpp"

#include <fmt/format.h>

#include <future>

#include "core/text.hpp"
#include "em/modes/floquet_modes.hpp"
#include "em/modes/guided_modes.hpp"
#include "em/modes/tilted_modes.hpp"
#include "em/ports/first_format_port.hpp"
#include "em/ports/lumped_port.hpp"
#include "em/ports/port_advice.hpp"
#include "em/ports/port_lead.hpp"
#include "em/ports/port_polarity.hpp"
#include "em/ports/wave_port.hpp"
#include "parallel/archive.hpp"

namespace curlew::em {
namespace {

using Kind = PortSettings::Kind;

void check_place(const PortSettings& settings, const dg::Surface& surface, const dg::Discretisation& space) {
  for (const dg::SurfaceFace& own : surface.own_faces()) {
    if (!space.media.material(space.part[own.face.element].regions).is_pml) continue;
    throw InputError(surface.origin(),
                     settings.circuit
                         ? "this part lies in the PML. Move it out."
                         : "this port lies in the PML. A port absorbs by itself, so end the PML before it.");
  }
  if (settings.is_lumped() || !surface.has_interior_faces()) return;
  throw InputError(
      surface.origin(),
      fmt::format("a {} port must lie on the outside of the mesh. End the mesh there, or use a lumped port.",
                  settings.kind == Kind::floquet ? "Floquet" : "waveguide"));
}

/// The pieces of a lumped port share one voltage in tilted time, and so not in true time.
void check_spread(const dg::Surface& surface, double hertz, const dg::Discretisation& space) {
  if (surface.sheet().piece_count() < 2) return;
  const auto phase_at = [&](const mesh::Triangle& face) {
    return two_pi * hertz / si::c0 * dot(space.scheme.tilt, face.centre());
  };
  const auto [first, last] = std::ranges::minmax(surface.sheet().triangles(), {}, phase_at);
  if (constexpr double small = 0.2; phase_at(last) - phase_at(first) < small) return;
  throw InputError(
      surface.origin(),
      fmt::format("the wave reaches the pieces of this surface up to {:.0f} deg apart, so they cannot "
                  "share one voltage. Make each a port or a part of its own.",
                  360 / two_pi * (phase_at(last) - phase_at(first))));
}

/// Calls `find` on the rank that has the surface, and gives all ranks its result.
template <class Find>
auto from_the_owner(const dg::Surface& surface, const parallel::Communicator& ranks, const Find& find) {
  const std::optional<std::string> own = ranks.make_together([&] {
    return surface.own_faces().empty() ? std::nullopt : std::optional(parallel::to_message(find()));
  });
  return parallel::from_message<std::invoke_result_t<Find>>(ranks.first_of(own).value());
}

int modes_of(const PortSettings& settings, const Incidence& incidence, const FloquetOrders& orders) {
  return settings.modes ? *settings.modes : std::max(2, orders.modes_below(incidence.highest_hertz));
}

PortModel floquet_model(const PortSettings& settings, const Incidence& incidence, const dg::Surface& surface,
                        const std::optional<Band>& band, double lead, const dg::Discretisation& space) {
  const FloquetOrders orders(surface, space, space.scheme.tilt, incidence.phi);
  const int listed = modes_of(settings, incidence, orders);
  const Band own = band.value_or(Band{0, si::c0 / surface.sheet().bounds().longest_side() / 10});
  return wave_port_model(orders.fields(listed, own, lead), listed, own, surface, space);
}

PortModel waveguide_model(const PortSettings& settings, const dg::Surface& surface,
                          const PortBranches& branches, const std::optional<Band>& band, double lead,
                          const dg::Discretisation& space) {
  auto [fields, own_band] =
      find_guided_modes(surface, space, {settings.modes.value(), band, settings.direction, lead});
  ModeTable& first = fields.modes.front();
  const bool is_reversed = !branches.empty() && branches.front().positive != conductors_of(surface).front();
  for (ModeSample& sample : first.samples) {
    for (std::vector<Complex>* values : {&sample.e, &sample.h, &sample.currents}) {
      for (Complex& value : *values) value *= is_reversed ? -1 : 1;
    }
  }
  tilt_modes(fields, surface, space);
  return wave_port_model(std::move(fields), settings.modes.value(), own_band, surface, space);
}

std::vector<PortModel> find_models(const std::vector<PortSettings>& all, const Incidence& incidence,
                                   const std::vector<dg::Surface>& surfaces,
                                   const std::vector<PortPieces>& pieces, const std::vector<double>& leads,
                                   const std::optional<Band>& band, bool is_first_format,
                                   const dg::Discretisation& space) {
  const double hertz = band ? band->centre() : 1 / space.scales.seconds();
  const std::vector<PortBranches> branches = is_first_format
                                                 ? std::vector<PortBranches>(all.size())
                                                 : find_port_branches(all, surfaces, space, hertz);
  const auto find = [&](std::size_t i) {
    check_place(all[i], surfaces[i], space);
    if (all[i].is_lumped() && band) check_spread(surfaces[i], band->high, space);
    if (is_first_format) return first_format_port(all[i], surfaces[i], band, space);
    if (all[i].kind == Kind::floquet) {
      return floquet_model(all[i], incidence, surfaces[i], band, leads[i], space);
    }
    PortModel model =
        all[i].is_lumped()
            ? lumped_port_model(all[i], surfaces[i], branches[i], 1 / pieces[i].whole_over_piece(), space)
            : waveguide_model(all[i], surfaces[i], branches[i], band, leads[i], space);
    model.delay = delay_at(surfaces[i], space);
    model.sign = describe_sign(model, all[i], branches[i]);
    model.has_terminals = !branches[i].empty();
    return model;
  };

  // A port's modes and fit take up to seconds, mostly on one thread, so a rank finds its own side by side.
  std::vector<std::future<PortModel>> found(all.size());
  int slow_ones = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    slow_ones += all[i].is_lumped() || surfaces[i].own_faces().empty() ? 0 : 1;
  }
#pragma omp parallel for schedule(dynamic) if (slow_ones > 1)
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (surfaces[i].own_faces().empty()) continue;
    std::packaged_task<PortModel(std::size_t)> task(find);
    found[i] = task.get_future();
    task(i);
  }
  std::vector<PortModel> models;
  models.reserve(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    models.push_back(from_the_owner(surfaces[i], space.ranks, [&] { return found[i].get(); }));
  }
  return models;
}

}  // namespace

Point tilt_of(const PortCase& settings, const dg::Discretisation& space) {
  if (settings.incidence.theta == 0) return {};
  const dg::Surface first(std::ranges::find(settings.ports, Kind::floquet, &PortSettings::kind)->surfaces,
                          space);
  return space.ranks.make_together([&] {
    if (!first.medium() || !first.medium()->is_transparent()) {
      throw InputError(
          first.origin(),
          R"("theta" is measured at this port, which must lie in one medium with a constant permittivity and no loss.)");
    }
    const double size = std::sin(settings.incidence.theta) / first.medium()->speed();
    for (const dg::MaterialSettings& each : space.media.materials()) {
      if (each.material.is_pml) {
        throw InputError(each.origin,
                         "a cell that is lit at an angle takes no PML. End it with a Floquet port.");
      }
      if (std::abs(size) * each.material.speed() < 0.999) continue;
      throw InputError(
          each.origin,
          fmt::format("at this angle the wave sweeps along the cell more slowly than light in this medium, "
                      "as it does in total "
                      R"(reflection. "theta" must stay below {:.3g} deg.)",
                      360 / two_pi * std::asin(0.999 * first.medium()->speed() / each.material.speed())));
    }
    const auto [x, y] = floquet_axes(first.sheet().triangles().front().normal());
    return size * (std::cos(settings.incidence.phi) * x + std::sin(settings.incidence.phi) * y);
  });
}

std::vector<int> listed_modes(const PortCase& settings, const dg::Discretisation& space) {
  std::vector<int> counts;
  counts.reserve(settings.ports.size());
  for (const PortSettings& port : settings.ports) {
    counts.push_back(port.modes.value_or(0));
    if (port.modes) continue;
    const dg::Surface surface(port.surfaces, space);
    counts.back() = from_the_owner(surface, space.ranks, [&] {
      check_place(port, surface, space);
      return modes_of(port, settings.incidence,
                      FloquetOrders(surface, space, space.scheme.tilt, settings.incidence.phi));
    });
  }
  return counts;
}

std::vector<Port> make_ports(dg::Solver& solver, const PortCase& settings, const std::optional<Band>& band,
                             int started_in_format, std::vector<PortModel>& models, Log& log) {
  const dg::Discretisation& space = solver.space();
  const std::vector<PortSettings> all = settings.ports_and_parts();
  std::vector<dg::Surface> surfaces;
  std::vector<PortPieces> pieces;
  std::vector<double> leads;
  surfaces.reserve(all.size());
  pieces.reserve(all.size());
  leads.reserve(all.size());
  for (const PortSettings& port : all) {
    pieces.emplace_back(surfaces.emplace_back(port.surfaces, space), space);
    leads.push_back(band && !port.is_lumped() ? lead_of(surfaces.back(), space) : INFINITY);
  }
  if (models.empty()) {
    models =
        find_models(all, settings.incidence, surfaces, pieces, leads, band, started_in_format == 1, space);
  }
  if (started_in_format == 1 && !all.empty()) {
    log.info("ports: they keep the shapes and signs with which release 0.1 started this run");
  } else if (std::ranges::any_of(models.begin(), models.begin() + std::ssize(settings.ports),
                                 &PortModel::has_terminals)) {
    log.info(fmt::format("ports: {}", polarity_rule));
  }

  std::vector<Port> ports;
  ports.reserve(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    ports.emplace_back(all[i], models.at(i), surfaces[i], pieces[i], leads[i]);
  }
  describe_ports(std::span(ports).first(settings.ports.size()), band, space, log);
  for (const PortSettings& part : settings.lumped_parts) describe_part(part, log);
  Port::connect(ports, solver, band);
  return ports;
}

}  // namespace curlew::em
