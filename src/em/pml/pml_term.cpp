#include "em/pml/pml_term.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "cpu/pml_kernel.hpp"
#include "cuda/pml_kernel.hpp"
#include "dg/space/element_rates.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"
#include "em/materials/medium_term.hpp"
#include "em/pml/backward_waves.hpp"
#include "em/pml/pml_shape.hpp"
#include "physics/pml.hpp"

namespace curlew::em {
namespace {

/// The frequency shift over the lowest frequency to absorb.
constexpr double shift_share = 0.3;

/// The PML's conductivity profile σ and complex frequency shift α, in the solver's units.
class Profile {
 public:
  Profile(PmlShape shape, const std::optional<Band>& band, const dg::Discretisation& space)
      : shape_(std::move(shape)) {
    // σ must be the same in all of the PML's media, so the fastest medium sets it.
    double speed = 0;
    for (const dg::MaterialSettings& each : space.media.materials()) {
      if (each.material.is_pml) speed = std::max(speed, each.material.speed());
    }
    strength_times_thickness_ = (power + 1) * speed * space.scales.metres() * std::log(1 / reflection) / 2;

    // The PML is transparent below ω = α, but with α = 0 static fields grow and near fields are not absorbed.
    shift_ = band ? two_pi * space.scales.seconds() * pml_shift_hertz(*band) : shift_share;
  }

  const PmlShape& shape() const { return shape_; }
  double shift() const { return shift_; }

  Vec3<double> strengths_at(const Point& position) const {
    Vec3<double> strengths{};
    for (const PmlShape::Side& side : shape_.sides) {
      const double depth = side.depth_of(position);
      if (depth <= shape_.tolerance) continue;
      strengths[side.axis] =
          strength_times_thickness_ / side.thickness * std::pow(std::min(depth / side.thickness, 1.0), power);
    }
    return strengths;
  }

 private:
  static constexpr double power = 2;
  static constexpr double reflection = 1e-5;  // at normal incidence, before discretisation

  PmlShape shape_;
  double strength_times_thickness_;
  double shift_;
};

/// Groups the PML elements of one LTS level and material that run the same kernel.
struct PmlKind {
  int level;
  int material;
  kernels::PmlPart part;
  bool is_turned;

  auto operator<=>(const PmlKind&) const = default;
};

PmlKind kind_of(const mesh::PartElement& element, const Profile& profile, const dg::Discretisation& space) {
  const element::Shape shape = space.part.shape(element);
  int crossing = 1;
  for (const Barycentric& point : space.element.quadrature().points) {
    const Vec3<double> sigma = profile.strengths_at(shape.position(point));
    crossing = std::max(crossing, (sigma.x > 0 ? 1 : 0) + (sigma.y > 0 ? 1 : 0) + (sigma.z > 0 ? 1 : 0));
  }
  return {element.level, space.media.material_number(element.regions),
          static_cast<kernels::PmlPart>(crossing - 1),
          shape.is_curved() || profile.shape().axes != Tensor::identity()};
}

template <class T, class Kernel>
class PmlTerm final : public dg::Term<T> {
 public:
  PmlTerm(const dg::Discretisation& space, const Profile& profile, const PmlKind& kind,
          const std::vector<int>& elements)
      : kernel_(space.device, space.element),
        slots_(space.tiling.slots(elements)),
        elements_(space.device, slots_),
        owners_(checkpoint::as_owners(elements)),
        name_(fmt::format("layer_{}_{}", kind.material, static_cast<int>(kind.part))),
        part_(kind.part),
        shift_(static_cast<T>(profile.shift())),
        medium_(space, space.media.materials()[kind.material].material),
        geometry_table_{
            element::quadrature_points(space.scheme.order),
            kernels::PmlAdes<T>::strength_numbers + (kind.is_turned ? kernels::PmlAdes<T>::turn_numbers : 0)},
        memory_table_{geometry_table_.points,
                      field_components + w_count(part_) + medium_.numbers_per_node()} {
    const dg::Material& material = space.media.materials()[kind.material].material;
    const Tensor& axes = profile.shape().axes;
    const Tensor permittivity = axes * material.permittivity.tensor() * transposed(axes);
    inverse_permittivity_ =
        convert<T>(Vec3<double>{1 / permittivity.x.x, 1 / permittivity.y.y, 1 / permittivity.z.z});

    std::vector<T> geometry(geometry_table_.size(entries()));
    const int stride = geometry_table_.stride();
    rates_.resize(padded_to(kernels::tile_size, entries()));
    // Padding lanes have no fields, but their matrices are inverted too, so they repeat the last element.
#pragma omp parallel for
    for (int entry = 0; entry < padded_to(kernels::tile_size, entries()); ++entry) {
      const mesh::PartElement& element = space.part.elements[elements[std::min(entry, entries() - 1)]];
      const element::Shape shape = space.part.shape(element);
      double decay = 0;
      for (int point = 0; point < geometry_table_.points; ++point) {
        const auto set_row = [&](int row, const Vec3<double>& values) {
          kernels::store_vector(&geometry[geometry_table_.first(entry, point) + 3L * row * stride], stride,
                                convert<T>(values));
        };
        const Barycentric& at = space.element.quadrature().points[point];
        const Vec3<double> sigma = profile.strengths_at(shape.position(at));
        set_row(0, sigma);
        decay = std::max(decay, sigma.x + sigma.y + sigma.z - std::min({sigma.x, sigma.y, sigma.z}));
        if (!kind.is_turned) continue;
        const Tensor turn = axes * dg::PiolaMap{shape.deformation(at)}.from_stored();
        set_row(1, turn.x);
        set_row(2, turn.y);
        set_row(3, turn.z);
      }
      rates_[entry] = {dg::radius_bound(crossing_rate(element, space), space.scheme.order),
                       decay + profile.shift()};
    }
    geometry_ = device::Buffer<T>(space.device, geometry);
  }

