#include "particles/pic/resolution.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::particles {
namespace {

double knob(const char* name, double usual) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : usual;
}

constexpr double volt_metres_per_charge = si::elementary_charge / (2 * two_pi * si::eps0);

/// Keeps two digits, so that the rounding of sums over the ranks decides nothing.
double rounded(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return unit * std::round(value / unit);
}

class Judge {
 public:
  Judge(const BunchShape& bunch, const LoadedParticles& loaded, const PicSetup& setup, double end_time)
      : bunch_(bunch),
        loaded_(loaded),
        setup_(setup),
        species_(loaded.kinds[bunch.kind].species),
        set_(setup.sets[loaded.kinds[bunch.kind].set]) {
    const Bounds& bounds = setup.space.part.outline.bounds;
    const bool may_stay =
        set_.source.fills_the_model ||
        setup.space.media.has_walls_that([](const dg::Boundary& wall) { return wall.is_periodic(); });
    stay_ =
        std::min(si::c0 * end_time, may_stay ? Bounds::infinity : norm(bounds.max - bounds.min) / bunch.beta);
  }

  double radius() const {
    const bool is_beam = bunch_.is_relativistic() && !set_.source.fills_the_model && is_braked();
    if (!set_.source.fills_the_model && !set_.is_neutralised && expands()) require_a_resolved_bunch();
    if (!is_beam) require_enough_particles();
    if (set_.radius) return *set_.radius;
    if (!is_beam) return 0;
    require_a_resolved_length();
    return expands() ? 0 : radius_of_a_beam();
  }

 private:
  /// The least rms size that the mesh carries along an axis.
  double least_sigma(int axis) const {
    return knob(bunch_.is_relativistic() ? "K_FAST" : "K_SLOW", bunch_.is_relativistic() ? 1.6 : 1.2) *
           bunch_.element_sizes[axis] / (setup_.space.scheme.order + 1);
  }

  /// A particle's potential energy in the field of the whole bunch, times their distance, in eV m.
  double coupling() const {
    return volt_metres_per_charge * bunch_.weight * species_.charge * species_.charge;
  }

  /// Whether its own field would change its size by more than 1%, while it stays in the mesh.
  bool expands() const {
    Point sizes{};
    for (int axis = 0; axis < 3; ++axis) sizes[axis] = std::max(bunch_.sigmas[axis], least_sigma(axis) / 4);
    sizes.z *= bunch_.gamma;
    const auto [least, most] =
        std::minmax({sizes.x, sizes.y, bunch_.is_timed ? std::max(sizes.z, sizes.x) : sizes.z});
    const double force = 0.2 * coupling() / (std::max(sizes.x, sizes.y) * most);
    return force / (2 * species_.mass) * std::pow(stay_ / bunch_.gamma, 2) > 0.01 * least;
  }

  /// Whether the field that the mesh cannot carry might take a millionth of its energy.
  bool is_braked() const {
    return coupling() * stay_ / (least_sigma(0) * std::max(least_sigma(2), bunch_.sigmas.z)) >
           1e-6 * (bunch_.gamma - 1) * species_.mass;
  }

  void refuse(const std::string& problem) const {
    if (setup_.is_resumed || knob("K_ALL", 0) > 0) return;
    throw parallel::SharedError(InputError(set_.origin, problem).what(), ExitStatus::bad_input);
  }

  /// The size of the elements that would resolve it along an axis.
  std::string size_for(int axis) const {
    return format_quantity(
        rounded(0.9 * bunch_.element_sizes[axis] * bunch_.sigmas[axis] / least_sigma(axis)), "m");
  }

  void require_a_resolved_bunch() const {
    // A stream's length says nothing before it is accelerated.
    const int axes = bunch_.is_timed && !bunch_.is_relativistic() ? 2 : 3;
    int worst = 0;
    for (int axis = 1; axis < axes; ++axis) {
      if (bunch_.sigmas[axis] / least_sigma(axis) < bunch_.sigmas[worst] / least_sigma(worst)) worst = axis;
    }
    const double share = bunch_.sigmas[worst] / least_sigma(worst);
    if (share >= 1) return;
    if (share < 1e-4) {
      return refuse(fmt::format(
          R"(this charge has no extent along {}, so no mesh can give the force that it exerts on itself. Give it a "position_spread" of at least {}, or make it "one_way".)",
          format_point(bunch_.axes[worst]), format_quantity(rounded(1.1 * least_sigma(worst)), "m")));
    }
    refuse(fmt::format(
        R"(this charge expands in its own field, which the mesh cannot carry: its rms size is {}, in elements of {}. Where it flies, use a mesh size of {} or less at this order, and a count of {:.0f} or more.)",
        format_quantity(bunch_.sigmas[worst], "m"), format_quantity(bunch_.element_sizes[worst], "m"),
        size_for(worst), std::max(bunch_.count, 20000.0)));
  }

  void require_a_resolved_length() const {
    if (bunch_.sigmas.z >= least_sigma(2)) return;
    refuse(fmt::format(
        R"(this bunch is {} long (rms), and the mesh carries the field of one of {}. The scheme's damping would brake it. {}, or make it "one_way". A "wake" monitor takes a rigid bunch.)",
        format_quantity(bunch_.sigmas.z, "m"), format_quantity(least_sigma(2), "m"),
        bunch_.sigmas.z > 1e-4 * least_sigma(2)
            ? "Along its way, use a mesh size of " + size_for(2) + " or less"
            : "Give it a length"));
  }

  double radius_of_a_beam() const {
    double square = 0;
    for (const int axis : {0, 1})
      square = std::max(square, std::pow(least_sigma(axis), 2) - std::pow(bunch_.sigmas[axis], 2));
    // A cloud's mean square along one axis is a tenth of its radius squared.
    return square > 0 ? rounded(std::sqrt(10 * square)) : 0;
  }

  /// The upwind flux damps the part of a point charge's field that is not smooth, which acts as a friction.
  void require_enough_particles() const {
    if (bunch_.is_timed && bunch_.beta == 0) return;
    const dg::Discretisation& space = setup_.space;
    double friction = 0;
    for (const MeshParticle& each : loaded_.inside) {
      if (each.kind != bunch_.kind) continue;
      friction += each.weight * each.weight /
                  std::pow(6 * volume_of(space.part.elements[each.element].corners), 2.0 / 3);
    }
    const double share = knob("K_DRAG", 1) * std::pow(space.scheme.order + 1, 2) * space.ranks.sum(friction) *
                         coupling() * stay_ / (bunch_.weight * bunch_.weight * bunch_.gamma * species_.mass);
    if (knob("K_ALL", 0) > 0) setup_.log.info(fmt::format("drag {}", share));
    constexpr double intolerable = 0.1, small = 0.02;
    if (share < intolerable) return;
    refuse(
        fmt::format("the scheme damps the noise of so few macroparticles, which would take about {:.0f}% of "
                    "their energy. Use a count of {:.0f} or more, or a shorter run.",
                    -100 * std::expm1(-share), rounded(bunch_.count * share / small)));
  }

  const BunchShape& bunch_;
  const LoadedParticles& loaded_;
  const PicSetup& setup_;
  const Species& species_;
  const ParticleSettings& set_;
  double stay_;  // how long it is in the mesh, as c t
};

}  // namespace

double radius_for(const BunchShape& bunch, const LoadedParticles& loaded, const PicSetup& setup,
                  double end_time) {
  return Judge(bunch, loaded, setup, end_time).radius();
}

}  // namespace curlew::particles
