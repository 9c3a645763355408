#include "maxwell/layer_term.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "device/launch.hpp"
#include "maxwell/bending.hpp"
#include "maxwell/element_rates.hpp"
#include "maxwell/layer_shape.hpp"
#include "maxwell/medium_data.hpp"
#include "maxwell/pipeline.hpp"
#include "physics/matched_layer.hpp"

namespace curlew {
namespace {

double knob(const char* name, double usual) { return getenv(name) ? atof(getenv(name)) : usual; }  // KNOB

/// The layers' σ and α, in the solver's units.
class Profile {
 public:
  Profile(LayerShape shape, const std::optional<Band>& band, const Discretisation& space)
      : shape_(std::move(shape)) {
    // σ must not change from one medium to the next, so the fastest sets it.
    double speed = 0;
    for (const MaterialSettings& each : space.media.materials()) {
      if (each.material.is_layer) speed = std::max(speed, each.material.speed());
    }
    strength_times_thickness_ = (power + 1) * speed * space.scales.metres() * std::log(1 / reflection) / 2;

    // Below α a layer lets waves through. Without it, static fields grow and near fields are not absorbed.
    const double lowest = band ? two_pi * space.scales.seconds() * std::max(band->low, band->high / 50) : 1;
    shift_ = lowest * knob("SHIFT", 0.25);
  }

  const LayerShape& shape() const { return shape_; }
  double shift() const { return shift_; }

  Vec3<double> strengths_at(const Point& position) const {
    Vec3<double> strengths{};
    for (const LayerShape::Side& side : shape_.sides) {
      const double depth = side.depth_of(position);
      if (depth <= shape_.tolerance) continue;
      strengths[side.axis] =
          strength_times_thickness_ / side.thickness * std::pow(std::min(depth / side.thickness, 1.0), power);
    }
    return strengths;
  }

 private:
  double power = knob("POWER", 2);
  double reflection = knob("REFL", 1e-5);  // at normal incidence, before discretisation

  LayerShape shape_;
  double strength_times_thickness_;
  double shift_;
};

/// Elements of one material that take the same kernel.
struct LayerKind {
  int material;
  bool has_edges;
  bool is_turned;

  auto operator<=>(const LayerKind&) const = default;
};

LayerKind kind_of(const PartElement& element, const Profile& profile, const Discretisation& space) {
  const Shape shape = space.part.shape(element);
  const auto is_in_two_layers = [&](const Barycentric& node) {
    const Vec3<double> sigma = profile.strengths_at(shape.position(node));
    return sigma.x * sigma.y + sigma.y * sigma.z + sigma.z * sigma.x > 0;
  };
  return {space.media.material_number(element.regions),
          std::any_of(space.element.nodes().begin(), space.element.nodes().end(), is_in_two_layers),
          shape.is_curved() || profile.shape().axes != Tensor::identity()};
}

template <class T>
class LayerTerm final : public Term<T> {
 public:
  LayerTerm(const Discretisation& space, const Profile& profile, const LayerKind& kind,
            const std::vector<int>& elements)
      : device_(space.device),
        items_{static_cast<int>(elements.size()), space.element.node_count()},
        elements_(device_, elements),
        has_edges_(kind.has_edges),
        shift_(static_cast<T>(profile.shift())),
        medium_(space, space.media.materials()[kind.material].material) {
    const Material& material = space.media.materials()[kind.material].material;
    const Tensor& axes = profile.shape().axes;
    const Tensor permittivity = axes * material.permittivity.tensor() * transposed(axes);
    inverse_permittivity_ =
        convert<T>(Vec3<double>{1 / permittivity.x.x, 1 / permittivity.y.y, 1 / permittivity.z.z});

    std::vector<T> strengths(3 * items_.count());
    std::vector<Mat3<T>> to_axes(kind.is_turned ? items_.count() : 0);
    for (int entry = 0; entry < items_.entries; ++entry) {
      const PartElement& element = space.part.elements[elements[entry]];
      const Shape shape = space.part.shape(element);
      double decay = 0;
      for (int node = 0; node < items_.nodes; ++node) {
        const Barycentric& at = space.element.nodes()[node];
        const Vec3<double> sigma = profile.strengths_at(shape.position(at));
        const std::int64_t item = items_.number(entry, node);
        for (int axis = 0; axis < 3; ++axis) {
          strengths[axis * items_.count() + item] = static_cast<T>(sigma[axis]);
        }
        if (kind.is_turned) to_axes[item] = convert<T>(axes * Bending{shape.bending(at)}.from_stored());
        decay = std::max(decay, sigma.x + sigma.y + sigma.z - std::min({sigma.x, sigma.y, sigma.z}));
      }
      rates_.push_back(
          {radius_bound(crossing_rate(element, space), space.scheme.order), decay + profile.shift()});
    }
    strengths_ = Buffer<T>(device_, strengths);
    to_axes_ = Buffer<Mat3<T>>(device_, to_axes);
  }

