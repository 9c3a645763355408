#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/vec3.hpp"

namespace curlew::particles {

/// One site. Units are SI, except that charges are in e.
struct SiteSettings {
  enum class Kind { real, average, out_of_plane, in_a_frame };
  struct Parent {
    int site;
    double origin, x, y;  ///< see VirtualSite
  };

  std::string name;
  Kind kind = Kind::real;
  double charge = 0, mass = 0;
  Point position{};  ///< for a virtual site, in its local frame
  Vec3<double> velocity{};
  std::vector<Parent> parents;
  Origin origin;
};

struct BathSettings {
  double joules;  ///< k T
  double damping_time;
};

struct ClusterSettings {
  std::string name;
  std::int64_t count;
  std::vector<SiteSettings> sites;  ///< each virtual one after its parents
  std::vector<std::array<int, 2>> constraints;
  std::optional<double> constraint_tolerance;
  std::optional<BathSettings> bath;
  Point position{}, position_spread{};
  Vec3<double> velocity{}, angular_velocity{};
  bool turns_at_random = false;
  std::optional<double> every;
  bool has_trajectories = false;
  Origin origin;

  /// Lets tests force a method. If it is empty, each group of constraints uses the best that applies.
  enum class Method { settle, shake, ccma };
  std::optional<Method> method;
};

}  // namespace curlew::particles
