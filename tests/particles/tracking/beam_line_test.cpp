// Random beam lines, against an integration along z that knows where each piece begins and ends.
#include <fmt/format.h>

#include <random>

#include "support/environment.hpp"
#include "support/particles.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

/// Smooth from one of its breaks to the next, and 0 beyond the last ones.
struct Element {
  std::vector<double> breaks;
  std::function<EB<double>(const Point&)> field;
};

class BeamLine {
 public:
  explicit BeamLine(int seed) : random_(seed), length_(one_of({1.0, 2.0, 5.0, 10.0, 30.0, 100.0})) {
    for (int count = 1 + static_cast<int>(random_() % 3); count > 0; --count) {
      const double size = length_ * one_of({0.0001, 0.001, 0.01, 0.05, 0.1});
      const double from = length_ * static_cast<double>(random_() % 20) / 20;
      const double tesla = between(0.2, 1) * one_of({-1.0, 1.0}) * 0.01 / size;  // up to 3 mrad at 1 GeV/c
      (this->*one_of({&BeamLine::add_hard_edges, &BeamLine::add_gap, &BeamLine::add_bump,
                      &BeamLine::add_box_map, &BeamLine::add_solenoid_map}))(from, size, tesla);
    }
  }

  double length() const { return length_; }

  Swimmer random_start() {
    const double reach = random_() % 4 == 0 ? 0 : 1e-3;
    const Species& species = *find_species(one_of({"p", "e-", "mu+"}));
    return {{{length_ * between(-reach, reach), length_ * between(-reach, reach), 0},
             1e9 * Point{between(-reach, reach), between(-reach, reach), one_of({0.5, 1.0, between(1, 2)})},
             0,
             0},
            species.charge,
            species.mass};
  }

  AppliedFields fields() const {
    Log log;
    AppliedFields all = load_applied_fields(formulas_, log);
    all.maps = maps_;
    return all;
  }

  /// By the classical Runge-Kutta method.
  Kinematics<double> integrate(const Swimmer& start) const {
    std::vector<double> breaks{0, length_};
    for (const Element& element : elements_) {
      for (const double z : element.breaks) breaks.push_back(std::clamp(z, 0.0, length_));
    }
    std::sort(breaks.begin(), breaks.end());
    Kinematics<double> state = start.state;
    for (std::size_t piece = 1; piece < breaks.size(); ++piece) {
      constexpr int steps = 24;
      const double step = (breaks[piece] - breaks[piece - 1]) / steps;
      const auto slope = [&](const Kinematics<double>& at) {
        return slope_at(at, start, (breaks[piece] + breaks[piece - 1]) / 2);
      };
      for (int i = 0; i < steps; ++i) {
        const auto k1 = slope(state), k2 = slope(moved(state, step / 2, k1)),
                   k3 = slope(moved(state, step / 2, k2)), k4 = slope(moved(state, step, k3));
        state = moved(moved(state, step / 6, moved(k1, 1.0, k4)), step / 3, moved(k2, 1.0, k3));
      }
    }
    return state;
  }