  std::int64_t state_size() const override { return memory_table_.size(entries()); }

  dg::StateTable state_table() const override {
    const kernels::PointTable& table = memory_table_;
    const auto start_of = [&](int entry) { return table.first(entry, 0); };
    return {name_,
            checkpoint::RowLayout::of(owners_, start_of,
                                      {{table.numbers, table.stride()}, {table.points, kernels::tile_size}})};
  }

  /// PML elements are usually coarse, and then do not tighten the CFL limit at all.
  double radius_with(double bare_radius) const override {
    double radius = bare_radius;
    for (const ElementRates& own : rates_) {
      radius = std::max(radius, std::min(own.waves, bare_radius) + own.decay);
    }
    return radius;
  }

  std::optional<dg::Bulk<T>> bulk() const override {
    return dg::Bulk<T>{{.is_pml = true, .pml = ades(), .column_size = state_size()}, slots_};
  }

  void add_rates(const dg::TermInput<T>& input, const kernels::RateSink<T>& rates) const override {
    kernel_({entries(), input.columns, elements_.data(), ades(), input.fields, rates, input.state});
  }

 private:
  struct ElementRates {
    double waves, decay;
  };

  int entries() const { return static_cast<int>(elements_.size()); }
  kernels::PmlAdes<T> ades() const {
    return {part_,  geometry_.data(), geometry_table_,      memory_table_,
            shift_, medium_.view(),   inverse_permittivity_};
  }

  Kernel kernel_;
  std::vector<int> slots_;
  device::Buffer<int> elements_;
  std::vector<mesh::LocalFace> owners_;
  std::string name_;
  kernels::PmlPart part_;
  T shift_;
  MediumData<T> medium_;
  kernels::PointTable geometry_table_, memory_table_;
  Vec3<T> inverse_permittivity_;
  device::Buffer<T> geometry_;
  std::vector<ElementRates> rates_;
};

template <class T>
using CpuPmlTerm = PmlTerm<T, kernels::cpu::PmlKernel<T>>;
template <class T>
using GpuPmlTerm = PmlTerm<T, kernels::gpu::PmlKernel<T>>;

void add_pml_term(dg::Solver& solver, const Profile& profile, const PmlKind& kind,
                  const std::vector<int>& elements) {
  const dg::Discretisation& space = solver.space();
  if constexpr (device::built_with_cuda) {
    if (space.device.backend() == device::Backend::cuda) {
      return add_term<GpuPmlTerm>(solver, kind.level, space, profile, kind, elements);
    }
  }
  add_term<CpuPmlTerm>(solver, kind.level, space, profile, kind, elements);
}

/// A wave decays completely within the PML, which therefore needs enough nodes across its thickness.
void point_out_thin_pmls(const PmlShape& shape, const dg::Discretisation& space, Log& log) {
  constexpr double fewest_nodes = 3;
  for (const PmlShape::Side& side : shape.sides) {
    double elements = 0;
    double extents = 0;
    for (const mesh::PartElement& element : space.part.elements) {
      if (!space.media.material(element.regions).is_pml || side.depth_of(centroid_of(element.corners)) <= 0) {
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
void point_out_changes_of_medium(const dg::Discretisation& space, Log& log) {
  std::optional<std::string> change;
  for (const mesh::LocalFace& face : faces_into_pml(space.part, space.media)) {
    const mesh::GroupSet before = space.part[face.element].regions,
                         within = space.part.neighbour(face).regions;
    dg::Material absorbing = space.media.material(before);
    absorbing.is_pml = true;
    if (absorbing == space.media.material(within)) continue;
    const mesh::Groups& regions = space.part.outline.regions;
    change = fmt::format(
        "region {} meets the PML {}, which has another medium, so waves reflect there. Give the PML the same "
        "values.",
        regions.describe(before), regions.describe(within));
    break;
  }
  if (const auto any = space.ranks.first_of(change)) log.warn(*any);
}

}  // namespace

double pml_shift_hertz(const Band& band) { return shift_share * std::max(band.low, band.high / 50); }

void add_pml_terms(dg::Solver& solver, const std::optional<Band>& band, Log& log) {
  const dg::Discretisation& space = solver.space();
  const std::optional<PmlShape> shape = find_pml_shape(space);
  if (!shape) return;
  refuse_backward_waves(space, band);
  const auto [thinnest, thickest] = std::ranges::minmax_element(shape->sides, {}, &PmlShape::Side::thickness);
  const std::string least = format_quantity(thinnest->thickness, "m");
  const std::string most = format_quantity(thickest->thickness, "m");
  log.info(fmt::format("PML: on {}, {} thick", counted(std::ssize(shape->sides), "side", "sides"),
                       least == most ? least : least + " to " + most));
  point_out_thin_pmls(*shape, space, log);
  point_out_changes_of_medium(space, log);

  space.ranks.together([&] {
    const Profile profile(*shape, band, space);
    std::map<PmlKind, std::vector<int>> groups;
    for (int index = 0; index < space.part.size(); ++index) {
      const mesh::PartElement& element = space.part.elements[index];
      if (space.media.material(element.regions).is_pml) {
        groups[kind_of(element, profile, space)].push_back(index);
      }
    }
    for (const auto& [kind, elements] : groups) add_pml_term(solver, profile, kind, elements);
  });
}

}  // namespace curlew::em
