// A film that is thin against its skin depth. It carries the surface current  J = E_tangential / R.
#include "device/launch.hpp"
#include "dg/time/system.hpp"
#include "em/boundaries/boundary_case.hpp"
#include "em/ports/sheet_nodes.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::em {
namespace {

/// The sheet has no memory, so the term only sets the tangential E that both of its sides see.
template <class T>
class ResistiveTerm final : public dg::Term<T> {
 public:
  ResistiveTerm(const dg::Discretisation& space, const std::vector<mesh::LocalFace>& faces)
      : device_(space.device) {
    SheetNodes<T> sheet;
    for (const mesh::LocalFace& face : faces) {
      const double ohms = space.media.wall(space.part.neighbour(face))->surface_impedance(0).real();
      sheet.add(face, si::z0 / ohms, space);
    }
    faces_ = sheet.faces;
    nodes_ = device::Buffer<PortNode<T>>(device_, sheet.nodes);
  }

  std::vector<dg::GhostFace> ghost_faces() const override { return faces_; }

  void set_ghosts(const dg::TermInput<T>& input, const kernels::Ghosts<T>& ghosts) const override {
    input.launch(device_, std::ssize(nodes_), SheetGhosts<T>{nodes_.data(), input.fields, ghosts});
  }

 private:
  device::Device& device_;
  std::vector<dg::GhostFace> faces_;
  device::Buffer<PortNode<T>> nodes_;
};

void add_resistive_terms(dg::Solver& solver, const std::vector<mesh::LocalFace>& sides,
                         const dg::SheetRims& /*rims*/) {
  const mesh::MeshPart& part = solver.space().part;
  // A face inside the mesh is listed from both of its sides, and is needed once.
  std::vector<mesh::LocalFace> faces = sides;
  std::erase_if(faces, [&](const mesh::LocalFace& face) {
    return part.neighbour(face).kind != mesh::FaceNeighbour::Kind::nothing &&
           part.other_side(face).element < face.element;
  });
  for (const auto& [level, own] :
       by_level(part, faces, [](const mesh::LocalFace& face) { return face.element.value(); })) {
    add_term<ResistiveTerm>(solver, level, solver.space(), own);
  }
}

dg::Boundary read_resistive_sheet(const config::Table& table) {
  const double ohms = table["resistance_per_square"].positive(quantity::resistance);
  return {.flux_share = kernels::WallShare::pec,
          .is_penetrable = true,
          .surface_impedance = [ohms](double /*hertz*/) { return ohms; },
          .add_terms = add_resistive_terms};
}

}  // namespace

BoundaryType resistive_sheet() {
  return {
      "resistive",
      "A resistive film inside the mesh, which waves pass through. On an outer face it is a wall with that "
      "surface impedance.",
      {{"resistance_per_square", "resistance", "The sheet resistance, in ohms per square."}},
      read_resistive_sheet};
}

}  // namespace curlew::em
