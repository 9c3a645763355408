#include "maxwell/layer_term.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "cpu/layer_kernel.hpp"
#include "cuda/layer_kernel.hpp"
#include "maxwell/backward_waves.hpp"
#include "maxwell/bending.hpp"
#include "maxwell/element_rates.hpp"
#include "maxwell/layer_shape.hpp"
#include "maxwell/medium_data.hpp"
#include "maxwell/system.hpp"
#include "physics/matched_layer.hpp"

namespace curlew {
namespace {

/// The PML's conductivity profile σ and complex frequency shift α, in the solver's units.
class Profile {
 public:
  Profile(LayerShape shape, const std::optional<Band>& band, const Discretisation& space)
      : shape_(std::move(shape)) {
    // σ must be the same in all of the PML's media, so the fastest medium sets it.
    double speed = 0;
    for (const MaterialSettings& each : space.media.materials()) {
      if (each.material.is_layer) speed = std::max(speed, each.material.speed());
    }
    strength_times_thickness_ = (power + 1) * speed * space.scales.metres() * std::log(1 / reflection) / 2;

    // The PML is transparent below ω = α, but with α = 0 static fields grow and near fields are not absorbed.
    const double lowest = band ? two_pi * space.scales.seconds() * std::max(band->low, band->high / 50) : 1;
    shift_ = shift_share * lowest;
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
  static constexpr double power = 2;
  static constexpr double shift_share = 0.3;
  static constexpr double reflection = 1e-5;  // at normal incidence, before discretisation

  LayerShape shape_;
  double strength_times_thickness_;
  double shift_;
};

/// Groups the PML elements of one LTS level and material that run the same kernel.
struct LayerKind {
  int level;
  int material;
  LayerPart part;
  bool is_turned;

  auto operator<=>(const LayerKind&) const = default;
};

LayerKind kind_of(const PartElement& element, const Profile& profile, const Discretisation& space) {
  const Shape shape = space.part.shape(element);
  int crossing = 1;
  for (const Barycentric& point : space.element.quadrature().points) {
    const Vec3<double> sigma = profile.strengths_at(shape.position(point));
    crossing = std::max(crossing, (sigma.x > 0 ? 1 : 0) + (sigma.y > 0 ? 1 : 0) + (sigma.z > 0 ? 1 : 0));
  }
  return {element.level, space.media.material_number(element.regions), static_cast<LayerPart>(crossing - 1),
          shape.is_curved() || profile.shape().axes != Tensor::identity()};
}

template <class T, class Kernel>
class LayerTerm final : public Term<T> {
 public:
  LayerTerm(const Discretisation& space, const Profile& profile, const LayerKind& kind,
            const std::vector<int>& elements)
      : kernel_(space.device, space.element),
        elements_(space.device, space.tiling.slots(elements)),
        owners_(as_owners(elements)),
        name_(fmt::format("layer_{}_{}", kind.material, static_cast<int>(kind.part))),
        part_(kind.part),
        shift_(static_cast<T>(profile.shift())),
        medium_(space, space.media.materials()[kind.material].material),
        geometry_table_{
            quadrature_points(space.scheme.order),
            MatchedLayer<T>::strength_numbers + (kind.is_turned ? MatchedLayer<T>::turn_numbers : 0)},
        memory_table_{geometry_table_.points,
                      field_components + w_count(part_) + medium_.numbers_per_node()} {
    const Material& material = space.media.materials()[kind.material].material;
    const Tensor& axes = profile.shape().axes;
    const Tensor permittivity = axes * material.permittivity.tensor() * transposed(axes);
    inverse_permittivity_ =
        convert<T>(Vec3<double>{1 / permittivity.x.x, 1 / permittivity.y.y, 1 / permittivity.z.z});

    std::vector<T> geometry(geometry_table_.size(entries()));
    const int stride = geometry_table_.stride();
    rates_.resize(padded_to(tile_size, entries()));
    // Padding lanes have no fields, but their matrices are inverted too, so they repeat the last element.
#pragma omp parallel for
    for (int entry = 0; entry < padded_to(tile_size, entries()); ++entry) {
      const PartElement& element = space.part.elements[elements[std::min(entry, entries() - 1)]];
      const Shape shape = space.part.shape(element);
      double decay = 0;
      for (int point = 0; point < geometry_table_.points; ++point) {
        const auto set_row = [&](int row, const Vec3<double>& values) {
          store_vector(&geometry[geometry_table_.first(entry, point) + 3L * row * stride], stride,
                       convert<T>(values));
        };
        const Barycentric& at = space.element.quadrature().points[point];
        const Vec3<double> sigma = profile.strengths_at(shape.position(at));
        set_row(0, sigma);
        decay = std::max(decay, sigma.x + sigma.y + sigma.z - std::min({sigma.x, sigma.y, sigma.z}));
        if (!kind.is_turned) continue;
        const Tensor turn = axes * Bending{shape.bending(at)}.from_stored();
        set_row(1, turn.x);
        set_row(2, turn.y);
        set_row(3, turn.z);
      }
      rates_[entry] = {radius_bound(crossing_rate(element, space), space.scheme.order),
                       decay + profile.shift()};
    }
    geometry_ = Buffer<T>(space.device, geometry);
  }

