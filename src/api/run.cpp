#include "app/check/check.hpp"
#include "context.hpp"
#include "mesh/read/load_mesh.hpp"
#include "report/figure_data.hpp"
#include "results/summary_file.hpp"
#include "simulation/model/model_picture.hpp"
#include "simulation/stop_signals.hpp"
#include "studies/order_study.hpp"
#include "studies/sweep/sweep.hpp"

namespace curlew {

Results run(const Case& setup, const std::filesystem::path& folder, const Options& options) {
  const simulation::StopSignals signals;
  Context context(options);
  studies::RunRequest request = CaseParser::request(setup, folder, options);
  if (folder.empty()) request.output_folder = studies::default_folder(request.case_file);
  studies::run_case(request, context.ranks, context.log);
  return context.ranks.make_together(
      [&] { return Results(simulation::OutputFolder::last_workplace(request.output_folder)); });
}

std::string check(const Case& setup, const std::filesystem::path& mesh_file, const Options& options) {
  Context context(options);
  std::string report = app::check_case(CaseParser::parse(setup, context.ranks),
                                       {.as_json = true, .mesh_file = mesh_file}, context.ranks, context.log);
  context.ranks.broadcast(report);
  return report;
}

std::string picture(const Case& setup, const Options& options) {
  Context context(options);
  const simulation::CaseSettings settings = CaseParser::parse(setup, context.ranks);
  std::string figures;
  context.ranks.on_root([&] {
    if (!settings.mesh) throw InputError(Origin{settings.file.string()}, "it has no model or mesh to draw.");
    const mesh::Mesh mesh = load_mesh(*settings.mesh, context.log);
    const dg::Media media(mesh.outline, settings.em.materials, settings.em.boundaries, context.log,
                          settings.em.port_surfaces());
    figures = results::text_of(report::data_of({simulation::picture_of(mesh, media, settings)}));
  });
  context.ranks.broadcast(figures);
  return figures;
}

OrderStudy converge(const Case& setup, const std::filesystem::path& folder, const std::vector<int>& orders,
                    const Options& options) {
  const simulation::StopSignals signals;
  Context context(options);
  studies::OrderStudy study = studies::study_orders(
      {CaseParser::request(setup, folder, options), orders, true}, context.ranks, context.log);
  context.ranks.broadcast(study.report);
  return {study.status, study.report};
}

ExitStatus sweep(const Case& setup, const std::filesystem::path& folder, const std::vector<std::string>& over,
                 const Options& options) {
  const simulation::StopSignals signals;
  Context context(options);
  if (over.empty()) throw InputError(Origin{"sweep"}, "give at least one key with its values.");
  return studies::run_sweep({CaseParser::request(setup, folder, options), over}, context.ranks, context.log);
}

}  // namespace curlew
