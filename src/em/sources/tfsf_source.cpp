#include "em/sources/tfsf_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numbers>
#include <span>

#include "core/text.hpp"
#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"
#include "em/sources/incident_wave.hpp"
#include "em/sources/layered_source.hpp"

namespace curlew::em {

/// A linearly polarised wave. An elliptical wave is the sum of two, one with a phase lag.
struct TfsfSource::Ray {
  Vec3<double> direction;
  EH<double> fields;  // in the solver's units
  signal::Waveform waveform;
  double lag;
  double start;  // the wavefront's position along `direction` at t = 0, in metres
};

class TfsfSource::AimedTerm {
 public:
  virtual ~AimedTerm() = default;
  /// The rays must have the waveforms that the term was made with.
  virtual void aim(int column, const std::vector<Ray>& rays) = 0;
};

namespace {

using Ray = TfsfSource::Ray;

double first_contact(const Vec3<double>& direction, const dg::Surface& surface,
                     const dg::Discretisation& space) {
  double nearest = Bounds::infinity;
  for (const dg::SurfaceFace& own : surface.own_faces()) {
    const element::Shape shape = space.part.shape(space.part[own.face.element]);
    for (int i = 0; i < space.element.face_node_count(); ++i) {
      const Barycentric& at = space.element.nodes()[space.element.face_node(own.face.face, i)];
      nearest = std::min(nearest, dot(direction, shape.position(at)));
    }
  }
  return -space.ranks.max(-nearest);
}

/// The incident wave must satisfy the boundary condition of any wall that the TF/SF surface touches.
void check_walls(const Ray& ray, const dg::Surface& surface, const dg::LayerStack* layers,
                 const Origin& origin) {
  constexpr double within = 1e-3;
  for (const dg::Surface::Contact& contact : surface.contacts()) {
    const Vec3<double> along_wall = contact.is_magnetic() ? ray.fields.H : ray.fields.E;
    const bool fits = contact.is_periodic()
                          ? std::abs(dot(contact.normal, ray.direction)) < within
                          : contact.boundary != nullptr &&
                                norm(cross(contact.normal, along_wall)) < within * norm(along_wall);
    if (fits || (layers != nullptr && layers->is_ground(contact.normal))) continue;
    throw InputError(
        origin,
        fmt::format(
            "the wave's surface touches a wall at {} m that this wave does not fit. {} Turn the wave, or "
            "keep the surface clear of the wall.",
            format_point(contact.edge.end(0)),
            contact.is_periodic()
                ? R"(A periodic cell takes only normal incidence: "direction" must lie along its walls.)"
                : "E must be normal to a pec wall, and H to a pmc wall."));
  }
}

void check_way_in(const PlaneWave& wave, const dg::LayerStack& layers) {
  if (layers.medium_before(wave.direction) != nullptr) return;
  throw InputError(
      wave.origin,
      fmt::format(
          R"(a wave with the "direction" {} would come {}. It must come from a transparent half-space.)",
          format_point(wave.direction), layers.obstacle_to(wave.direction).value()));
}

/// A device ring buffer of waveform samples, reaching back by the wave's transit time across the surface.
class WaveformTable {
 public:
  WaveformTable(device::Device& device, const Ray& ray, double spacing, double longest_delay)
      : device_(&device),
        waveform_(ray.waveform),
        lag_(ray.lag),
        spacing_(spacing),
        reach_(static_cast<std::int64_t>(longest_delay) + IncidentWave<double>::stencil),
        samples_(device, std::bit_ceil(static_cast<std::size_t>(reach_ + 4 * margin))) {}

  /// Refills the ring if needed. Returns the stage's first time in samples, or -1 once a pulse has passed.
  double cover(const kernels::StageTime& time) {
    const double place = time.times[0] / spacing_;
    const auto whole = static_cast<std::int64_t>(place);
    const auto* const pulse = waveform_.as<signal::Pulse>();
    if (pulse != nullptr && static_cast<double>(whole - reach_) * spacing_ > pulse->duration()) return -1;
    if (first_ && whole - reach_ >= *first_ && whole + margin < *first_ + size()) return place;

    first_ = whole - reach_ - margin;
    std::vector<double> values(size());
    for (std::int64_t sample = *first_; sample < *first_ + size(); ++sample) {
      values[sample & (size() - 1)] =
          sample < 0 ? 0 : waveform_(static_cast<double>(sample) * spacing_, lag_);
    }
    device_->stream().copy(samples_.data(), values.data(), samples_.bytes());
    device_->stream().synchronize();
    return place;
  }