  std::int64_t state_size() const override { return memory_table_.size(entries()); }

  StateTable state_table() const override {
    const PointTable& table = memory_table_;
    const auto start_of = [&](int entry) { return table.first(entry, 0); };
    return {name_,
            RowLayout::of(owners_, start_of, {{table.numbers, table.stride()}, {table.points, tile_size}})};
  }

  /// PML elements are usually coarse, and then do not tighten the CFL limit at all.
  double radius_with(double bare_radius) const override {
    double radius = bare_radius;
    for (const ElementRates& own : rates_) {
      radius = std::max(radius, std::min(own.waves, bare_radius) + own.decay);
    }
    return radius;
  }

  bool is_of_medium() const override { return true; }

  void add_rates(const TermInput<T>& input, const RateSink<T>& rates) const override {
    kernel_({entries(), elements_.data(), part_, geometry_.data(), geometry_table_, memory_table_, shift_,
             medium_.view(), inverse_permittivity_, input.fields, rates, input.state});
  }

 private:
  struct ElementRates {
    double waves, decay;
  };

  int entries() const { return static_cast<int>(elements_.size()); }

  Kernel kernel_;
  Buffer<int> elements_;
  std::vector<LocalFace> owners_;
  std::string name_;
  LayerPart part_;
  T shift_;
  MediumData<T> medium_;
  PointTable geometry_table_, memory_table_;
  Vec3<T> inverse_permittivity_;
  Buffer<T> geometry_;
  std::vector<ElementRates> rates_;
};

template <class T>
using CpuLayerTerm = LayerTerm<T, cpu::LayerKernel<T>>;
template <class T>
using GpuLayerTerm = LayerTerm<T, gpu::LayerKernel<T>>;

void add_layer_term(Solver& solver, const Profile& profile, const LayerKind& kind,
                    const std::vector<int>& elements) {
  const Discretisation& space = solver.space();
  if constexpr (built_with_cuda) {
    if (space.device.backend() == Backend::cuda) {
      return add_term<GpuLayerTerm>(solver, kind.level, space, profile, kind, elements);
    }
  }
  add_term<CpuLayerTerm>(solver, kind.level, space, profile, kind, elements);
}

/// A wave decays completely within the PML, which therefore needs enough nodes across its thickness.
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
    if (across * space.scheme.order >= fewest_nodes) continue;
    log.warn(
        fmt::format("the PML towards {} is only {:.2g} elements of order {} thick, so it will reflect. Make "
                    "it thicker, or raise the order.",
                    format_point(side.outward), across, space.scheme.order));
    return;
  }
}

/// A PML is reflectionless only towards the medium that it is filled with.
void point_out_changes_of_medium(const Discretisation& space, Log& log) {
  std::optional<std::string> change;
  for (const LocalFace& face : faces_into_layers(space)) {
    const GroupSet before = space.part[face.element].regions, within = space.part.beyond(face).regions;
    Material absorbing = space.media.material(before);
    absorbing.is_layer = true;
    if (absorbing == space.media.material(within)) continue;
    const Groups& regions = space.part.outline.regions;
    change = fmt::format(
        "region {} meets the PML {}, which has another medium, so waves reflect there. Give the PML the same "
        "values.",
        regions.describe(before), regions.describe(within));
    break;
  }
  if (const auto any = space.ranks.first_of(change)) log.warn(*any);
}

}  // namespace

void add_layer_terms(Solver& solver, const std::optional<Band>& band, Log& log) {
  const Discretisation& space = solver.space();
  const std::optional<LayerShape> shape = find_layer_shape(space);
  if (!shape) return;
  refuse_backward_waves(space, band);
  const auto [thinnest, thickest] =
      std::minmax_element(shape->sides.begin(), shape->sides.end(),
                          [](const auto& a, const auto& b) { return a.thickness < b.thickness; });
  const std::string least = format_quantity(thinnest->thickness, "m");
  const std::string most = format_quantity(thickest->thickness, "m");
  log.info(fmt::format("PML: on {}, {} thick", counted(std::ssize(shape->sides), "side", "sides"),
                       least == most ? least : least + " to " + most));
  point_out_thin_layers(*shape, space, log);
  point_out_changes_of_medium(space, log);

  space.ranks.together([&] {
    const Profile profile(*shape, band, space);
    std::map<LayerKind, std::vector<int>> groups;
    for (int index = 0; index < space.part.size(); ++index) {
      const PartElement& element = space.part.elements[index];
      if (space.media.material(element.regions).is_layer) {
        groups[kind_of(element, profile, space)].push_back(index);
      }
    }
    for (const auto& [kind, elements] : groups) add_layer_term(solver, profile, kind, elements);
  });
}

}  // namespace curlew
