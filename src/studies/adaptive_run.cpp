#include "studies/adaptive_run.hpp"

#include <unistd.h>

#include "mesh/read/load_mesh.hpp"
#include "simulation/accuracy/refinement_plan.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/approximations.hpp"
#include "simulation/model_case.hpp"
#include "simulation/storage/handover.hpp"
#include "studies/refinement_pass.hpp"

namespace curlew::studies {
namespace {

namespace fs = std::filesystem;
using mesh::model::Mesher;

constexpr int most_passes = 8;

class AdaptiveRun {
 public:
  AdaptiveRun(const simulation::CaseSettings& settings, fs::path folder, const Stopwatch& clock,
              const parallel::Communicator& ranks, Log& log)
      : settings_(settings), folder_(std::move(folder)), clock_(clock), ranks_(ranks), log_(log) {}

  RunOutcome run(bool resumes) {
    // The passes may work in a subfolder, but their results end up here, where they must replace no input.
    static_cast<void>(simulation::OutputFolder(settings_, folder_, ranks_, log_));
    ranks_.on_root([&] { resumes = start(resumes); });
    resumes = from_root(resumes ? 1 : 0) == 1;
    workplace_ = from_root(state_.is_staged ? 1 : 0) == 1 ? simulation::staging_folder(folder_) : folder_;
    if (has_static_passes() && !resumes) refine_for_the_static_field();
    RunOutcome outcome = run_pass(resumes);
    if (!has_static_passes()) outcome = refine_from(std::move(outcome));
    log_.warn_of_new(warnings_);
    return end(std::move(outcome));
  }

 private:
  int from_root(int value) const { return ranks_.all_gather(value).front(); }

  /// The errors of electrodes are known without the steps, which take far longer than their solve.
  bool has_static_passes() const {
    return !settings_.em.electrodes.empty() && settings_.solver.length.steps != 1;
  }

  /// These passes write nothing, since the rest of the case may yet be refused. The whole case repeats the
  /// last.
  void refine_for_the_static_field() {
    log_.info("refinement: the first passes solve for the electrodes alone");
    is_static_ = true;
    refine_from(run_pass(false));
    is_static_ = false;
    if (finished_) state_ = *std::move(finished_);
    warnings_.clear();
    log_.info("refinement: the whole case now runs in that field");
  }

  RunOutcome refine_from(RunOutcome outcome) {
    while (outcome.status == ExitStatus::unconverged && from_root(findings_.wants_finer_mesh ? 1 : 0) == 1) {
      try {
        std::optional<std::string> obstacle;
        ranks_.on_root([&] { obstacle = plan_next_pass(); });
        if (const auto any = ranks_.first_of(obstacle)) {
          log_.info("refinement: it ends here, since " + *any);
          break;
        }
        outcome = run_pass(false);
      } catch (const parallel::SharedError& error) {
        if (has_begun_ || error.status() == ExitStatus::stopped) throw;
        log_.info(
            fmt::format("refinement: it ends here, since the next pass cannot start: {}", error.what()));
        break;
      }
    }
    return outcome;
  }

  const Mesher& mesher() {
    if (mesher_) return *mesher_;
    if (settings_.model) return mesher_.emplace(*settings_.model, purpose_of(settings_), log_);
    return mesher_.emplace(std::get<mesh::MeshFile>(settings_.mesh->source), settings_.mesh->origin);
  }

  /// On the root. Returns whether the run goes on from an earlier one.
  bool start(bool resumes) {
    const simulation::InputChecksums inputs = simulation::checksums_of_inputs(settings_, true);
    if (const std::optional<RefinementState> earlier =
            resumes ? RefinementState::read(folder_) : std::nullopt) {
      simulation::refuse_changes(earlier->case_text, earlier->inputs, settings_, inputs, Origin{"--resume"});
      state_ = *earlier;
      log_.info(fmt::format("resume: in pass {} of the refinement", state_.passes.size() + 1));
      return true;
    }
    state_ = {settings_.as_run, inputs, simulation::OutputFolder::has_whole_results(folder_)};
    state_.order = settings_.solver.order;
    resumes = resumes && !has_static_passes();
    if (!has_own_mesh(settings_)) return resumes;
    // The first pass only has to show where the errors are.
    constexpr double tight = 0.005;
    if (refines_waves(settings_) && !settings_.solver.is_order_given && settings_.solver.accuracy >= tight) {
      --state_.order;
    }
    state_.mesh = mesher().first_mesh();
    return resumes;
  }

