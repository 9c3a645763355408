#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace curlew::parallel {

// POSIX shared memory among the processes of one node. Creating or opening it returns null on failure.

/// A name that no other process has chosen.
std::string name_for_shared_memory();
std::shared_ptr<char> create_shared_memory(const std::string& name, std::size_t bytes);
/// Returns null on any node but the creator's.
std::shared_ptr<char> open_shared_memory(const std::string& name, std::size_t bytes);
/// Unlinks the name. The memory is freed when the last process that maps it ends, however it ends.
void forget_shared_memory(const std::string& name);

}  // namespace curlew::parallel
