#include "monitors/field_frames.hpp"

#include <numeric>

#include "io/files/files.hpp"

namespace curlew::monitors {

FieldFrames::Share FieldFrames::share_of(const dg::Discretisation& space) {
  const parallel::Communicator node = space.ranks.on_this_node();
  const std::vector<std::int64_t> sizes = node.all_gather<std::int64_t>(space.part.size());
  const io::CellRun cells{std::reduce(sizes.begin(), sizes.begin() + node.rank()), space.part.size(),
                          std::reduce(sizes.begin(), sizes.end())};
  const std::vector<int> starts_a_piece = space.ranks.all_gather(node.is_root() && cells.in_file > 0 ? 1 : 0);
  const std::int64_t first_of_node = node.min(space.ranks.rank());
  return {std::reduce(starts_a_piece.begin(), starts_a_piece.begin() + first_of_node),
          std::reduce(starts_a_piece.begin(), starts_a_piece.end()), cells};
}

FieldFrames::FieldFrames(const std::filesystem::path& folder, const std::string& name,
                         const io::FieldArrays& arrays, const dg::Discretisation& space,
                         std::span<const double> kept)
    : space_(space),
      arrays_(arrays),
      share_(share_of(space)),
      series_(folder, name, share_.pieces, arrays),
      published_(std::ssize(kept)),
      synced_(published_) {
  space.ranks.on_root([&] { series_.frames().prepare(kept); });
}

void FieldFrames::write(std::int64_t frame, const Fields& fields) {
  if (share_.cells.count == 0) return;
  if (!piece_) {
    const int order = std::max(space_.scheme.order, space_.part.outline.geometry_order);
    resampler_.emplace(space_, io::lagrange_points(order));
    piece_.emplace(
        order, share_.cells, [&](int cell) { return space_.part.shape(space_.part.elements[cell]); },
        arrays_);
  }
  piece_->write(series_.piece_path(frame, share_.piece), [&](int cell, int suffix) {
    return (*resampler_)(mesh::LocalElement{cell}, fields(mesh::LocalElement{cell}, suffix));
  });
}

void FieldFrames::publish(std::span<const double> times) {
  published_ = std::ssize(times);
  space_.ranks.on_root([&] { series_.publish(times); });
}

void FieldFrames::sync() {
  space_.ranks.together([&] {
    for (; synced_ < published_; ++synced_) {
      if (share_.cells.count > 0 && share_.cells.first == 0) {
        io::sync_to_disk(series_.piece_path(synced_, share_.piece));
      }
    }
    if (space_.ranks.is_root()) series_.frames().sync();
  });
}

}  // namespace curlew::monitors
