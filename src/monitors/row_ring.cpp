#include "monitors/row_ring.hpp"

#include <algorithm>

#include "monitors/participant.hpp"

namespace curlew::monitors {

RowRing::RowRing(const dg::Discretisation& space, int width)
    : ranks_(space.ranks),
      width_(width),
      rows_(space.device, most_uncollected_instants * width_, device::Memory::pinned) {
  std::fill_n(rows_.data(), rows_.size(), 0.0);
}

double* RowRing::row(std::int64_t number) const {
  return rows_.data() + number % most_uncollected_instants * width_;
}

double* RowRing::add(std::int64_t instant) {
  waiting_instants_.push_back(instant);
  return row(collected_ + std::ssize(waiting_instants_) - 1);
}

void RowRing::collect(std::int64_t instant, const Reader& read) {
  std::vector<std::int64_t> instants;
  std::vector<double> values;
  for (; !waiting_instants_.empty() && waiting_instants_.front() <= instant; waiting_instants_.pop_front()) {
    instants.push_back(waiting_instants_.front());
    const double* const own = row(collected_++);
    values.insert(values.end(), own, own + width_);
  }
  if (instants.empty()) return;

  ranks_.sum_to_root(values);
  ranks_.on_root([&] {
    for (std::size_t i = 0; i < instants.size(); ++i) {
      read(instants[i], std::span(values).subspan(i * width_, width_));
    }
  });
}

}  // namespace curlew::monitors
