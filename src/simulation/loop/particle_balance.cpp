#include "simulation/loop/particle_balance.hpp"

#include <algorithm>
#include <numeric>

#include "dg/cfl/element_cost.hpp"
#include "mesh/partition/partition.hpp"
#include "parallel/gather.hpp"

namespace curlew::simulation {
namespace {

constexpr double noticeable = 1.15;

std::filesystem::file_time_type last_written(const std::filesystem::path& path) {
  std::error_code missing;
  return std::filesystem::last_write_time(path, missing);
}

}  // namespace

ParticleBalance::ParticleBalance(const CaseSettings& settings, Log& log)
    : log_(log), every_(settings.solver.balance_every) {
  for (const auto& [key, path] : settings.inputs) inputs_[path] = last_written(path);
}

bool ParticleBalance::inputs_have_changed() const {
  const bool own =
      std::ranges::any_of(inputs_, [](const auto& each) { return last_written(each.first) != each.second; });
  return simulation_->space().ranks.max(own ? 1 : 0) > 0;
}

void ParticleBalance::watch(FieldSimulation& simulation, double seconds) {
  // A bunch that outruns each new partition must not cause ever more of them.
  if (simulation_ != nullptr && imbalance_before_ > 1) patience_ = saved_ < cost() ? 4 * patience_ : 1;
  imbalance_before_ = imbalance_;
  simulation_ = &simulation;
  const parallel::Communicator& ranks = simulation.space().ranks;
  const double own = cost_of_part(simulation.space());
  most_field_work_ = ranks.max(own);
  mean_field_work_ = ranks.sum(own) / ranks.size();
  build_seconds_ = ranks.max(seconds);
  saved_ = lost_ = 0;
  measure(simulation.pic()->own_count());
}

// Ranks wait for each other after the fields, and again after the push.
void ParticleBalance::measure(double own_particles) {
  const parallel::Communicator& ranks = simulation_->space().ranks;
  const std::vector<double> work = ranks.all_gather(mesh::particle_cost * own_particles);
  mean_particle_work_ = std::reduce(work.begin(), work.end()) / ranks.size();
  imbalance_ = (most_field_work_ + std::ranges::max(work)) / (mean_field_work_ + mean_particle_work_);
}

bool ParticleBalance::could_gain() {
  if (every_ == 0) return false;
  const std::vector<int> counts = simulation_->pic()->count_by_element();
  measure(std::reduce(counts.begin(), counts.end(), 0.0));
  const double fullest = simulation_->space().ranks.max(counts.empty() ? 0 : std::ranges::max(counts));
  const double best = most_field_work_ + std::max(mean_particle_work_, mesh::particle_cost * fullest);
  if (imbalance_ * (mean_field_work_ + mean_particle_work_) <= noticeable * best) return false;
  if (!inputs_have_changed()) return true;
  log_.info("balance: an input file has changed since the start, so the run keeps its partition");
  give_up();
  return false;
}

// Waiting until the loss equals the cost is never more than twice as dear as the best choice in hindsight.
bool ParticleBalance::is_due(std::int64_t instant, std::int64_t steps, double seconds,
                             std::int64_t steps_left) {
  measure(simulation_->pic()->own_count());
  if (every_) return *every_ > 0 && instant / *every_ > (instant - steps) / *every_ && could_gain();
  saved_ += seconds * (imbalance_before_ / imbalance_ - 1);
  if (imbalance_ <= noticeable || steps == 0) return false;
  const double loss = seconds * (1 - 1 / imbalance_);
  lost_ += loss;
  if (lost_ < patience_ * cost() ||
      loss * static_cast<double>(steps_left) < 2 * cost() * static_cast<double>(steps)) {
    return false;
  }
  lost_ = 0;
  return could_gain();
}

std::vector<std::array<std::int32_t, 2>> ParticleBalance::counts_at_root() {
  const dg::Discretisation& space = simulation_->space();
  std::vector<std::array<std::int32_t, 2>> own;
  for (auto element = space.part.elements.begin(); const int count : simulation_->pic()->count_by_element()) {
    if (count > 0) own.push_back({element->number.value(), count});
    ++element;
  }
  return gathered_at_root(space.ranks, std::move(own));
}

}  // namespace curlew::simulation
