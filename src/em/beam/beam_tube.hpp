#pragma once

#include "em/beam/pipe_section.hpp"

namespace curlew::em {

/// What an element's fields lack of the total field.
enum class Known {
  nothing,
  bunch,     ///< the bunch's own field
  entrance,  ///< that, and its image in the pipe through which it enters
  exit       ///< likewise
};

/// The vacuum elements around a bunch's path, which hold only a scattered field. As far as each pipe goes on
/// unchanged, they lack the whole field of that pipe. A smooth pipe then has no source, and so no error.
class BeamTube {
 public:
  /// All ranks must call it.
  BeamTube(const dg::Discretisation& space, const std::vector<BunchField::Image>& images,
           const PipeSection& entrance, const PipeSection& exit);

  Known known_in(mesh::LocalElement element) const { return known_[element.value()]; }
  Known known_beyond(const mesh::FaceNeighbour& neighbour) const;
  bool holds(mesh::LocalElement element) const { return known_in(element) != Known::nothing; }
  /// Whether the entrance's pipe goes on to the exit, and beyond.
  bool is_smooth() const { return is_smooth_; }
  /// How far the entrance and the exit go on unchanged within the mesh.
  const std::array<double, 2>& pipe_lengths() const { return pipe_lengths_; }
  /// No point of it is further from any image.
  double reach() const { return reach_; }

 private:
  /// The least value of `way` z, over all that is no part of the pipe.
  double end_of(const PipeSection& pipe, double way, const dg::Discretisation& space) const;
  void mark_pipes(const PipeSection& entrance, const PipeSection& exit, const dg::Discretisation& space);
  void share(const dg::Discretisation& space);

  std::vector<Known> known_;
  std::vector<int> beyond_shared_faces_;
  double reach_ = 0;
  std::array<double, 2> pipe_lengths_{};
  bool is_smooth_ = false;
};

}  // namespace curlew::em
