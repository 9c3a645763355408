// Stands between the solver and the C library.
#include "support/separate_nodes.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <string_view>

namespace curlew::test {
namespace {

bool refuses = false;
int count = 0;

}  // namespace

PretendSeparateNodes::PretendSeparateNodes(bool is_alone) {
  refuses = is_alone;
  count = 0;
}
PretendSeparateNodes::~PretendSeparateNodes() { refuses = false; }
int PretendSeparateNodes::opened() { return count; }

}  // namespace curlew::test

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int shm_open(const char* name, int flags, mode_t mode) {
  const bool is_ours = std::string_view(name).starts_with("/curlew");
  if (is_ours && curlew::test::refuses) return -1;
  const int file = reinterpret_cast<decltype(&shm_open)>(dlsym(RTLD_NEXT, "shm_open"))(name, flags, mode);
  if (is_ours && file >= 0) ++curlew::test::count;
  return file;
}
