#pragma once

#include "core/complex.hpp"
#include "dg/space/surface.hpp"

namespace curlew::dg {

/// A background of flat, endless, isotropic layers across x, y or z. One end may be a ground.
class LayerStack {
 public:
  /// The layers that a closed surface crosses, with any others that reach the mesh's sides. All ranks must
  /// call it. Throws an InputError if the media there are not such layers. `purpose` completes "… so it
  /// cannot".
  LayerStack(const Surface& surface, const Discretisation& space, const std::string& purpose);

  const Point& normal() const { return normal_; }
  /// The layers count from the lowest.
  int layer_at(const Point& point) const;
  const Material& material_at(const Point& point) const { return layers_[layer_at(point)]; }
  /// The interfaces' places along the normal, in metres.
  const std::vector<double>& interfaces() const { return interfaces_; }
  bool is_lossless() const;
  /// Whether a wall with this normal is the ground.
  bool is_ground(const Point& wall_normal) const { return std::abs(dot(wall_normal, normal_)) > 0.5; }

  /// The half-space from which a wave in this direction comes. Null if that is not transparent, or is the
  /// ground.
  const Material* medium_before(const Point& direction) const;
  /// Completes "it would come", if there is no such medium.
  std::optional<std::string> obstacle_to(const Point& direction) const;

  /// A plane wave with all its reflections, at one frequency. H is times Z0.
  class Wave {
   public:
    /// `e` is the incident E at the origin, were there no layers. There must be a `medium_before`.
    Wave(const LayerStack& stack, double hertz, const Point& direction, const Vec3<Complex>& e);

    const Point& direction() const { return direction_; }
    EH<Complex> at(const Point& point, int layer) const;

   private:
    struct Layer {
      Complex permittivity, index;  ///< the index along the normal
      double permeability;
      double entry, exit;  ///< along the wave's way
      /// Of TE's E and of TM's H: the forward wave at the entry, and the backward one at the exit.
      std::array<Complex, 2> forward, backward;
    };

    void reflect(std::optional<bool> is_electric_ground, const std::array<Complex, 2>& incident);

    double k_;
    Point direction_, along_, tangential_, across_;
    bool rises_;
    std::vector<Layer> layers_;  // in the order in which the wave meets them
  };

 private:
  struct Ground {
    double place;
    bool is_below, is_electric;
  };

  /// `closed` are the faces of the mesh's sides that are walls.
  void find_ground(const Surface& surface, const std::vector<mesh::Triangle>& closed, double slack,
                   const std::string& purpose);

  Point normal_{};
  std::vector<double> interfaces_;
  std::vector<Material> layers_;
  std::optional<Ground> ground_;
};

}  // namespace curlew::dg
