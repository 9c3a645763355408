#include "fit/model_chamber.hpp"

#include <random>

#include "particles/tracking/swimmer.hpp"

namespace curlew::fit {
namespace {

struct Layer {
  double radius;
  int first_wire, wires;
  double twist;  // the stereo wires' change of azimuth per metre of z
};

std::vector<Layer> add_wires(std::vector<Sensor>& wires) {
  constexpr double pitch = 0.016;
  std::vector<Layer> layers;
  for (int i = 0; i < 28; ++i) {
    const double radius = 0.11 + pitch * i;
    const double tilt = i / 4 % 2 == 0 ? 0 : i / 4 % 4 == 1 ? 0.1 : -0.1;
    layers.push_back(
        {radius, static_cast<int>(wires.size()), static_cast<int>(two_pi * radius / pitch), tilt / radius});
    for (int wire = 0; wire < layers.back().wires; ++wire) {
      const double azimuth = two_pi * (wire + 0.5 * (i % 2)) / layers.back().wires;
      const Point outward{std::cos(azimuth), std::sin(azimuth), 0};
      wires.push_back({radius * outward,
                       1 / std::hypot(1, tilt) * Point{-tilt * outward.y, tilt * outward.x, 1},
                       {},
                       Sensor::Kind::wire});
    }
  }
  return layers;
}

double distance_between(const Sensor& wire, std::span<const particles::TrackPoint> track) {
  const auto across = [&](const Point& v) { return v - dot(v, wire.direction) * wire.direction; };
  double least = Bounds::infinity;
  for (std::size_t i = 1; i < track.size(); ++i) {
    const Point from = across(track[i - 1].state.position - wire.point);
    const Point span = across(track[i].state.position - track[i - 1].state.position);
    least = std::min(least, norm(from + std::clamp(-dot(from, span) / dot(span, span), 0.0, 1.0) * span));
  }
  return least;
}

/// The hit on the layer's nearest wire, if the track passes well through the layer.
std::optional<Hit> hit_in(const Layer& layer, const std::vector<Sensor>& wires,
                          std::span<const particles::TrackPoint> track) {
  constexpr std::ptrdiff_t margin = 40;
  const auto crossing = std::find_if(track.begin(), track.end(), [&](const particles::TrackPoint& point) {
    return std::hypot(point.state.position.x, point.state.position.y) >
           layer.radius * std::hypot(1, layer.twist * point.state.position.z);
  });
  if (track.end() - crossing < margin || crossing - track.begin() < margin) return std::nullopt;
  const Point& at = crossing->state.position;
  const auto middle = static_cast<int>(
      (std::atan2(at.y, at.x) - std::atan(layer.twist * at.z)) / two_pi * layer.wires + 2 * layer.wires);
  Hit best{0, Bounds::infinity, 150e-6};
  for (int place = middle - 1; place <= middle + 1; ++place) {
    const int wire = layer.first_wire + place % layer.wires;
    if (const double distance = distance_between(wires[wire], {crossing - margin, crossing + margin});
        distance < best.distance) {
      best = {wire, distance, best.sigma};
    }
  }
  return best;
}

}  // namespace

ModelChamber model_chamber(int tracks, const particles::Species& species, double least_momentum,
                           double most_momentum, const particles::AppliedFields& fields,
                           particles::SwimSettings swim) {
  ModelChamber chamber;
  FitInput& input = chamber.input;
  const std::vector<Layer> layers = add_wires(input.sensors);
  for (std::int64_t wire = 0; wire < std::ssize(input.sensors); ++wire) input.sensor_numbers.push_back(wire);
  input.wire_count = std::ssize(input.sensors);

  swim.fixed_step = 1e-3;
  swim.radius = 0.62;
  swim.max_path = 1.5;
  const std::unique_ptr<device::Device> host = device::open_cpu();
  const particles::DeviceFields on_host(fields, true, *host);
  const particles::Matter matter(swim, {}, *host);
  particles::SwimEngine engine(swim, fields, on_host, matter, particles::RandomKey{1, 0});
  std::mt19937 random(1);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::normal_distribution<double> normal;
  const auto noise = [&] { return Point{normal(random), normal(random), normal(random)}; };
  for (int track = 0; track < tracks; ++track) {
    const double azimuth = between(0, two_pi);
    const Point heading{std::cos(azimuth), std::sin(azimuth), between(-1, 1)};
    const particles::Swimmer start{
        {{0, 0, between(-0.1, 0.1)}, between(least_momentum, most_momentum) * heading, 0, 0},
        track % 2 == 0 ? 1.0 : -1.0,
        species.mass};
    particles::Swimmer end = start;
    engine.swim({&end, 1});
    const std::vector<particles::TrackPoint> points = engine.trajectories({&start, 1}, {&end, 1});

    const Vec3<double> askew = start.state.momentum + 0.01 * norm(start.state.momentum) * noise();
    Guess guess{start.state.position + 5e-4 * noise(), (1 + 0.05 * normal(random)) * askew, start.charge,
                std::ssize(input.hits), 0};
    for (const Layer& layer : layers) {
      const std::optional<Hit> hit = hit_in(layer, input.sensors, points);
      if (!hit) continue;
      input.hits.push_back({hit->sensor, std::abs(hit->distance + hit->sigma * normal(random)), hit->sigma});
      ++guess.hit_count;
    }
    input.guesses.push_back(guess);
    input.track_numbers.push_back(track);
    chamber.truths.push_back(start);
  }
  return chamber;
}

}  // namespace curlew::fit