 private:
  template <class T>
  T one_of(std::initializer_list<T> items) {
    return items.begin()[random_() % items.size()];
  }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(random_()) / 0x1p32;
  }

  Kinematics<double> slope_at(const Kinematics<double>& at, const Swimmer& particle, double middle) const {
    const Point& p = at.momentum;
    const double energy = std::hypot(norm(p), particle.mass);
    Point force{};
    for (const Element& element : elements_) {
      if (middle < element.breaks.front() || middle > element.breaks.back()) continue;
      const EB<double> own = element.field(at.position);
      force = force + energy * own.E + si::c0 * cross(p, own.B);
    }
    return scaled(1 / p.z, Kinematics<double>{p, particle.charge * force, norm(p), energy});
  }

  /// 1 within the element and 0 elsewhere, in one of the ways that people write it.
  std::string window(double from, double size) {
    return fmt::format(fmt::runtime(one_of({"(abs(z - {2}) < {3} ? 1 : 0)", "(z > {0} && z < {1})",
                                            "(z >= {0}) * (z <= {1})", "(sign(z - {0}) - sign(z - {1})) / 2",
                                            "(z < {0} ? 0 : z < {1} ? 1 : 0)", "((z - {2})^2 < {3}^2)"})),
                       from, from + size, from + size / 2, size / 2);
  }

  void add_hard_edges(double from, double size, double tesla) {
    const double dipole = one_of({0.0, tesla}), gradient = 20 * tesla / length_;
    const std::string inside = window(from, size);
    formulas_.emplace_back(FormulaFields{{},
                                         {{fmt::format("{} * y * {}", gradient, inside), {}},
                                          {fmt::format("({} + {} * x) * {}", dipole, gradient, inside), {}},
                                          {"0", {}}}});
    elements_.push_back({{from, from + size}, [=](const Point& at) {
                           return EB<double>{{}, {gradient * at.y, dipole + gradient * at.x, 0}};
                         }});
  }

  void add_gap(double from, double size, double tesla) {
    const double e = si::c0 * tesla;
    formulas_.emplace_back(
        FormulaFields{{{"0", {}}, {"0", {}}, {fmt::format("{} * {}", e, window(from, size)), {}}}, {}});
    elements_.push_back({{from, from + size}, [=](const Point&) { return EB<double>{{0, 0, e}, {}}; }});
  }

  void add_bump(double from, double size, double tesla) {
    struct Profile {
      const char* text;
      double (*value)(double);
    };
    const auto profile = one_of<Profile>(
        {{"exp(-{0}^2)", [](double u) { return std::exp(-u * u); }},
         {"1 / (1 + {0}^2)", [](double u) { return 1 / (1 + u * u); }},
         {"1 / cosh({0})^2", [](double u) { return std::pow(std::cosh(u), -2); }},
         {"max(0, 1 - abs({0}))", [](double u) { return std::max(0.0, 1 - std::abs(u)); }},
         {"1 / (1 + exp(4 * (abs({0}) - 1)))",
          [](double u) { return 1 / (1 + std::exp(4 * (std::abs(u) - 1))); }},
         {"(tanh({0} + 1) - tanh({0} - 1))", [](double u) { return std::tanh(u + 1) - std::tanh(u - 1); }}});
    const double width = size / 2, middle = from + width;
    const std::string shape =
        fmt::format(fmt::runtime(profile.text), fmt::format("((z - {}) / {})", middle, width));
    formulas_.emplace_back(
        FormulaFields{{}, {{fmt::format("{} * {}", tesla / 2, shape), {}}, {"0", {}}, {"0", {}}}});
    std::vector<double> breaks{middle};
    for (int i = -2; i < 32; ++i) {
      for (const double side : {-1, 1}) breaks.push_back(middle + side * width * std::pow(2, i / 2.0));
    }
    std::sort(breaks.begin(), breaks.end());
    elements_.push_back({breaks, [=](const Point& at) {
                           return EB<double>{{}, {tesla / 2 * profile.value((at.z - middle) / width), 0, 0}};
                         }});
  }

  /// Linear along z between a few nodes. `across` gives the field at a point for a profile of 1.
  void add_map(FieldMap map, double from, double size, const std::function<Point(const Point&)>& across) {
    const int cells = one_of({1, 1, 2, 3, 8});
    const double skew = one_of({1, 1, 2});
    const bool is_flat = random_() % 3 == 0;
    const double origin = one_of({0.0, from});
    std::vector<double> profile;
    for (int k = 0; k <= cells; ++k) {
      map.grid.axes[2].push_back(from - origin + size * std::pow(static_cast<double>(k) / cells, skew));
      profile.push_back(is_flat ? 1 : one_of({0.0, 1.0, between(-1, 1)}));
    }
    for (const double x : map.grid.axes[0]) {
      for (const double y : map.grid.axes[1]) {
        for (const double value : profile) map.grid.values.push_back(value * across({x, y, 0}));
      }
    }
    for (int k = 0; k < cells; ++k) {
      const double low = origin + map.grid.axes[2][k], high = origin + map.grid.axes[2][k + 1];
      elements_.push_back({{low, high}, [=](const Point& at) {
                             const double share = (at.z - low) / (high - low);
                             return EB<double>{{}, std::lerp(profile[k], profile[k + 1], share) * across(at)};
                           }});
    }
    map.offset = {0, 0, origin};
    map.rotation = Tensor::identity();
    maps_.push_back(std::move(map));
  }

  void add_box_map(double from, double size, double tesla) {
    const double gradient = 20 * tesla / length_;
    const double half = length_;  // of the magnet's width, which may be a small part of the map's
    const auto nodes =
        one_of<std::vector<double>>({{-half, half}, {-3 * half, -2 * half, -half, half, 2 * half, 3 * half}});
    add_map({.grid = {{{nodes, nodes, {}}}, {}}}, from, size, [=](const Point& at) {
      const bool is_within = std::max(std::abs(at.x), std::abs(at.y)) <= half;
      return is_within ? Point{gradient * at.y, tesla + gradient * at.x, 0} : Point{};
    });
  }

  void add_solenoid_map(double from, double size, double tesla) {
    const double radial = 20 * tesla / length_, azimuthal = one_of({0.0, radial});
    add_map({.grid = {{{{-length_, 0, length_}, {0}, {}}}, {}}, .is_cylindrical = true}, from, size,
            [=](const Point& at) {
              return Point{radial * at.x - azimuthal * at.y, radial * at.y + azimuthal * at.x, 20 * tesla};
            });
  }

  std::mt19937 random_;
  double length_;
  std::vector<Element> elements_;
  std::vector<AppliedFieldSettings> formulas_;
  std::vector<FieldMap> maps_;
};