  simulation::CaseSettings settings_of_pass() {
    simulation::CaseSettings own = is_static_ ? static_part_of(settings_) : settings_;
    own.solver.order = from_root(state_.order);
    if (has_own_mesh(settings_)) {
      own.mesh.value().source = mesh::MeshSupplier([this] { return state_.mesh.value().load(log_); });
    }
    return own;
  }

  RunOutcome run_pass(bool resumes) {
    has_begun_ = false;
    const simulation::CaseSettings own = settings_of_pass();
    Log log = log_.holding_warnings();
    try {
      simulation::RunStorage storage(own, workplace_, resumes, clock_, ranks_, log, folder_);
      simulation::Checkpoints& checkpoints = storage.checkpoints();
      const simulation::CaseSettings started =
          checkpoints.resumed() ? as_started(own, *checkpoints.resumed()) : own;
      RefinementPass pass(started, state_, folder_, checkpoints, ranks_, log);
      const bool is_last = !refines(settings_) || (has_static_passes() && !is_static_);
      // A warning that a finer mesh has not silenced is no matter of the mesh, and must not wait for the end.
      for (const std::string& warning : log.warnings()) {
        if (is_last || std::ranges::count(warnings_, warning) > 0) log_.warn_of_new({warning});
      }
      has_begun_ = true;
      const RunOutcome outcome = is_static_ ? RunOutcome{pass.judge_the_static_field()}
                                            : conduct(pass, started, storage, clock_, ranks_, log);
      has_begun_ = false;
      keeps_checkpoints_ = checkpoints.are_asked_for();
      findings_ = pass.findings();
      if (is_static_) finished_ = state_;
      warnings_ = log.warnings();
      if (const std::optional<RefinementState::Pass>& done = findings_.pass) {
        log_.info(fmt::format("pass {}: order {} on {} tetrahedra took {}, and the estimated error is {:.2g}",
                              state_.passes.size() + 1, done->order, done->tetrahedra,
                              format_duration(done->wall_seconds), done->estimated_error));
      }
      return outcome;
    } catch (const parallel::SharedError&) {
      log_.warn_of_new(log.warnings());
      throw;
    }
  }

  std::optional<std::string> obstacle_in_the_history() const {
    const std::vector<RefinementState::Pass>& passes = state_.passes;
    if (std::ssize(passes) + 1 >= most_passes) return fmt::format("it has taken {} passes", most_passes);
    constexpr double least_gain = 0.8;
    const auto is_as_good = [&](const RefinementState::Pass& pass) {
      return least_gain * pass.estimated_error < findings_.pass->estimated_error;
    };
    if (passes.size() >= 3 && std::all_of(passes.end() - 2, passes.end(), is_as_good)) {
      return "the error has stopped falling";
    }
    if (!has_own_mesh(settings_) && !passes.empty() &&
        findings_.error_of_geometry > std::max(findings_.allowed, 0.7 * findings_.error_of_the_mesh)) {
      return "the error now comes from the facets of the mesh. Give it curved or smaller elements";
    }
    return std::nullopt;
  }

  std::optional<simulation::RefinementPlan> plan_for(const mesh::Mesh& mesh) const {
    const simulation::SolverSettings& solver = settings_.solver;
    // Above this order, smaller elements are the faster way on any device.
    constexpr int highest_when_remeshing = 6;
    const int highest = !has_own_mesh(settings_) ? element::highest_order
                        : solver.is_order_given  ? state_.order
                                                 : highest_when_remeshing;
    // Each pass must gain enough to be told from the last, and no more than its indicators can foresee.
    // After three, the changes have calibrated the indicators, and a near miss needs only a small step.
    constexpr double margin = 0.7, least_share = 0.08;
    const double most_share = state_.passes.size() < 2 ? 0.4 : 0.6;
    // An estimate errs on the high side, which the second pass shows and the third confirms.
    const double likely = findings_.error_of_the_mesh / (state_.passes.size() < 2 ? 2 : 1);
    simulation::RefinementGoal goal{state_.order, highest, has_own_mesh(settings_),
                                    std::clamp(margin * findings_.allowed / likely, least_share, most_share)};
    for (; goal.error_share < 1;
         goal.error_share *= 2, goal.highest_order = std::max(goal.highest_order - 1, goal.order)) {
      std::optional<simulation::RefinementPlan> plan =
          plan_refinement(mesh, settings_, findings_.indicators, goal);
      if (!plan || plan->memory_growth * findings_.device_bytes <= solver.memory_limit.value_or(INFINITY)) {
        return plan;
      }
    }
    return std::nullopt;
  }

