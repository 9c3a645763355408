#include <unistd.h>

#include <csignal>
#include <iostream>

#include "app/command_line.hpp"
#include "app/examples.hpp"
#include "parallel/mpi_session.hpp"
#include "simulation/stop_signals.hpp"

namespace curlew::app {
namespace {

/// Returns what goes to standard output.
struct Execute {
  const parallel::Communicator& ranks;
  Log& log;
  ExitStatus& status;

  std::string operator()(const PrintCommand& command) const { return command.text; }
  std::string operator()(const studies::RunRequest& request) const {
    status = run_case(request, ranks, log).status;
    return "";
  }
  std::string operator()(const studies::ConvergeRequest& request) const {
    const studies::OrderStudy study = study_orders(request, ranks, log);
    status = study.status;
    return study.report;
  }
  std::string operator()(const studies::SweepRequest& request) const {
    status = run_sweep(request, ranks, log);
    return "";
  }
  std::string operator()(const ExampleCommand& command) const {
    if (command.name.empty()) return list_examples();
    ranks.on_root([&] { copy_example(command.name, ".", log); });
    return "";
  }
  std::string operator()(const CheckRequest& request) const { return check_file(request, ranks, log); }
  std::string operator()(const simulation::PartitionRequest& request) const {
    return save_partition(request, ranks, log);
  }
  std::string operator()(const BenchmarkRequest& request) const {
    const BenchmarkResult result = run_benchmark(request, ranks, log);
    log.info("finished");
    return request.as_json ? benchmark_as_json(result) : benchmark_as_table(result);
  }
};

ExitStatus run_program(const std::vector<std::string>& arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then an error like a full disk
  // A signal may come before a run has started, between two, or again while one ends.
  if (!arguments.empty() &&
      (arguments[0] == "run" || arguments[0] == "converge" || arguments[0] == "sweep")) {
    simulation::StopSignals::listen_until_exit();
    std::signal(SIGPIPE, SIG_IGN);  // a stop signal may end a `tee` of the log before the checkpoint is saved
  }
  const parallel::MpiSession session;
  const parallel::Communicator ranks = parallel::Communicator::world();
  Log own_log(std::cerr, isatty(STDERR_FILENO) == 1);
  Log silent_log;
  Log& log = ranks.is_root() ? own_log : silent_log;
  try {
    const Command command = ranks.make_together([&] { return parse_command_line(arguments); });
    ExitStatus status = ExitStatus::done;
    const std::string output = std::visit(Execute{ranks, log, status}, command);
    ranks.on_root([&] {
      if (!(std::cout << output << std::flush)) throw Error("cannot write to standard output.");
    });
    return status;
  } catch (const parallel::SharedError& error) {
    log.error(error.what());
    ranks.barrier();  // mpirun ends the others when one rank exits, so the message must be out first
    return error.status();
  } catch (const std::exception& exception) {
    // Only this rank knows, and the others may be waiting for it.
    const Error error = parallel::as_error(exception);
    own_log.error((ranks.size() > 1 ? "rank " + std::to_string(ranks.rank()) + ": " : "") + error.what());
    if (ranks.size() > 1) ranks.abort(error.status());
    return error.status();
  }
}

}  // namespace
}  // namespace curlew::app

int main(int argc, char** argv) {
  try {
    return static_cast<int>(curlew::app::run_program({argv + 1, argv + argc}));
  } catch (const std::exception& exception) {
    std::cerr << "error: " << exception.what() << '\n';
    return static_cast<int>(curlew::ExitStatus::failed);
  }
}