  std::int64_t state_size() const override {
    const int own = has_edges_ ? LayerEdges<T>::own_numbers : LayerSides<T>::own_numbers;
    return (own + medium_.numbers_per_node()) * items_.count();
  }

  /// Layers are mostly coarse, and then do not shorten the step at all.
  double radius_with(double bare_radius) const override {
    double radius = bare_radius;
    for (const ElementRates& own : rates_) {
      radius = std::max(radius, std::min(own.waves, bare_radius) + own.decay);
    }
    return radius;
  }

  void add_rates(const TermInput<T>& input, const RateSink<T>& rates) const override {
    has_edges_ ? launch<LayerEdges<T>>(input, rates) : launch<LayerSides<T>>(input, rates);
  }

 private:
  struct ElementRates {
    double waves, decay;
  };

  template <class Kernel>
  void launch(const TermInput<T>& input, const RateSink<T>& rates) const {
    for_each(device_, items_.count(),
             Kernel{items_, elements_.data(), strengths_.data(), shift_, to_axes_.data(), medium_.view(),
                    inverse_permittivity_, input.fields, rates, input.state});
  }

  Device& device_;
  NodeItems items_;
  Buffer<int> elements_;
  bool has_edges_;
  T shift_;
  MediumData<T> medium_;
  Vec3<T> inverse_permittivity_;
  Buffer<T> strengths_;
  Buffer<Mat3<T>> to_axes_;
  std::vector<ElementRates> rates_;
};

/// A layer takes the whole of a wave's decay within its own elements, so it needs enough nodes across.
void point_out_thin_layers(const LayerShape& shape, const Discretisation& space, Log& log) {
  constexpr double fewest_nodes = 3;
  for (const LayerShape::Side& side : shape.sides) {
    double elements = 0;
    double extents = 0;
    for (const PartElement& element : space.part.elements) {
      if (!space.media.material(element.regions).is_layer ||
          side.depth_of(centroid_of(element.corners)) <= 0) {
        continue;
      }
      const auto [least, most] =
          std::minmax({side.depth_of(element.corners[0]), side.depth_of(element.corners[1]),
                       side.depth_of(element.corners[2]), side.depth_of(element.corners[3])});
      elements += volume_of(element.corners);
      extents += volume_of(element.corners) * (most - least);
    }
    const double across = side.thickness * space.ranks.sum(elements) / space.ranks.sum(extents);
    if (across * space.scheme.order >= fewest_nodes * knob("THIN", 1.3)) continue;
    log.warn(
        fmt::format("the PML towards {} is only {:.2g} elements of order {} thick, so it will reflect. Make "
                    "it thicker, or raise the order.",
                    format_point(side.outward), across, space.scheme.order));
    return;
  }
}

}  // namespace

void add_layer_terms(Solver& solver, const std::optional<Band>& band, Log& log) {
  const Discretisation& space = solver.space();
  const std::optional<LayerShape> shape = find_layer_shape(space);
  if (!shape) return;
  const auto [thinnest, thickest] =
      std::minmax_element(shape->sides.begin(), shape->sides.end(),
                          [](const auto& a, const auto& b) { return a.thickness < b.thickness; });
  const std::string least = format_quantity(thinnest->thickness, "m");
  const std::string most = format_quantity(thickest->thickness, "m");
  log.info(fmt::format("PML: on {}, {} thick", counted(std::ssize(shape->sides), "side", "sides"),
                       least == most ? least : least + " to " + most));
  point_out_thin_layers(*shape, space, log);

  space.ranks.together([&] {
    const Profile profile(*shape, band, space);
    std::map<LayerKind, std::vector<int>> groups;
    for (int index = 0; index < space.part.size(); ++index) {
      const PartElement& element = space.part.elements[index];
      if (space.media.material(element.regions).is_layer) {
        groups[kind_of(element, profile, space)].push_back(index);
      }
    }
    for (const auto& [kind, elements] : groups) {
      add_term<LayerTerm>(solver.pipeline(), space, profile, kind, elements);
    }
  });
}

}  // namespace curlew
