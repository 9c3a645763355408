#include "fuzz/targets.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

// Beside the seeds, these folders hold each input with which the fuzzers have found a fault.
TEST(FuzzInputs, AreReadOrRefused) {
  for (const std::string& target : fuzz_targets) {
    for (const fs::path& file : fs::directory_iterator(source_folder() / "tests/fuzz/inputs" / target)) {
      EXPECT_NO_THROW(read_as(target, content_of(file))) << file;
    }
  }
}

}  // namespace
}  // namespace curlew::test
