#pragma once

#include <functional>
#include <map>
#include <memory>

#include "dg/access/resampler.hpp"

namespace curlew::em {

/// A point charge in one of this rank's elements.
struct PointCharge {
  int element;
  Barycentric place;
  double coulombs;
};

/// Solves Poisson's equation on the solver's mesh, by conjugate gradients. Each wall that is not magnetic has
/// a given potential, and so has the PML. All ranks must make each call.
class Poisson : Immovable {
 public:
  using Fields = std::vector<dg::ElementFields>;
  /// A wall's number from 0 up, by the surfaces that its face lies on. The PML has the number 0.
  using WallNumber = std::function<int(mesh::GroupSet surfaces)>;
  /// The connected pieces of the walls, which are numbered alike on any ranks.
  struct Pieces {
    std::map<std::pair<int, int>, int> of_faces;  ///< by this rank's element and face
    int count = 0;
  };

  /// Two walls that meet, and a point where they do.
  struct Contact {
    int first, second;
    Point position;
  };

  /// For charges that move with the velocity β c. The space must outlive it.
  explicit Poisson(const dg::Discretisation& space, const Point& beta = {});
  ~Poisson();

  /// One for each pair of walls that are the lowest and the highest at some node.
  std::vector<Contact> contacts_of(const WallNumber& number_of) const;
  Pieces pieces() const;
  /// The field with one piece at 1 V, the others at 0 V, and no charge between them.
  Fields unit_field(const Pieces& pieces, int piece);
  /// The field of charges between grounded walls. Without any such wall, a uniform background cancels their
  /// sum. It is zero if the `given` field, which may be empty, holds it already.
  Fields field_of_charges(std::span<const PointCharge> charges, const Fields& given);

  /// Those of the last solve.
  int iterations() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace curlew::em
