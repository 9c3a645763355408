#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace curlew {

// Memory that processes on one node can all reach. Each function returns null if it cannot be had.

/// A name that no other process has chosen.
std::string name_for_shared_memory();
std::shared_ptr<char> create_shared_memory(const std::string& name, std::size_t bytes);
/// It is not found from another node.
std::shared_ptr<char> open_shared_memory(const std::string& name, std::size_t bytes);
/// The memory itself goes with the last process that has opened it, however that ends.
void forget_shared_memory(const std::string& name);

}  // namespace curlew
