#include "studies/refinement_pass.hpp"

#include <nlohmann/json.hpp>

#include "simulation/case_requirements.hpp"

namespace curlew::studies {
namespace {

/// The indicators tell well by what factor r the error has fallen, and the change Δ tells its size: what is
/// left is Δ r / (1 - r). Two passes may agree by chance, so a share of the indicators' own figure stays as a
/// floor.
double sharpened(double indicated, const RefinementState::Result& before, double change, bool has_same_order,
                 bool is_confirmed) {
  constexpr double safety = 1.3;
  // A new mesh leaves much of the old one's error as it was, which the change does not show.
  // A third pass has two changes behind it, which seldom are both small by chance.
  // What earlier changes have shown of the indicators still holds.
  const double floor_share =
      std::min((has_same_order ? 0.6 : 0.3) * (is_confirmed ? 0.6 : 1), before.estimated / before.indicated);
  const double ratio = std::clamp(indicated / before.indicated, 0.05, 0.6);
  return std::max(safety * change * ratio / (1 - ratio), floor_share * indicated);
}

}  // namespace

RefinementPass::RefinementPass(const simulation::CaseSettings& settings, const RefinementState& state,
                               const std::filesystem::path& output, simulation::Checkpoints& checkpoints,
                               const parallel::Communicator& ranks, Log& log)
    : settings_(settings),
      state_(state),
      output_(output),
      ranks_(ranks),
      log_(log),
      solve_(settings, checkpoints, ranks, log) {}

ExitStatus RefinementPass::run(simulation::RunStorage& storage) {
  storage.begin();
  ranks_.on_root([&] {
    state_.write(output_);
    if (state_.mesh) state_.mesh->save(storage.workplace());
  });
  const ExitStatus status = solve_.step_to_the_end(storage);
  if (status == ExitStatus::stopped) return status;
  bool is_met = true;
  ranks_.on_root([&] {
    if (status == ExitStatus::done && refines(settings_)) is_met = judge();
    solve_.publish_estimates(storage.workplace());
  });
  return ranks_.min(is_met ? 1 : 0) == 1 && !solve_.is_unresolved() ? status : ExitStatus::unconverged;
}

ExitStatus RefinementPass::judge_the_static_field() {
  solve_.estimate_the_static_field();
  bool is_met = true;
  ranks_.on_root([&] { is_met = judge(); });
  return ranks_.min(is_met ? 1 : 0) == 1 ? ExitStatus::done : ExitStatus::unconverged;
}

bool RefinementPass::judge() {
  const double accuracy = settings_.solver.accuracy.value();
  double worst = 0, excess = 0;
  for (auto& [name, estimate] : solve_.estimates().all()) {
    const double indicated = estimate.scheme;
    const auto before = state_.results.find(name);
    const std::optional<double> change =
        before != state_.results.end() ? estimate.curves.distance_to(before->second.curves) : std::nullopt;
    if (change && before->second.indicated > 0) {
      estimate.scheme =
          std::max(sharpened(estimate.scheme, before->second, *change,
                             state_.passes.back().order == settings_.solver.order, state_.passes.size() > 1),
                   estimate.of_quality);
    }
    findings_.results[name] = {indicated, estimate.scheme, estimate.curves};
    // The indicators alone may be too low by half.
    const double doubt = state_.passes.empty() ? 2 : 1;
    const double allowed = std::max(accuracy - estimate.other, accuracy / 2);
    worst = std::max(worst, estimate.total());
    if (doubt * estimate.of_the_mesh() <= excess * allowed) continue;
    excess = doubt * estimate.of_the_mesh() / allowed;
    findings_.error_of_the_mesh = estimate.of_the_mesh();
    findings_.error_of_geometry = estimate.geometry;
    findings_.allowed = allowed;
  }
  findings_.pass = {settings_.solver.order, std::llround(size().elements), worst, clock_.seconds()};
  findings_.indicators = solve_.estimates().indicators();
  findings_.device_bytes = solve_.device_bytes();
  if (worst > accuracy) {
    log_.warn(fmt::format("the estimated error is {:.2g}, and the accuracy asked for is {:g}. {}", worst,
                          accuracy,
                          excess > 1 ? "These results are the best so far."
                                     : "A finer mesh would not help: the rest comes from a medium's fit, a "
                                       "port, a sharp emitter, or the run's end."));
  }
  findings_.wants_finer_mesh = excess > 1;
  return excess <= 1 && worst <= accuracy;
}

std::vector<RefinementState::Pass> RefinementPass::history() const {
  std::vector<RefinementState::Pass> all = state_.passes;
  if (findings_.pass) all.push_back(*findings_.pass);
  return all;
}

void RefinementPass::add_to(results::Json& summary) const {
  solve_.add_to(summary);
  summary["accuracy"] = settings_.solver.accuracy.value();
  for (const RefinementState::Pass& pass : history()) {
    summary["refinement"].push_back({{"order", pass.order},
                                     {"tetrahedra", pass.tetrahedra},
                                     {"estimated_error", pass.estimated_error},
                                     {"wall_s", pass.wall_seconds}});
  }
}

std::vector<results::Chapter> RefinementPass::chapters() const {
  std::vector<results::Chapter> all = solve_.chapters();
  results::ValueTable table{{"pass", "order", "tetrahedra", "estimated_error", "wall_s"},
                            results::ResultTable::Columns(5)};
  results::Chart chart{
      "the largest error of any result", {"pass"}, {"error", "dB"}, {{"estimated"}, {"asked for"}}};
  for (double number = 0; const RefinementState::Pass& pass : history()) {
    const std::array<double, 5> row{++number, 1.0 * pass.order, static_cast<double>(pass.tetrahedra),
                                    pass.estimated_error, pass.wall_seconds};
    for (std::size_t i = 0; i < row.size(); ++i) table.columns[i].push_back(row[i]);
    for (const int i : {0, 1}) {
      chart.series[i].x.push_back(number);
      chart.series[i].y.push_back(
          2 * results::decibels(i == 0 ? pass.estimated_error : settings_.solver.accuracy.value()));
    }
  }
  all.push_back({"Refinement", {chart, table}});
  return all;
}

}  // namespace curlew::studies
