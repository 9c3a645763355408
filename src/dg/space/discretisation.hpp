#pragma once

#include "device/device.hpp"
#include "dg/space/media.hpp"
#include "dg/space/scales.hpp"
#include "dg/space/scheme.hpp"
#include "dg/space/tiling.hpp"
#include "element/reference_element.hpp"
#include "mesh/partition/mesh_part.hpp"
#include "parallel/communicator.hpp"

namespace curlew::dg {

/// One rank's mesh, media and scheme, fixed for the run. The part and the device must outlive it.
struct Discretisation {
  Discretisation(const mesh::MeshPart& mesh_part, Media mesh_media, const Scheme& chosen_scheme,
                 device::Device& own_device, parallel::Communicator all_ranks)
      : part(mesh_part),
        tiling(part),
        media(std::move(mesh_media)),
        scheme(chosen_scheme),
        element(scheme.order),
        scales(part.outline.bounds.longest_side()),
        device(own_device),
        ranks(std::move(all_ranks)),
        elements_by_material_(media.materials().size()) {
    for (int index = 0; index < part.size(); ++index) {
      elements_by_material_[media.material_number(part.elements[index].regions)].push_back(index);
    }
  }

  kernels::Batch batch() const { return {scheme.columns}; }
  const std::vector<int>& elements_of_material(int number) const { return elements_by_material_[number]; }

  /// The faces for which `is_wanted(element, neighbour)` is true, each with its element's outward normal.
  std::vector<mesh::Triangle> triangles_where(const auto& is_wanted) const {
    std::vector<mesh::Triangle> triangles;
    for (const mesh::LocalFace& face : faces_where(part, is_wanted)) triangles.push_back(part.triangle(face));
    return triangles;
  }

  const mesh::MeshPart& part;
  Tiling tiling;
  Media media;
  Scheme scheme;
  element::ReferenceElement element;
  Scales scales;
  device::Device& device;
  parallel::Communicator ranks;

 private:
  std::vector<std::vector<int>> elements_by_material_;
};

}  // namespace curlew::dg
