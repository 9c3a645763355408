#include "particles/tracking/swimmer.hpp"

#include "core/stopwatch.hpp"
#include "device/launch.hpp"
#include "particles/matter/stopping_power.hpp"
#include "particles/tracking/swim_rules.hpp"

namespace curlew::particles {
namespace {

/// Enough to fill any GPU, in 200 MB.
constexpr std::size_t most_at_once = 1 << 21;

/// Snaps a track's final state onto the limit that ended it, whatever the kernel's precision.
void land_exactly(Swimmer& swimmer, const SwimSettings& settings) {
  Kinematics<double>& state = swimmer.state;
  if (swimmer.points < 2) return;
  if (swimmer.status == SwimStatus::path_limit) state.path = settings.max_path;
  if (swimmer.status == SwimStatus::time_limit) state.time = si::c0 * settings.end_time;
  if (swimmer.status != SwimStatus::left_volume && swimmer.status != SwimStatus::met_plane) return;

  Point nearest = state.position;
  double least = Bounds::infinity;
  const auto consider = [&](const Point& on_it) {
    if (!(norm(on_it - state.position) < least)) return;
    least = norm(on_it - state.position);
    nearest = on_it;
  };
  if (swimmer.status == SwimStatus::met_plane) {
    for (const PlaneSettings& plane : settings.planes) {
      consider(state.position + dot(plane.point - state.position, plane.normal) * plane.normal);
    }
  } else {
    const double stretch = settings.radius / std::hypot(state.position.x, state.position.y);
    consider({stretch * state.position.x, stretch * state.position.y, state.position.z});
    for (int wall = 0; wall < 6; ++wall) {
      Point on_it = state.position;
      on_it[wall / 2] = (wall % 2 == 0 ? settings.inside.min : settings.inside.max)[wall / 2];
      consider(on_it);
    }
  }
  state.position = nearest;
}

void refuse_radiating_electrons(std::span<const Swimmer> swimmers, const SwimSettings& settings) {
  const RadiationGuard guard(settings);
  if (!guard.is_needed()) return;
  for (const Swimmer& swimmer : swimmers) {
    if (swimmer.charge == 0 || !is_electron_or_positron(swimmer.mass)) continue;
    guard.check(std::max<double>(norm(swimmer.state.momentum), swimmer.peak_momentum));
  }
}

void copy_with_all_threads(const Swimmer* from, std::size_t count, Swimmer* to) {
#pragma omp parallel for if (count >= device::fewest_items_for_threads)
  for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
}

}  // namespace

std::string_view trouble_with(SwimStatus status) {
  switch (status) {
    case SwimStatus::started_outside:
      return R"(started outside the volume, and did not move. Check length_unit, and "inside" or the mesh.)";
    case SwimStatus::step_limit:
      return "took over max_steps steps, and ended there. Check the momentum's unit, give a nearer max_path "
             "or "
             "end_time, or raise max_steps.";
    case SwimStatus::bad_field: return "met a field that is not finite, and ended there. Check the formulas.";
    default: return {};
  }
}

double SwimEngine::run(std::span<Swimmer> swimmers, const std::int64_t* first_points,
                       TrackPoint* points) const {
  device::Device& device = on_device_->device();
  return std::visit(
      [&]<class Field>(const Field& field) {
        using T = typename Field::Real;
        const device::Buffer<Plane<T>> planes(device, planes_of<T>(*settings_));
        SwimRules<T> rules = rules_of<T>(*settings_, *fields_, planes.data());
        rules.matter = {matter_->view<T>(), key_.value_or(RandomKey{}), key_.has_value(),
                        !settings_->has_an_end()};
        const auto swim_as = [&]<Regime regime>() {
          for_each(device, std::ssize(swimmers),
                   Swim<Field, regime>{field, rules, swimmers.data(), first_points, points});
        };
        device.stream().synchronize();
        const Stopwatch clock;
        if (matter_->exists()) {
          swim_as.template operator()<Regime::in_matter>();
        } else if (fields_->has_e || rules.loss.exists()) {
          swim_as.template operator()<Regime::forced>();
        } else {
          swim_as.template operator()<Regime::coasting>();
        }
        device.stream().synchronize();
        return clock.seconds();
      },
      on_device_->view());
}

double SwimEngine::launch(std::span<Swimmer> swimmers, const std::int64_t* first_points, TrackPoint* points) {
  device::Device& device = on_device_->device();
  if (device.backend() == device::Backend::cpu) return run(swimmers, first_points, points);

  room_.make_room(device, swimmers.size());
  constexpr std::size_t piece = 1 << 17;
  if (swimmers.size() < piece / 2) {  // Pinned memory takes tens of milliseconds to get.
    device.stream().copy(room_.data(), swimmers.data(), swimmers.size_bytes());
    const double seconds = run({room_.data(), swimmers.size()}, first_points, points);
    device.stream().copy(swimmers.data(), room_.data(), swimmers.size_bytes());
    device.stream().synchronize();
    return seconds;
  }

  // The driver copies pageable memory with one thread, which takes many times as long as the kernel. So all
  // threads copy a piece to or from pinned memory, while the bus moves another.
  if (pinned_.size() == 0) {
    pinned_ = {device, 2 * piece, device::Memory::pinned};
    for (auto& event : moved_) event = device.make_event(device::Waiting::spin);
  }
  const std::size_t pieces = (swimmers.size() + piece - 1) / piece;
  const auto size_of = [&](std::size_t i) { return std::min(piece, swimmers.size() - i * piece); };
  const auto pinned = [&](std::size_t i) { return pinned_.data() + i % 2 * piece; };
  const auto move = [&](std::size_t i, Swimmer* to, const Swimmer* from) {
    device.stream().copy(to, from, size_of(i) * sizeof(Swimmer));
    device.stream().record(*moved_[i % 2]);
  };
  for (std::size_t i = 0; i < pieces; ++i) {
    if (i >= 2) moved_[i % 2]->synchronize();
    copy_with_all_threads(&swimmers[i * piece], size_of(i), pinned(i));
    move(i, room_.data() + i * piece, pinned(i));
  }
  const double seconds = run({room_.data(), swimmers.size()}, first_points, points);
  for (std::size_t i = 0; i <= pieces; ++i) {
    if (i < pieces) move(i, pinned(i), room_.data() + i * piece);
    if (i == 0) continue;
    moved_[(i - 1) % 2]->synchronize();
    copy_with_all_threads(pinned(i - 1), size_of(i - 1), &swimmers[(i - 1) * piece]);
  }
  return seconds;
}

void SwimEngine::swim(std::span<Swimmer> swimmers) {
  refuse_radiating_electrons(swimmers, *settings_);
  if (room_.size() == 0 && on_device_->device().backend() == device::Backend::cuda) {
    // A warm-up launch keeps the loading of the kernel out of the timing.
    Swimmer idle{{{}, {}, Bounds::infinity, 0}, 0, 1};
    launch({&idle, 1}, nullptr, nullptr);
  }
  for (std::size_t first = 0; first < swimmers.size(); first += most_at_once) {
    kernel_seconds_ +=
        launch(swimmers.subspan(first, std::min(most_at_once, swimmers.size() - first)), nullptr, nullptr);
  }
  refuse_radiating_electrons(swimmers, *settings_);  // again, since E may have accelerated them
  bool met_a_bad_field = false;
#pragma omp parallel for reduction(|| : met_a_bad_field)
  for (Swimmer& swimmer : swimmers) {
    land_exactly(swimmer, *settings_);
    met_a_bad_field = met_a_bad_field || swimmer.status == SwimStatus::bad_field;
  }
  if (!met_a_bad_field) return;
  for (const Swimmer& swimmer : swimmers) {
    if (swimmer.status == SwimStatus::bad_field) {
      refuse_a_gap_at(*fields_, swimmer.state.position, "a particle");
    }
  }
}

void SwimEngine::record(std::span<const Swimmer> starts, std::span<const Swimmer> ends,
                        const std::function<void(const RecordedTracks&)>& visit) {
  device::Device& device = on_device_->device();
  const std::size_t enough_points = device.backend() == device::Backend::cuda ? 1 << 22 : 1 << 18;
  for (std::size_t first = 0, end = 0; first < starts.size(); first = end) {
    std::vector<std::int64_t> first_points;
    std::size_t count = 0;
    for (; end < starts.size() && count < enough_points; count += ends[end++].points) {
      first_points.push_back(static_cast<std::int64_t>(count));
    }
    std::vector<Swimmer> again(&starts[first], &starts[end - 1] + 1);
    points_.make_room(device, count);
    launch(again, device::Buffer<std::int64_t>(device, first_points).data(), points_.data());
    visit({first, first_points, {points_.data(), count}});
  }
}

std::vector<TrackPoint> SwimEngine::trajectories(std::span<const Swimmer> starts,
                                                 std::span<const Swimmer> ends) {
  std::vector<TrackPoint> all;
  record(starts, ends, [&](const RecordedTracks& tracks) {
    all.resize(all.size() + tracks.points.size());
    TrackPoint* const own = &all[all.size() - tracks.points.size()];
    device::Stream& stream = on_device_->device().stream();
    stream.copy(own, tracks.points.data(), tracks.points.size_bytes());
    stream.synchronize();
    for (std::size_t particle = tracks.first_particle; const std::int64_t start : tracks.first_points) {
      own[start].state = starts[particle].state;
      own[start + ends[particle].points - 1].state = ends[particle].state;
      ++particle;
    }
  });
  return all;
}

}  // namespace curlew::particles
