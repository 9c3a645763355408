#include "support/environment.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <sstream>

#include "core/files.hpp"
#include "core/text.hpp"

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

}  // namespace

fs::path source_folder() { return path_from_environment("CURLEW_SOURCE_DIR").value_or(CURLEW_SOURCE_DIR); }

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

ProgramResult run_program(int ranks, const std::vector<std::string>& arguments, const ScratchFolder& folder) {
  std::vector<std::string> command{"timeout", "120"};
  if (ranks > 1) {
    const fs::path launcher = fs::exists(CURLEW_MPIEXEC) ? CURLEW_MPIEXEC : "mpiexec";
    command.insert(command.end(), {launcher.string(), "-n", std::to_string(ranks)});
  }
  command.push_back((fs::read_symlink("/proc/self/exe").parent_path() / "curlew").string());
  command.insert(command.end(), arguments.begin(), arguments.end());

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, (folder / "").c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  const int fault = posix_spawnp(&child, "timeout", &actions, nullptr, as_c_strings(command).data(),
                                 as_c_strings(child_environment()).data());
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (fault != 0 || waitpid(child, &status, 0) != child) throw Error("curlew could not be started");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, content_of(folder / "stdout"),
          content_of(folder / "stderr")};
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
