#pragma once

#include "dg/operator/term.hpp"

namespace curlew::dg {

/// Owns the constants behind one time level's BulkView.
template <class T>
class BulkTables {
 public:
  /// `number` is the term's among all of the level's.
  void add(int number, const Bulk<T>& bulk, device::Device& device) {
    if (bulk.slots.empty()) return;
    const kernels::TileRange tiles = tiles_.spanning(
        {bulk.slots.front() / kernels::tile_size, bulk.slots.back() / kernels::tile_size + 1});
    std::vector<kernels::BulkPlace> places = places_.to_host();
    if (!places.empty()) places.insert(places.begin(), (tiles_.begin - tiles.begin) * kernels::tile_size, {});
    places.resize(tiles.size() * kernels::tile_size);
    for (int entry = 0; const int slot : bulk.slots) {
      places[slot - tiles.begin * kernels::tile_size] = {number, entry++};
    }
    std::vector<kernels::BulkTerm<T>> terms = terms_.to_host();
    terms.resize(number + 1);
    terms[number] = bulk.term;
    tiles_ = tiles;
    places_ = {device, places};
    terms_ = {device, terms};
  }

  /// It lacks the addresses of the states.
  kernels::BulkView<T> view(kernels::Batch batch) const {
    return {.tiles = batch.tiles(tiles_), .places = places_.data(), .terms = terms_.data()};
  }

 private:
  kernels::TileRange tiles_{};  // of one column
  device::Buffer<kernels::BulkPlace> places_;
  device::Buffer<kernels::BulkTerm<T>> terms_;
};

}  // namespace curlew::dg