  /// On the root. Returns why there is none, if there is none.
  std::optional<std::string> plan_next_pass() {
    if (auto obstacle = obstacle_in_the_history()) return obstacle;
    Log quiet;
    const mesh::Mesh mesh = state_.mesh ? state_.mesh->load(quiet) : load_mesh(settings_.mesh.value(), quiet);
    const std::optional<simulation::RefinementPlan> plan = plan_for(mesh);
    if (!plan) {
      return settings_.solver.memory_limit ? "no finer pass fits the memory limit"
                                           : "no higher order would help";
    }

    const double elements = plan->element_growth * mesh.size();
    log_.info(fmt::format(
        "refinement: next comes order {} on {}", plan->order,
        plan->size_factors.empty() ? "the same mesh" : fmt::format("about {:.0f} tetrahedra", elements)));
    if (!plan->size_factors.empty()) {
      mesh::model::SizeField sizes = mesh::model::SizeField::of(mesh, plan->size_factors);
      sizes.grade();
      state_.mesh = mesher().mesh_with(sizes, elements);
    }
    state_.order = plan->order;
    state_.passes.push_back(findings_.pass.value());
    state_.results = findings_.results;
    if (is_static_) return std::nullopt;
    simulation::Checkpoints::remove_all_in(folder_);
    state_.write(folder_);
    return std::nullopt;
  }

  void publish() const {
    const simulation::InputGuard inputs(settings_);
    const simulation::Manifest own = simulation::Manifest::read(workplace_).value();
    simulation::Handover handover(folder_, inputs, log_);
    handover.make_way("", simulation::manifest_in(folder_), own);
    handover.move_in(workplace_, "", own);
    handover.commit();
    rmdir(workplace_.c_str());
  }

  RunOutcome end(RunOutcome outcome) {
    if (outcome.status == ExitStatus::stopped) {
      if (!state_.passes.empty()) {
        log_.info(
            fmt::format("refinement: the best results so far are in {}, with an estimated error of {:.2g}",
                        workplace_.string(), state_.passes.back().estimated_error));
      }
      return outcome;
    }
    ranks_.on_root([&] {
      if (state_.is_staged) publish();
      // A run that still rings keeps its checkpoints, so that it can go on to a later end.
      const bool still_rings = outcome.status == ExitStatus::unconverged && !findings_.pass;
      if (keeps_checkpoints_ || still_rings) return;
      simulation::Checkpoints::remove_all_in(folder_);
      RefinementState::remove(folder_);
    });
    for (results::Dataset& result : outcome.results) result.folder = folder_;
    outcome.effort = " in " + format_duration(clock_.seconds());
    return outcome;
  }

  const simulation::CaseSettings& settings_;
  fs::path folder_, workplace_;
  const Stopwatch& clock_;
  const parallel::Communicator& ranks_;
  Log& log_;
  bool has_begun_ = false;  // whether a pass is under way, whose failure is the run's
  bool is_static_ = false;  // whether the passes solve for the electrodes alone
  bool keeps_checkpoints_ = false;
  std::vector<std::string> warnings_;  // of the last pass

  // These are the root's.
  RefinementState state_;
  std::optional<RefinementState> finished_;  // of the last static pass that could start
  std::optional<Mesher> mesher_;
  RefinementPass::Findings findings_;
};

}  // namespace

RunOutcome run_adaptively(const simulation::CaseSettings& settings, const fs::path& folder, bool resumes,
                          const Stopwatch& clock, const parallel::Communicator& ranks, Log& log) {
  return AdaptiveRun(settings, folder, clock, ranks, log).run(resumes);
}

}  // namespace curlew::studies
