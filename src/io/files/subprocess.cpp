#include "io/files/subprocess.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include "core/error.hpp"
#include "core/stopwatch.hpp"

namespace curlew::io {
namespace {

/// These variables are withheld, or a child that links MPI would try to join this job, and fail.
bool marks_an_mpi_rank(std::string_view variable) {
  return variable.starts_with("OMPI_") || variable.starts_with("PMIX_") || variable.starts_with("PMI_") ||
         variable.starts_with("SLURM_");
}

}  // namespace

std::optional<int> run_subprocess(std::vector<std::string> command, const std::filesystem::path& log_file,
                                  double most_seconds) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::string no_daemon = "OMPI_MCA_ess_singleton_isolated=1";
  std::vector<char*> environment{no_daemon.data()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!marks_an_mpi_rank(*variable)) environment.push_back(*variable);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0644);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  int fault = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (fault == ENOENT) return std::nullopt;

  int status = 0;
  for (const Stopwatch clock; fault == 0; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    const pid_t ended = waitpid(child, &status, WNOHANG);
    if (ended == child) break;
    if (ended < 0 && errno != EINTR) fault = errno;
    if (ended == 0 && clock.seconds() > most_seconds) kill(child, SIGKILL);
  }
  if (fault != 0) {
    throw Error(fmt::format("cannot run {}: {}.", command[0], std::generic_category().message(fault)));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace curlew::io
