#include "particles/space_charge/resolution.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"

namespace curlew::particles {
namespace {

class Judge {
 public:
  Judge(const BunchShape& bunch, const LoadedParticles& loaded, const PicSetup& setup, double end_time)
      : bunch_(bunch),
        loaded_(loaded),
        setup_(setup),
        species_(loaded.kinds[bunch.kind].species),
        set_(setup.sets[loaded.kinds[bunch.kind].set]) {
    const Bounds& bounds = setup.space.part.outline.bounds;
    const bool is_periodic =
        setup.space.media.has_walls_that([](const dg::Boundary& wall) { return wall.is_periodic(); });
    const double crossing = norm(bounds.max - bounds.min) / bunch.beta;
    stay_ =
        std::min(si::c0 * end_time, is_periodic || set_.source.fills_the_model ? Bounds::infinity : crossing);
    // The choice of discs must outlast a resume with another end.
    constexpr double turns = 100;
    longest_stay_ = (is_periodic ? turns : 1) * crossing;
  }

  double radius() const {
    const bool is_bunch = !set_.source.fills_the_model;
    const bool is_beam = is_bunch && bunch_.is_relativistic() && is_braked();
    if (constexpr double noticeable = 0.01; is_bunch && !set_.is_neutralised && growth() > noticeable) {
      require_a_resolved_bunch();
    }
    if (!is_beam) require_enough_particles();
    if (set_.radius) return *set_.radius;
    if (!is_beam) return 0;
    require_a_resolved_length();
    return radius_of_a_beam();
  }

 private:
  /// The finest detail that the polynomials have along an axis.
  double detail(int axis) const { return bunch_.element_sizes[axis] / (setup_.space.scheme.order + 1); }
  /// The least rms size that the mesh carries, in such details. The force within a bunch is the rest of a
  /// cancellation between E and B, which takes more for a higher γ.
  double least_details(double gamma = 1) const {
    return std::max(bunch_.is_relativistic() ? 1.3 : 0.9, 0.9 * std::pow(gamma, 0.43));
  }
  /// The same in metres. A bunch that spans the mesh has no edge to resolve.
  double least_sigma(int axis, double gamma = 1) const {
    return std::min(bunch_.spanning_sigmas[axis], least_details(gamma) * detail(axis));
  }

  /// A particle's potential energy in the field of the whole bunch, times their distance, in eV m.
  double coupling() const {
    return volt_metres_per_charge * bunch_.weight * species_.charge * species_.charge;
  }

  /// Roughly the share by which its own field changes its size.
  double growth() const {
    Point sizes{};
    for (int axis = 0; axis < 3; ++axis) sizes[axis] = std::max(bunch_.sigmas[axis], least_sigma(axis) / 4);
    sizes.z *= bunch_.gamma;
    const auto [least, most] =
        std::minmax({sizes.x, sizes.y, bunch_.is_timed ? std::max(sizes.z, sizes.x) : sizes.z});
    const double force = 0.2 * coupling() / (std::max(sizes.x, sizes.y) * most);
    return force / (2 * species_.mass) * std::pow(stay_ / bunch_.gamma, 2) / least;
  }

  /// Whether the field that the mesh cannot carry might take a millionth of its energy.
  bool is_braked() const {
    return coupling() * longest_stay_ / (least_sigma(0) * std::max(least_sigma(2), bunch_.sigmas.z)) >
           1e-6 * (bunch_.gamma - 1) * species_.mass;
  }

  void refuse(const std::string& problem) const {
    if (setup_.is_resumed) return;
    throw parallel::SharedError(InputError(set_.origin, problem).what(), ExitStatus::bad_input);
  }

  /// The size of the elements that would resolve it along an axis.
  double size_for(int axis, double gamma) const {
    return rounded(0.9 * (setup_.space.scheme.order + 1) * bunch_.sigmas[axis] / least_details(gamma));
  }

  void require_a_resolved_bunch() const {
    // An error in the force counts less where the force does little.
    const double gamma = std::lerp(1, bunch_.gamma, std::min(growth(), 1.0));
    const auto share_along = [&](int axis) { return bunch_.sigmas[axis] / least_sigma(axis, gamma); };
    std::array axes{0, 1, 2};
    std::ranges::stable_sort(axes, {}, share_along);
    // A stream's length says nothing before it is accelerated.
    const bool is_stream = bunch_.is_timed && !bunch_.is_relativistic();
    const int worst = axes[is_stream && (axes[0] == 2 || bunch_.beta < 1e-4) ? 1 : 0];
    const double least_count = bunch_.is_relativistic() ? rounded(2000 * gamma * gamma) : 0;
    if (share_along(worst) >= 1 && bunch_.count >= least_count) return;
    if (share_along(worst) < 1e-4) {
      return refuse(fmt::format(
          R"(this charge has no extent along {}, so no mesh can give the force that it exerts on itself. Give it a "position_spread" of at least {}, or make it "one_way".)",
          format_point(bunch_.axes[worst]), format_quantity(rounded(1.1 * least_sigma(worst)), "m")));
    }
    const std::string size =
        bunch_.is_relativistic()
            ? fmt::format("{} along its way and {} across", format_quantity(size_for(2, gamma), "m"),
                          format_quantity(std::min(size_for(0, gamma), size_for(1, gamma)), "m"))
            : format_quantity(size_for(worst, gamma), "m");
    refuse(fmt::format(
        "this charge expands in its own field, which this mesh or count cannot give: its rms size is {}, in "
        "elements of {}. Where it flies, use a mesh size of {} or less at this order, and a count of {:.0f} "
        "or more.",
        format_quantity(bunch_.sigmas[worst], "m"), format_quantity(bunch_.element_sizes[worst], "m"), size,
        std::max({bunch_.count, least_count, 20000.0})));
  }

