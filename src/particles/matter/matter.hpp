#pragma once

#include "core/log.hpp"
#include "device/buffer.hpp"
#include "parallel/communicator.hpp"
#include "particles/matter/matter_walk.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

/// The elements of the swim's mesh that a material fills. Curved ones are split into affine pieces.
struct MaterialMesh {
  std::vector<MaterialTetrahedron> tetrahedra;
  std::vector<BorderFace> faces;
  double thinnest = Bounds::infinity;  ///< the least height of an element over one of those faces

  friend void serialize(auto& archive, MaterialMesh& own) {
    archive(own.tetrahedra, own.faces, own.thinnest);
  }
};

/// It is empty if the swim has no mesh. All ranks must call it, and all get the whole.
MaterialMesh load_material_mesh(const SwimSettings& settings, const parallel::Communicator& ranks, Log& log);

/// The materials of a swim, on a device.
class Matter {
 public:
  Matter(const SwimSettings& settings, const MaterialMesh& mesh, device::Device& device);

  bool exists() const { return layout_ != nullptr; }

  template <class T>
  MatterView<T> view() const {
    return {layout_, std::get<const Medium<T>*>(media_)};
  }

 private:
  device::DeviceTables tables_;
  const MatterLayout* layout_ = nullptr;
  std::tuple<const Medium<float>*, const Medium<double>*> media_;
};

}  // namespace curlew::particles
