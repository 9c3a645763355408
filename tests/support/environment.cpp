#include "support/environment.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

#include "core/text.hpp"
#include "io/files/files.hpp"

namespace curlew::test {
namespace {

std::optional<fs::path> path_from_environment(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): only main sets any
  return value != nullptr ? std::optional<fs::path>(value) : std::nullopt;
}

std::vector<std::string>& child_environment() {
  static std::vector<std::string> variables{
      "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
      "OMPI_MCA_odls_base_sigkill_timeout=0", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"};
  return variables;
}

std::vector<char*> as_c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> split_at_commas(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
  return cells;
}

std::vector<std::string> command_of(int ranks, const std::vector<std::string>& arguments,
                                    std::vector<std::string> wrapper) {
  std::vector<std::string> command = std::move(wrapper);
  if (ranks > 1) {
    const fs::path launcher = fs::exists(CURLEW_MPIEXEC) ? CURLEW_MPIEXEC : "mpiexec";
    command.insert(command.end(), {launcher.string(), "-n", std::to_string(ranks)});
  }
  command.push_back((program_folder() / "curlew").string());
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

}  // namespace

fs::path source_folder() { return path_from_environment("CURLEW_SOURCE_DIR").value_or(CURLEW_SOURCE_DIR); }

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

std::optional<fs::path> public_data() { return path_from_environment("CURLEW_TEST_DATA"); }

std::string content_of(const fs::path& file) { return read_file(file, Origin{"a test"}); }

Columns read_csv(const fs::path& file) {
  std::istringstream lines(content_of(file));
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> names = split_at_commas(line);
  Columns columns;
  while (std::getline(lines, line)) {
    const std::vector<std::string> cells = split_at_commas(line);
    for (std::size_t i = 0; i < names.size(); ++i) {
      columns[names[i]].push_back(to_real(cells.at(i)).value_or(NAN));
    }
  }
  return columns;
}

ScratchFolder::ScratchFolder(Communicator ranks) : ranks_(std::move(ranks)) {
  std::string name = (fs::temp_directory_path() / "curlew test XXXXXX").string();
  ranks_.on_root([&] {
    if (mkdtemp(name.data()) == nullptr) throw_write_error(name, errno);
  });
  ranks_.broadcast(name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  ranks_.barrier();
  std::error_code ignored;
  if (ranks_.is_root()) fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const fs::path& name, const std::string& content) const {
  ranks_.on_root([&] { write_file(path_ / name, content); });
  return path_ / name;
}

void remember_environment() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    child_environment().emplace_back(*variable);
  }
}

StartedProgram::StartedProgram(int ranks, const std::vector<std::string>& arguments,
                               const ScratchFolder& folder, const std::vector<std::string>& wrapper)
    : StartedProgram(command_of(ranks, arguments, wrapper), folder) {}

StartedProgram::StartedProgram(std::vector<std::string> command, const ScratchFolder& folder)
    : folder_(folder) {
  command.insert(command.begin(), {"timeout", "500"});
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, (folder / "").c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);

  const int fault = posix_spawnp(&process_, "timeout", &actions, nullptr, as_c_strings(command).data(),
                                 as_c_strings(child_environment()).data());
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) throw Error("curlew could not be started");
}

StartedProgram::~StartedProgram() {
  if (process_ == 0) return;
  signal(SIGKILL);
  waitpid(process_, nullptr, 0);
}

bool StartedProgram::wait_until(const std::function<bool()>& condition) const {
  for (siginfo_t end{}; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    if (waitid(P_PID, process_, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0) return false;
  }
  return true;
}

std::vector<int> StartedProgram::rank_processes() const {
  std::map<int, std::pair<std::string, int>> all;  // each one's name and parent
  for (const fs::path& entry : fs::directory_iterator("/proc")) {
    std::ifstream table(entry / "stat");
    std::string name, state;
    if (int process = 0, parent = 0; table >> process >> name >> state >> parent) {
      all[process] = {name, parent};
    }
  }
  std::vector<int> own;
  for (const auto& [process, facts] : all) {
    int ancestor = facts.second;
    while (ancestor != process_ && all.contains(ancestor)) ancestor = all.at(ancestor).second;
    if (ancestor == process_ && facts.first == "(curlew)") own.push_back(process);
  }
  return own;
}

void StartedProgram::signal(int number) const {
  for (const int process : rank_processes()) kill(process, number);
}

ProgramResult StartedProgram::wait() {
  int status = 0;
  if (waitpid(std::exchange(process_, 0), &status, 0) < 0) throw Error("curlew could not be waited for");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, content_of(folder_ / "stdout"),
          content_of(folder_ / "stderr")};
}

ProgramResult run_program(int ranks, const std::vector<std::string>& arguments, const ScratchFolder& folder) {
  return StartedProgram(ranks, arguments, folder).wait();
}

ProgramResult run_in_shell(const std::string& script, const ScratchFolder& folder) {
  return StartedProgram({"bash", "-e", "-c", script}, folder).wait();
}

int occurrences(const std::string& text, const std::string& word) {
  int count = 0;
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

std::string input_error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.status() == ExitStatus::bad_input ? error.what() : "(another kind of error)";
  }
  return "(no error)";
}

bool has_gpu() {
  static const bool found = open_gpu(0).device != nullptr;
  return found;
}

void OnEachBackend::SetUp() {
  if (GetParam() == Backend::cuda && !has_gpu()) GTEST_SKIP() << "there is no GPU";
}

void OnGpu::SetUp() {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
}

std::string backend_label(const testing::TestParamInfo<Backend>& info) {
  return name_of(info.param, backend_names);
}

}  // namespace curlew::test
