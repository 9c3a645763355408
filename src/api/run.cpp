#include "studies/run.hpp"
#include "context.hpp"
#include "simulation/storage/output_folder.hpp"

namespace curlew {

Results run(const Case& setup, const std::filesystem::path& folder, const Options& options) {
  Context context(options);
  const Stopwatch clock;
  const simulation::CaseSettings settings = CaseParser::parse(setup, context.ranks);
  const std::filesystem::path own_folder = folder.empty() ? studies::default_folder(settings.file) : folder;
  studies::run_case(settings, own_folder, options.resume, clock, context.ranks, context.log);
  return context.ranks.make_together(
      [&] { return Results(simulation::OutputFolder::last_workplace(own_folder)); });
}

}  // namespace curlew
