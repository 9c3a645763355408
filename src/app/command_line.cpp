#include "app/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "core/text.hpp"
#include "curlew/version.hpp"
#include "element/node_counts.hpp"
#include "parallel/mpi_session.hpp"

namespace curlew::app {
namespace {

template <class Enumeration>
Enumeration value_of(const std::string& name, const std::vector<std::string>& names) {
  return static_cast<Enumeration>(std::find(names.begin(), names.end(), name) - names.begin());
}

template <class Enumeration>
std::vector<Enumeration> values_of(const std::vector<std::string>& chosen,
                                   const std::vector<std::string>& names) {
  std::vector<Enumeration> values;
  for (const std::string& name : chosen.empty() ? names : chosen) {
    values.push_back(value_of<Enumeration>(name, names));
  }
  return values;
}

/// Takes one value at a time, or CLI11 would parse a value in brackets as a list.
void add_overrides(CLI::App& command, std::vector<std::string>& overrides) {
  command
      .add_option_function<std::string>(
          "--set", [&overrides](const std::string& assignment) { overrides.push_back(assignment); },
          "Override a key, as in solver.order=5; may be repeated")
      ->type_name("KEY=VALUE")
      ->trigger_on_parse();
}

/// What the commands that take a case share.
void add_case_options(CLI::App& command, std::filesystem::path& case_file,
                      std::vector<std::string>& overrides) {
  command
      .add_option_function<std::string>(
          "CASE", [&case_file](const std::string& path) { case_file = path; }, "The case file, in TOML")
      ->required();
  add_overrides(command, overrides);
}

CLI::Option* add_output(CLI::App& command, std::filesystem::path& output, const std::string& help) {
  return command.add_option_function<std::string>(
      "--out", [&output](const std::string& path) { output = path; }, help);
}

void add_run(CLI::App& app, studies::RunRequest& command) {
  CLI::App* const run = app.add_subcommand("run", "Run a case. Start it with mpirun to use several ranks.");
  add_case_options(*run, command.case_file, command.overrides);
  add_output(*run, command.output_folder, "Where the results go; by default the case's name with .out")
      ->type_name("DIR");
  run->add_flag("--resume", command.resumes,
                "Go on from the newest checkpoint there, or start afresh if there is none");
}

void add_converge(CLI::App& app, studies::ConvergeRequest& command) {
  CLI::App* const converge =
      app.add_subcommand("converge", "Run a case at rising orders, and give each result an error bar.");
  add_case_options(*converge, command.run.case_file, command.run.overrides);
  converge
      ->add_option("--orders", command.orders,
                   "Three or more, separated by commas; by default those around the case's own")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(element::lowest_order, element::highest_order));
  add_output(*converge, command.run.output_folder,
             "Where the runs go; by default the case's name with .converge")
      ->type_name("DIR");
  converge->add_flag("--resume", command.run.resumes, "Let each run go on from its newest checkpoint");
  converge->add_flag("--json", command.as_json, "Print JSON instead of a table");
}

void add_sweep(CLI::App& app, studies::SweepRequest& command) {
  CLI::App* const sweep =
      app.add_subcommand("sweep", "Run a case for each combination of some values, with one report.");
  add_case_options(*sweep, command.run.case_file, command.run.overrides);
  sweep
      ->add_option_function<std::string>(
          "--over", [&command](const std::string& axis) { command.over.push_back(axis); },
          "A key or a parameter with its values, as in length=15,16,17; may be repeated")
      ->type_name("KEY=V1,V2,...")
      ->trigger_on_parse();
  add_output(*sweep, command.run.output_folder, "Where the runs go; by default the case's name with .sweep")
      ->type_name("DIR");
  sweep->add_flag("--resume")->description("Go on where it stopped, as a sweep always does");
}

void add_partition(CLI::App& app, simulation::PartitionRequest& command) {
  constexpr int most_ranks = 1 << 20;
  CLI::App* const partition = app.add_subcommand(
      "partition", "Cut a case's mesh for so many ranks, and save that for mesh.partition.");
  add_case_options(*partition, command.case_file, command.overrides);
  partition->add_option("--ranks", command.ranks, "The number of parts")
      ->required()
      ->check(CLI::Range(1, most_ranks));
  partition
      ->add_option("--per-node", command.ranks_per_node,
                   "The ranks on a node, for the model of efficiency; 4")
      ->check(CLI::Range(1, most_ranks));
  add_output(*partition, command.output_file, "By default CASE_RANKS.h5")->type_name("FILE");
  partition->add_flag("--json", command.as_json, "Print each part's size as JSON");
}

void add_check(CLI::App& app, CheckRequest& command) {
  CLI::App* const check = app.add_subcommand(
      "check", "Say what a mesh, a field map or a track file holds, or what a case would cost.");
  check->add_option("FILE", command.file, "A mesh, a .geo model, a field map, a track file, or a .toml case")
      ->required();
  const auto add_point = [&command](std::string text) {
    const Origin origin{"--at " + excerpt(text)};
    std::replace(text.begin(), text.end(), ',', ' ');
    std::vector<double>& point = command.points.emplace_back();
    for (const std::string_view word : split_words(text)) {
      if (!to_real(word)) throw InputError(origin, "expected numbers with commas between them.");
      point.push_back(*to_real(word));
    }
  };
  check
      ->add_option_function<std::string>("--at", add_point,
                                         "Sample a map or a case's applied fields here; may be repeated")
      ->type_name("X,Y,Z")
      ->trigger_on_parse();
  check->add_option("--mesh", command.mesh_file, "Write the mesh with its regions and surfaces, for ParaView")
      ->type_name("FILE.vtu");
  add_overrides(*check, command.overrides);
  check->add_flag("--json", command.as_json, "Print JSON instead of text");
}

struct BenchOptions {
  BenchmarkRequest request;
  std::string mesh_file;
  std::string backend = "auto";
  std::vector<std::string> precisions, pipelines, integrators, kinds, parts;