using BeamLines = OnEachBackend;
CURLEW_ON_EACH_BACKEND(BeamLines);

TEST_P(BeamLines, AgreeWithAPiecewiseIntegration) {
  const std::unique_ptr<Device> device = GetParam() == Backend::cpu ? open_cpu() : open_gpu(0).device;
  for (const bool is_double : {false, true}) {
    Worst in_position, in_momentum;
    double tries = 0;
    constexpr int lines = 1000, particles = 2;
    for (int seed = 0; seed < lines; ++seed) {
      BeamLine line(seed);
      const AppliedFields fields = line.fields();
      const DeviceFields on_device(fields, is_double, *device);
      const SwimSettings settings{.max_path = 2 * line.length(),
                                  .planes = {{{0, 0, line.length()}, {0, 0, seed % 2 == 0 ? 1.0 : -1.0}}}};
      std::vector<Swimmer> starts(particles);
      for (Swimmer& start : starts) start = line.random_start();
      std::vector<Swimmer> ends = starts;
      SwimEngine(settings, fields, on_device, Matter(settings, {}, on_device.device()), std::nullopt)
          .swim(ends);
      for (int i = 0; i < particles; ++i) {
        ASSERT_EQ(ends[i].status, SwimStatus::met_plane) << seed;
        const Kinematics<double> exact = line.integrate(starts[i]);
        const double moved_by = norm(ends[i].state.position - exact.position) / line.length();
        const double turned_by = norm(ends[i].state.momentum - exact.momentum) / norm(exact.momentum);
        EXPECT_LT(moved_by + turned_by, is_double ? 1e-8 : 1e-5) << seed;
        in_position.note(moved_by);
        in_momentum.note(turned_by);
        tries += ends[i].tries;
      }
    }
    in_position.shown_as("position, over the line's length");
    in_momentum.shown_as("momentum");
    fmt::print("{:.0f} tries a track\n", tries / (lines * particles));
  }
}

}  // namespace
}  // namespace curlew::test