  /// The stage's times, in samples after the first of them.
  kernels::StageTime spread_of(kernels::StageTime time) const {
    const double first = time.times[0];
    for (double& each : time.times) each = (each - first) / spacing_;
    return time;
  }

  const double* data() const { return samples_.data(); }
  int size() const { return static_cast<int>(samples_.size()); }

 private:
  /// More samples than a step of any LTS level spans.
  static constexpr std::int64_t margin = 1 << 14;

  device::Device* device_;
  signal::Waveform waveform_;
  double lag_;
  double spacing_;
  std::int64_t reach_;
  std::optional<std::int64_t> first_;
  device::Buffer<double> samples_;
};

template <class T>
class PlaneWaveTerm final : public dg::Term<T>, public TfsfSource::AimedTerm {
 public:
  /// All columns start dark.
  PlaneWaveTerm(const dg::Discretisation& space, const dg::Surface& surface,
                const std::vector<dg::SurfaceFace>& faces, const std::vector<Ray>& rays)
      : space_(space) {
    for (const dg::SurfaceFace& outside : faces) {
      faces_.insert(faces_.end(), {{outside.face, false}, {space.part.other_side(outside.face), false}});
    }
    // Take about 40 samples per shortest period that a typical face resolves, and at least 4 per time step
    // that a formula waveform needs.
    const mesh::Sheet& sheet = surface.sheet();
    const double speed = si::c0 * surface.medium()->speed();
    const double for_the_faces =
        std::sqrt(sheet.area() / static_cast<double>(sheet.triangles().size())) / (8 * space.scheme.order);
    // A ray that is aimed later needs no longer than this to cross the surface, even where that bulges.
    const double widest = 2 * norm(sheet.bounds().max - sheet.bounds().min);
    for (Ray ray : rays) {
      ray.fields = {};
      const double metres_per_sample = std::min(for_the_faces, speed * ray.waveform.longest_step() / 4);
      const std::vector<LitNode<T>> nodes = nodes_of(ray, metres_per_sample);
      const auto last = std::ranges::max_element(nodes, {}, &LitNode<T>::delay);
      std::vector<LitNode<T>> all;
      for (int column = 0; column < space.scheme.columns; ++column) {
        all.insert(all.end(), nodes.begin(), nodes.end());
      }
      waves_.push_back(
          {{space.device, all},
           {space.device, ray, metres_per_sample / speed, std::max(last->delay, widest / metres_per_sample)},
           metres_per_sample});
    }
  }

  void aim(int column, const std::vector<Ray>& rays) override {
    device::Stream& stream = space_.device.stream();
    for (std::size_t i = 0; i < waves_.size(); ++i) {
      const std::vector<LitNode<T>> nodes = nodes_of(rays.at(i), waves_[i].metres_per_sample);
      stream.copy(waves_[i].nodes.data() + column * nodes.size(), nodes.data(),
                  std::span(nodes).size_bytes());
      stream.synchronize();
    }
  }

  std::vector<dg::GhostFace> ghost_faces() const override { return faces_; }

  void set_ghosts(const dg::TermInput<T>& input, const kernels::Ghosts<T>& ghosts) const override {
    for (Wave& wave : waves_) {
      const kernels::StepValue start = input.varying(
          [&wave](const kernels::StageTime& time) { return wave.table.cover(time); }, /*off=*/-1);
      input.launch(
          space_.device, ghosts.column_size,
          IncidentWave<T>{wave.nodes.data(), wave.table.data(), wave.table.size(), start,
                          wave.table.spread_of(input.time), &wave == waves_.data(), input.fields, ghosts});
    }
  }

 private:
  struct Wave {
    device::Buffer<LitNode<T>> nodes;
    WaveformTable table;
    double metres_per_sample;
  };

