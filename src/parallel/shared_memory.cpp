#include "parallel/shared_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <random>

namespace curlew::parallel {
namespace {

std::shared_ptr<char> map(const std::string& name, int flags, std::size_t bytes) {
  const int file = shm_open(name.c_str(), flags, S_IRUSR | S_IWUSR);
  if (file < 0) return nullptr;
  // Allocate now: containers grant little shared memory, and a missing page would crash the run later.
  const bool has_room = posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0;
  void* const start =
      has_room ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (start == MAP_FAILED) return nullptr;
  return {static_cast<char*>(start), [bytes](char* own) { munmap(own, bytes); }};
}

}  // namespace

std::string name_for_shared_memory() {
  std::random_device random;
  return fmt::format("/curlew-{:08x}{:08x}", random(), random());
}

std::shared_ptr<char> create_shared_memory(const std::string& name, std::size_t bytes) {
  return map(name, O_RDWR | O_CREAT | O_EXCL, bytes);
}

std::shared_ptr<char> open_shared_memory(const std::string& name, std::size_t bytes) {
  return map(name, O_RDWR, bytes);
}

void forget_shared_memory(const std::string& name) { shm_unlink(name.c_str()); }

}  // namespace curlew::parallel
