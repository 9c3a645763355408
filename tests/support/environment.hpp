// Files, programs and devices for tests.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "parallel/communicator.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {

namespace fs = std::filesystem;

/// CURLEW_SOURCE_DIR overrides it, for programs that were built elsewhere.
fs::path source_folder();
/// Where the programs are built.
fs::path program_folder();
/// The public files that CURLEW_TEST_DATA points at, if it is set.
std::optional<fs::path> public_data();

std::string content_of(const fs::path& file);
/// A CSV file's columns, by name.
using Columns = std::map<std::string, std::vector<double>>;
Columns read_csv(const fs::path& file);

/// A new folder that all of `ranks` share, and that goes when this does.
class ScratchFolder : Immovable {
 public:
  explicit ScratchFolder(Communicator ranks = Communicator::world());
  ~ScratchFolder();

  fs::path operator/(const fs::path& name) const { return path_ / name; }
  fs::path write(const fs::path& name, const std::string& content) const;

 private:
  Communicator ranks_;
  fs::path path_;
};

/// Sets an environment variable of this process while it lives.
class ScopedVariable : Immovable {
 public:
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
  ScopedVariable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  ~ScopedVariable() { unsetenv(name_); }
  // NOLINTEND(concurrency-mt-unsafe)

 private:
  const char* name_;
};

struct ProgramResult {
  int status;
  std::string output, messages;
};

/// MPI marks the environment of a process that starts it, and mpirun refuses to run in one so marked.
void remember_environment();
/// curlew under way in `folder`, through mpirun unless `ranks` is 1. `wrapper` is a command that starts the
/// rest.
class StartedProgram : Immovable {
 public:
  StartedProgram(int ranks, const std::vector<std::string>& arguments, const ScratchFolder& folder,
                 const std::vector<std::string>& wrapper = {});
  /// Any other command.
  StartedProgram(std::vector<std::string> command, const ScratchFolder& folder);
  ~StartedProgram();

  /// Returns false if the program ends first.
  bool wait_until(const std::function<bool()>& condition) const;
  /// The processes of curlew itself, as far as they have started.
  std::vector<int> rank_processes() const;
  void signal(int number) const;
  ProgramResult wait();

 private:
  const ScratchFolder& folder_;
  int process_ = 0;
};

/// Runs curlew in `folder`, through mpirun unless `ranks` is 1. A hang shows as status 124.
ProgramResult run_program(int ranks, const std::vector<std::string>& arguments, const ScratchFolder& folder);
ProgramResult run_in_shell(const std::string& script, const ScratchFolder& folder);

int occurrences(const std::string& text, const std::string& word);

/// The message of the bad-input error that `work` throws, or a note that there was none.
std::string input_error_of(const std::function<void()>& work);

bool has_gpu();

/// For tests that run on each backend. Without a GPU, those for CUDA are skipped.
class OnEachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;
};

class OnGpu : public testing::Test {
 protected:
  void SetUp() override;
};

std::string backend_label(const testing::TestParamInfo<Backend>& info);

#define CURLEW_ON_EACH_BACKEND(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Backend::cpu, Backend::cuda), backend_label)

}  // namespace curlew::test
