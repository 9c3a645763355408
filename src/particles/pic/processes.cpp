#include "particles/pic/processes.hpp"

#include "device/launch.hpp"
#include "parallel/gather.hpp"

namespace curlew::particles {

Processes::Processes(const PicSetup& setup, const Injector& injector, const monitors::TimeGrid& grid)
    : space_(setup.space), kinds_(injector.kinds()) {
  for (int set = 0; set < std::ssize(setup.sets); ++set) {
    if (const ProcessMaker& make = setup.sets[set].source.emit) {
      all_.push_back(make({setup, kinds_, grid, set}));
    }
  }
  source_count_ = all_.size();
  for (const ProcessMaker& make : setup.processes) all_.push_back(make({setup, kinds_, grid, -1}));
  if (all_.empty()) return;
  for (const MeshParticle& each : injector.waiting()) next_id_ = std::max(next_id_, each.id + 1);
  for (const ParticleRecord& each : injector.outside()) next_id_ = std::max(next_id_, each.id + 1);
  next_id_ = -space_.ranks.min(-next_id_);
  emitted_coulombs_.resize(setup.sets.size());
  weights_ = {space_.device, kinds_.all().size() * SumWeights::lanes};
}

std::vector<double> Processes::weights_in(const ParticleContainer& particles) const {
  space_.device.stream().fill(weights_.data(), 0, weights_.bytes());
  for_each(space_.device, particles.size(), SumWeights{particles.data(), weights_.data()});
  std::vector<double> weights(kinds_.all().size());
  for (std::size_t i = 0; const double share : weights_.to_host()) weights[i++ / SumWeights::lanes] += share;
  space_.ranks.sum(weights);
  return weights;
}

std::pair<std::vector<MeshParticle>, std::size_t> Processes::act(std::int64_t step,
                                                                 const ParticleContainer& particles,
                                                                 std::span<const MeshParticle> ended,
                                                                 const Mover& mover) {
  const std::vector<double> weights = weights_in(particles);
  const std::span<const MeshParticle> slots(particles.data(), particles.size() + ended.size());
  const StepEvents events{
      step,     ended, slots.last(ended.size()), slots.first(particles.size()), particles.kinds(), weights,
      next_id_, mover};
  std::vector<MeshParticle> births;
  std::vector<std::size_t> ends;
  for (const std::unique_ptr<Process>& process : all_) {
    process->act(events, births);
    ends.push_back(births.size());
  }
  number(births, ends);
  for (const MeshParticle& each : births) {
    emitted_coulombs_[kinds_[each.kind].set] +=
        si::elementary_charge * each.weight * kinds_[each.kind].species.charge;
  }
  return {std::move(births), source_count_ > 0 ? ends[source_count_ - 1] : 0};
}

void Processes::number(std::vector<MeshParticle>& births, const std::vector<std::size_t>& ends) {
  using Key = std::array<std::int64_t, 3>;
  std::vector<Key> own(births.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    own[i] = {std::ranges::upper_bound(ends, i) - ends.begin(), births[i].kind, births[i].id};
  }
  std::vector<Key> all = space_.ranks.size() > 1 ? gathered(space_.ranks, own) : own;
  std::ranges::sort(all);
  for (std::size_t i = 0; i < own.size(); ++i) {
    births[i].id = next_id_ + (std::ranges::lower_bound(all, own[i]) - all.begin());
  }
  next_id_ += std::ssize(all);
}

std::vector<double> Processes::emitted_coulombs() const {
  std::vector<double> all = emitted_coulombs_;
  space_.ranks.sum(all);
  return all;
}

void Processes::serialize(const checkpoint::State& state) {
  if (all_.empty()) return;
  state.common("next_id", next_id_);
  state.sums("emitted", emitted_coulombs_);
  for (std::size_t i = 0; i < all_.size(); ++i) all_[i]->serialize(state / std::to_string(i));
}

void Processes::write(const std::filesystem::path& folder) const {
  for (const std::unique_ptr<Process>& process : all_) process->write(folder);
}

}  // namespace curlew::particles
