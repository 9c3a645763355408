// Stands between the solver and the C library.
#include "support/separate_nodes.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <string_view>

namespace curlew::test {
namespace {

bool refuses = false;

}  // namespace

PretendSeparateNodes::PretendSeparateNodes(bool is_alone) { refuses = is_alone; }
PretendSeparateNodes::~PretendSeparateNodes() { refuses = false; }

}  // namespace curlew::test

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int shm_open(const char* name, int flags, mode_t mode) {
  if (std::string_view(name).starts_with("/curlew") && curlew::test::refuses) return -1;
  return reinterpret_cast<decltype(&shm_open)>(dlsym(RTLD_NEXT, "shm_open"))(name, flags, mode);
}
