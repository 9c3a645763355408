#include "particles/pic/energy_balance.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace curlew::particles {

void EnergyBalance::note_own_fields(const std::function<void()>& change) {
  own_fields_ -= meter_.total_joules();
  change();
  own_fields_ += meter_.total_joules();
}

void EnergyBalance::serialize(const checkpoint::State& state) {
  state.common("fields", initial_field_, own_fields_);
  state.sums("injected", {&injected_, 1});
  state.sums("ended", {&ended_, 1});
}

void EnergyBalance::conclude(const PicDiagnostics& diagnostics) {
  const parallel::Communicator& ranks = setup_.space.ranks;
  const device::Buffer<double> sum(setup_.space.device, 1);
  diagnostics.measure_driving_energy(sum.data());
  const double flying = ranks.sum(sum.to_host()[0]), injected = ranks.sum(injected_),
               ended = ranks.sum(ended_);
  const double field = meter_.total_joules(), supplied = setup_.supplied_joules();
  const double particles_loss = injected - ended - flying, fields_gain = field - initial_field_ - own_fields_;
  const double remainder = particles_loss + supplied - fields_gain;
  accounts_ = {{"initial_field_J", initial_field_},
               {"own_fields_J", own_fields_},
               {"injected_J", injected},
               {"supplied_J", supplied},
               {"final_field_J", field},
               {"flying_J", flying},
               {"ended_J", ended},
               {"remainder_J", remainder}};
  const auto in_words = [](double joules) { return format_quantity(joules, "J"); };
  setup_.log.info(
      fmt::format("energy: the particles gained {} and the field {}{}. The remainder of {} went to losses "
                  "and the scheme's damping, less the work of any sources and applied fields.",
                  in_words(-particles_loss), in_words(fields_gain),
                  supplied != 0 ? ", and the supplies gave " + in_words(supplied) : "", in_words(remainder)));
}

void EnergyBalance::add_to(results::Json& summary) const {
  for (const auto& [name, joules] : accounts_) summary["energy_balance"][name] = joules;
}

}  // namespace curlew::particles