  void add_to(CLI::App& app) {
    CLI::App* const bench =
        app.add_subcommand("bench", "Measure the solver's rates beside this machine's limits.");
    const auto add_list = [&](const std::string& name, auto& values, const CLI::Validator& check) {
      bench->add_option(name, values, "Only these, separated by commas")
          ->delimiter(',')
          ->allow_extra_args(false)
          ->check(check);
    };
    bench->add_option("MESH", mesh_file, "A mesh file; by default a box that suits the device");
    add_list("--order", request.orders, CLI::Range(element::lowest_order, element::highest_order));
    add_list("--precision", precisions, CLI::IsMember(dg::precision_names));
    add_list("--pipeline", pipelines, CLI::IsMember(dg::pipeline_names));
    add_list("--integrator", integrators, CLI::IsMember(dg::integrator_names));
    add_list("--elements", kinds, CLI::IsMember(element_kind_names));
    add_list("--parts", parts, CLI::IsMember(benchmark_part_names));
    bench->add_option("--backend", backend, "Where to run")->check(CLI::IsMember({"auto", "cpu", "cuda"}));
    bench->add_flag("--json", request.as_json, "Print JSON instead of a table");
  }

  BenchmarkRequest command() {
    request.mesh_file = mesh_file;
    request.precisions = values_of<dg::Precision>(precisions, dg::precision_names);
    request.pipelines = values_of<dg::PipelineKind>(pipelines, dg::pipeline_names);
    request.integrators = integrators.empty()
                              ? std::vector{dg::IntegratorKind::lsrk54}
                              : values_of<dg::IntegratorKind>(integrators, dg::integrator_names);
    request.kinds =
        kinds.empty() ? std::vector{ElementKind::plain} : values_of<ElementKind>(kinds, element_kind_names);
    const bool is_about_fields = !mesh_file.empty() || !request.orders.empty() || !pipelines.empty() ||
                                 !integrators.empty() || !kinds.empty();
    request.parts = parts.empty() && is_about_fields ? std::vector{BenchmarkPart::maxwell}
                                                     : values_of<BenchmarkPart>(parts, benchmark_part_names);
    if (backend != "auto") {
      request.backend = {value_of<device::Backend>(backend, device::backend_names),
                         Origin{"--backend " + backend}};
    }
    const bool takes_all_orders = request.orders.empty();
    for (int order = element::lowest_order; takes_all_orders && order <= element::highest_order; ++order) {
      request.orders.push_back(order);
    }
    return request;
  }
};

}  // namespace

Command parse_command_line(const std::vector<std::string>& arguments) {
  CLI::App app("A time-domain Maxwell solver: nodal discontinuous Galerkin on tetrahedra, for GPUs and CPUs.",
               "curlew");
  app.set_version_flag("--version", fmt::format("curlew {}\nCUDA: {}\nMPI: {}", version(), CURLEW_GPU_TARGETS,
                                                parallel::mpi_version()));
  app.require_subcommand(1);
  ExampleCommand example;
  studies::RunRequest run;
  studies::ConvergeRequest converge;
  studies::SweepRequest sweep;
  simulation::PartitionRequest partition;
  CheckRequest check;
  BenchOptions bench;
  app.add_subcommand("example", "List the examples, or copy one into the current folder.")
      ->add_option("NAME", example.name, "The one to copy");
  add_run(app, run);
  add_check(app, check);
  add_converge(app, converge);
  add_sweep(app, sweep);
  add_partition(app, partition);
  bench.add_to(app);
  app.footer(R"(To get going:
  curlew example box_mode     writes box_mode.toml, a case with comments
  curlew run box_mode.toml    writes box_mode.out: tables, frames, and report.html for a browser
  curlew-view box_mode.out    opens the frames in ParaView

"curlew COMMAND --help" has the options of each command.)");

  if (arguments == std::vector<std::string>{"help"}) return PrintCommand{app.help()};

  const Origin origin{"the command line"};
  const std::vector<std::string> commands{"example", "run",       "check", "converge",
                                          "sweep",   "partition", "bench"};
  if (arguments.empty() ||
      !(arguments[0].starts_with('-') || std::ranges::count(commands, arguments[0]) > 0)) {
    const std::string word = arguments.empty() ? "" : arguments[0];
    throw InputError(
        origin, fmt::format("expected {}{}.{} See \"curlew --help\".", listed(enclosed(commands, '"'), "or"),
                            word.empty() ? "" : fmt::format(", not \"{}\"", excerpt(word)),
                            suggestion(word, commands)));
  }
  try {
    std::vector<std::string> reversed(arguments.rbegin(), arguments.rend());
    app.parse(reversed);
  } catch (const CLI::CallForVersion& request) {
    return PrintCommand{std::string(request.what()) + "\n"};
  } catch (const CLI::Success&) {
    return PrintCommand{app.help()};
  } catch (const CLI::ParseError& fault) {
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    throw InputError(origin, fmt::format("{}. See \"curlew {}--help\".", fault.what(), command));
  }
  if (app.got_subcommand("example")) return example;
  if (app.got_subcommand("converge")) return converge;
  if (app.got_subcommand("sweep")) {
    if (sweep.over.empty()) throw InputError(origin, R"(a sweep needs --over. See "curlew sweep --help".)");
    return sweep;
  }
  if (app.got_subcommand("run")) return run;
  if (app.got_subcommand("partition")) return partition;
  if (app.got_subcommand("check")) return check;
  return bench.command();
}

}  // namespace curlew::app
