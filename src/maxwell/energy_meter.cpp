#include "maxwell/energy_meter.hpp"

#include "maxwell/pipeline.hpp"
#include "physics/field_operations.hpp"

namespace curlew {

EnergyMeter::EnergyMeter(const Solver& solver)
    : solver_(&solver), summation_(solver.space().device), result_(solver.space().device, 1, Memory::pinned) {
  std::visit(
      [&]<class T>(const Storage<T>& /*storage*/) {
        const Matrix& factor = solver.space().element.mass_factor();
        const int rows = padded_to(EnergyTerms<T>::rows, factor.rows());
        mass_factor_ = Buffer<T>(solver.space().device, interleaved<T>({&factor}, rows));
      },
      solver.pipeline().storage());
}

void EnergyMeter::measure(double* joules) const {
  const Discretisation& space = solver_->space();
  std::visit(
      [&]<class T>(const Storage<T>& storage) {
        const EnergyTerms<T> terms{storage.op, storage.fields.read_only(),
                                   std::get<Buffer<T>>(mass_factor_).data(), space.scales.joules()};
        summation_(std::int64_t{space.part.size()} * terms.items_per_element(), terms, joules);
      },
      solver_->pipeline().storage());
}

double EnergyMeter::total_joules() const {
  measure(result_.data());
  solver_->space().device.stream().synchronize();
  return solver_->space().ranks.sum(*result_.data());
}

}  // namespace curlew