  void require_a_resolved_length() const {
    if (bunch_.sigmas.z >= least_sigma(2)) return;
    refuse(fmt::format(
        R"(this bunch is {} long (rms), and the mesh carries the field of one of {}. The scheme's damping would brake it. {}, or make it "one_way". A "wake" monitor takes a rigid bunch.)",
        format_quantity(bunch_.sigmas.z, "m"), format_quantity(least_sigma(2), "m"),
        bunch_.sigmas.z > 1e-4 * least_sigma(2)
            ? "Along its way, use a mesh size of " + format_quantity(size_for(2, 1), "m") + " or less"
            : "Give it a length"));
  }

  double radius_of_a_beam() const {
    // The field of a thin wall, or of one thin beam among several, would brake it too.
    const bool has_thin_parts = bunch_.thickness < 0.5 * std::min(bunch_.sigmas.x, bunch_.sigmas.y);
    const Point sigmas = has_thin_parts ? Point{bunch_.thickness, bunch_.thickness, 0} : bunch_.sigmas;
    double square = 0;
    for (const int axis : {0, 1}) {
      square = std::max(square, std::pow(1.55 * detail(axis), 2) - std::pow(sigmas[axis], 2));
    }
    // A disc's mean square along one axis is a tenth of its radius squared. A beam that fills the mesh has no
    // room for one.
    const bool is_resolved = sigmas.x >= least_sigma(0) && sigmas.y >= least_sigma(1);
    return is_resolved ? 0 : rounded(std::sqrt(10 * square));
  }

  /// The share of the kinetic energy that is in the spread of the momenta within the elements.
  double thermal_share() const {
    std::vector<std::pair<double, Point>> sums(setup_.space.part.size());
    double all = 0, of_the_flow = 0;
    for (const MeshParticle& each : loaded_.inside) {
      if (std::cmp_not_equal(each.kind, bunch_.kind)) continue;
      auto& [weight, momentum] = sums[each.element];
      weight += each.weight;
      momentum = momentum + each.weight * each.momentum;
      all += each.weight * dot(each.momentum, each.momentum);
    }
    for (const auto& [weight, momentum] : sums) {
      of_the_flow += weight > 0 ? dot(momentum, momentum) / weight : 0;
    }
    all = setup_.space.ranks.sum(all);
    return all > 0 ? std::max(0.0, 1 - setup_.space.ranks.sum(of_the_flow) / all) : 0;
  }

  void require_enough_particles() const {
    // A stream from rest stays for an unknown time, and its current is quiet.
    if (bunch_.is_timed && bunch_.beta < 1e-2) return;
    const dg::Discretisation& space = setup_.space;
    double friction = 0;
    std::vector<bool> is_used(space.part.size());
    for (const MeshParticle& each : loaded_.inside) {
      if (std::cmp_not_equal(each.kind, bunch_.kind)) continue;
      friction +=
          each.weight * each.weight * friction_in(space.part.elements[each.element], space.scheme.order);
      is_used[each.element] = true;
    }
    const double elements = space.ranks.sum(static_cast<double>(std::ranges::count(is_used, true)));
    const double if_random = space.ranks.sum(friction) * species_.charge * species_.charge * stay_ /
                             (bunch_.weight * bunch_.gamma * species_.mass);
    const double thermal = set_.source.fills_the_model ? thermal_share() : 1;
    // The noise of a quiet start falls faster with the count, until heat scrambles it.
    const auto exponent_at = [&](double count) {
      return if_random * bunch_.count / count *
             std::lerp(std::min(1.0, std::sqrt(13 * elements / count)), 1.0, thermal);
    };
    constexpr double intolerable = 0.1, small = 0.02;
    if (exponent_at(bunch_.count) < intolerable) return;
    double enough = bunch_.count;
    while (exponent_at(enough) > small && enough < 1e15) enough *= 1.05;
    refuse(
        fmt::format("the scheme damps the noise of so few macroparticles, which would take about {:.0f}% of "
                    "their energy. Use a count of {:.0f} or more, or a shorter run.",
                    -100 * std::expm1(-exponent_at(bunch_.count)), rounded(enough)));
  }

  const BunchShape& bunch_;
  const LoadedParticles& loaded_;
  const PicSetup& setup_;
  const Species& species_;
  const ParticleSettings& set_;
  double stay_, longest_stay_;  // how long it is in the mesh in this run and in any, as c t
};

}  // namespace

double radius_for(const BunchShape& bunch, const LoadedParticles& loaded, const PicSetup& setup,
                  double end_time) {
  return Judge(bunch, loaded, setup, end_time).radius();
}

}  // namespace curlew::particles
