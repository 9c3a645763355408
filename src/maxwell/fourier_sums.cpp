#include "maxwell/fourier_sums.hpp"

#include "checkpoint/state.hpp"
#include "device/launch.hpp"
#include "maxwell/pipeline.hpp"
#include "physics/fourier_terms.hpp"

namespace curlew {
namespace {

NodeItems items_of(const Discretisation& space) {
  return {space.tiling.slot_count(), space.element.node_count()};
}

std::int64_t sums_per_frequency(const Discretisation& space) {
  return items_of(space).count() * 2 * field_components;
}

}  // namespace

struct FourierSums::Arrays {
  Buffer<double> frequencies;
  Buffer<Phase> phases;
  Buffer<double> sums;
};

FourierSums::FourierSums(const Solver& solver, const std::vector<double>& frequencies) : solver_(&solver) {
  Device& device = solver.space().device;
  arrays_ = std::make_unique<Arrays>(
      Arrays{{device, frequencies},
             {device, frequencies.size()},
             Buffer<double>::zeros(device, sums_per_frequency(solver.space()) * frequencies.size())});
}

FourierSums::~FourierSums() = default;

double FourierSums::bytes_per_frequency(const Discretisation& space) {
  return static_cast<double>(sums_per_frequency(space) * sizeof(double));
}

void FourierSums::add(double time, double weight) const {
  const Discretisation& space = solver_->space();
  const auto count = static_cast<int>(arrays_->frequencies.size());
  for_each(space.device, count, SetPhases{arrays_->frequencies.data(), time, weight, arrays_->phases.data()});
  std::visit(
      [&]<class T>(const Storage<T>& storage) {
        for_each(space.device, items_of(space).count(),
                 AddFourierTerms<T>{items_of(space), storage.fields.read_only(), arrays_->phases.data(),
                                    count, arrays_->sums.data()});
      },
      solver_->pipeline().storage());
}

void FourierSums::clear() const {
  solver_->space().device.stream().fill(arrays_->sums.data(), 0, arrays_->sums.bytes());
}

void FourierSums::keep(const State& state) const {
  const Discretisation& space = solver_->space();
  const NodeItems items = items_of(space);
  const auto start_of = [&](int element) { return items.number(space.tiling.slot(element), 0); };
  const RowLayout layout = RowLayout::of(all_elements_of(space.part), start_of,
                                         {{2 * field_components, items.count()}, {items.nodes, tile_size}});
  const std::size_t size = sums_per_frequency(space);
  for (std::size_t frequency = 0; frequency < arrays_->frequencies.size(); ++frequency) {
    state.rows<double>(std::to_string(frequency),
                       {{{arrays_->sums.data() + frequency * size, size}, layout}});
  }
}

FourierSums::Copy FourierSums::fetch(int frequency) const {
  const Discretisation& space = solver_->space();
  Copy copy;
  copy.tiling_ = &space.tiling;
  copy.nodes_ = space.element.node_count();
  copy.sums_.resize(sums_per_frequency(space));
  space.device.stream().copy(copy.sums_.data(), arrays_->sums.data() + frequency * copy.sums_.size(),
                             copy.sums_.size() * sizeof(double));
  space.device.stream().synchronize();
  return copy;
}

ElementFields FourierSums::Copy::read(LocalElement element, std::complex<double> factor) const {
  const NodeItems items{tiling_->slot_count(), nodes_};
  ElementFields values(nodes_);
  for (int node = 0; node < nodes_; ++node) {
    const auto sum = [&](int i) {
      return sums_[i * items.count() + items.number(tiling_->slot(element), node)];
    };
    const auto part = [&](int i) {
      return factor.real() * sum(i) - factor.imag() * sum(field_components + i);
    };
    values[node] = Scales::to_si({{part(0), part(1), part(2)}, {part(3), part(4), part(5)}});
  }
  return values;
}

}  // namespace curlew
