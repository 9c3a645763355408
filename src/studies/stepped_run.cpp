#include "studies/stepped_run.hpp"

#include "simulation/case_requirements.hpp"
#include "studies/run.hpp"

namespace curlew::studies {
namespace {

simulation::CaseSettings in_one_pass(simulation::CaseSettings settings, Log& log) {
  if (refines(settings)) {
    log.warn(
        "a run that is stepped by hand keeps its first mesh, whatever the accuracy. Look at its estimated "
        "errors.");
  }
  settings.solver.accuracy.reset();
  settings.solver.groups.value = 1;
  settings.solver.balance_every = 0;
  return settings;
}

}  // namespace

SteppedRun::SteppedRun(simulation::CaseSettings settings, const std::filesystem::path& folder, bool resumes,
                       const parallel::Communicator& ranks, Log& log)
    : ranks_(ranks),
      log_(log),
      given_(in_one_pass(std::move(settings), log)),
      storage_(given_, folder, resumes, clock_, ranks, log),
      started_(settings_to_step(given_, storage_.checkpoints())),
      study_(started_, storage_.checkpoints(), ranks, log) {
  storage_.claim(ranks.make_together([&] { return study_.size(); }));
  // A program may drop the run at any time, and a checkpoint that it never asked for would bar the next.
  storage_.schedule().forgo_automatic_checkpoints();
  storage_.begin();
  loop_ = &study_.first_loop(storage_);
  instant_ = loop_->instant();
}

void SteppedRun::advance_to(std::int64_t instant) {
  if (has_ended()) return;
  const bool goes_on = loop_->advance_to(instant);
  instant_ = loop_->instant();
  if (goes_on) return;
  loop_ = nullptr;
  const RunOutcome outcome = conduct(study_, started_, storage_, clock_, ranks_, log_);
  const std::string words = last_words_on(outcome, storage_.folder());
  if (outcome.status == ExitStatus::stopped) throw parallel::SharedError(words, outcome.status);
  log_.info(words);
}

}  // namespace curlew::studies
