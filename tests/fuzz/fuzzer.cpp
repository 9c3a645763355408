// libFuzzer's way in. CURLEW_FUZZ_TARGET says which kind of file the bytes are.
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.hpp"

// VTK loses an array when it refuses a file, after which the program ends anyway.
// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" __attribute__((visibility("default"))) const char* __lsan_default_suppressions() {
  return "leak:libvtkCommonCore";
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const char* const target = std::getenv("CURLEW_FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
  curlew::test::read_as(target != nullptr ? target : "mesh", {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