  std::vector<LitNode<T>> nodes_of(const Ray& ray, double metres_per_sample) const {
    std::vector<LitNode<T>> nodes;
    double sign = -1;  // the faces alternate between outside and inside
    for (const dg::GhostFace& own : faces_) {
      const mesh::LocalFace beyond = space_.part.other_side(own.face);
      const mesh::PartElement& element = space_.part[own.face.element];
      const element::Shape shape = space_.part.shape(element);
      for (int i = 0; i < space_.element.face_node_count(); ++i) {
        const Barycentric& at = space_.element.nodes()[space_.element.face_node(own.face.face, i)];
        nodes.push_back(
            {space_.tiling.slot(beyond.element), space_.element.face_node(beyond.face, i),
             convert<T>(sign * (dg::PiolaMap{shape.deformation(at)}.thickened(element.factors).to_stored() *
                                ray.fields)),
             std::max(0.0, dot(ray.direction, shape.position(at)) - ray.start) / metres_per_sample});
      }
      sign = -sign;
    }
    return nodes;
  }

  const dg::Discretisation& space_;
  std::vector<dg::GhostFace> faces_;
  mutable std::vector<Wave> waves_;  // the ring buffers advance with time
};

}  // namespace

TfsfSource::TfsfSource(dg::Solver& solver, const std::vector<PlaneWaveDrive>& sources)
    : first_(sources.front().wave),
      surface_(std::make_shared<dg::Surface>(first_.surface, solver.space(), -first_.direction)) {
  const dg::Discretisation& space = solver.space();
  const std::string purpose = "let a plane wave in";
  space.ranks.together([&] {
    if (surface_->has_walls()) {
      throw InputError(surface_->origin(),
                       "this surface has faces on a wall or a port, and a wave can enter only where there is "
                       "room on both sides. Put it inside the mesh, between the objects and the absorber.");
    }
    if (surface_->medium()) surface_->require_closed_in_one_medium(purpose);
  });
  if (!surface_->medium()) {
    layers_ = std::make_shared<dg::LayerStack>(*surface_, space, purpose);
    space.ranks.together([&] {
      for (const PlaneWaveDrive& source : sources) check_way_in(source.wave, *layers_);
    });
  }

  const std::vector<Ray> rays = adopt(sources, space);
  if (layers_) {
    delay_at_origin_ = add_layered_waves(solver, *surface_, *layers_, sources);
    return;
  }
  space.ranks.together([&] {
    const auto element_of = [](const dg::SurfaceFace& own) { return own.face.element.value(); };
    solver.visit([&]<class T>(dg::System<T>& system) {
      for (const auto& [level, faces] : by_level(space.part, surface_->own_faces(), element_of)) {
        auto term = std::make_unique<PlaneWaveTerm<T>>(space, *surface_, faces, rays);
        term->aim(system.column, rays);
        terms_.push_back(term.get());
        system.add(level, std::move(term));
      }
    });
  });
}

void TfsfSource::aim(const dg::Solver& column, const std::vector<PlaneWaveDrive>& sources) {
  const std::vector<Ray> rays = adopt(sources, column.space());
  column.space().ranks.together([&] {
    for (AimedTerm* term : terms_) term->aim(column.column_index(), rays);
  });
}

std::vector<TfsfSource::Ray> TfsfSource::adopt(const std::vector<PlaneWaveDrive>& sources,
                                               const dg::Discretisation& space) {
  first_ = sources.front().wave;
  // All waves share one start, so that they pass the origin at the same time.
  double start = Bounds::infinity;
  for (const PlaneWaveDrive& source : sources) {
    start = std::min(start, first_contact(source.wave.direction, *surface_, space));
  }

  std::vector<Ray> rays;
  for (const PlaneWaveDrive& source : sources) {
    const PlaneWave& wave = source.wave;
    const bool is_on_surface =
        &source == sources.data() || surface_->is_same_as(dg::Surface(wave.surface, space));

    const auto add = [&](const Vec3<double>& axis, double lag) {
      const Vec3<double> e = wave.amplitude / std::hypot(1.0, wave.ellipticity) * axis;
      rays.push_back({wave.direction,
                      {e, 1 / background().impedance() * cross(wave.direction, e)},
                      source.waveform,
                      lag,
                      start});
      check_walls(rays.back(), *surface_, layers(), wave.origin);
    };
    space.ranks.together([&] {
      if (!is_on_surface) {
        throw InputError(wave.surface.origin,
                         "all plane waves must enter through one surface. Name that of the first.");
      }
      add(wave.polarization, 0);
      if (wave.ellipticity != 0) {
        add(wave.ellipticity * cross(wave.direction, wave.polarization), std::numbers::pi / 2);
      }
    });
  }
  delay_at_origin_ = -start / (si::c0 * background().speed());
  return rays;
}

}  // namespace curlew::em
