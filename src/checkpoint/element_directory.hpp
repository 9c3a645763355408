#pragma once

#include <vector>

#include "mesh/partition/mesh_part.hpp"
#include "parallel/owner_ranks.hpp"

namespace curlew::checkpoint {

/// Finds the rank that has an element of the whole mesh. All ranks must make each call.
class ElementDirectory {
 public:
  struct Address {
    std::int32_t index;  ///< in the whole mesh
    std::int32_t rank, element;
  };

  ElementDirectory(const mesh::MeshPart& part, const parallel::Communicator& ranks)
      : owners_(part.outline.element_count, ranks), addresses_(owners_.size()) {
    std::vector<Address> own(part.size());
    for (int element = 0; element < part.size(); ++element) {
      own[element] = {part.elements[element].number.value(), ranks.rank(), element};
    }
    for (const Address& address : owners_.send(own)) addresses_[address.index - owners_.begin()] = address;
  }

  /// Completes addresses that have only their index.
  std::vector<Address> find(const std::vector<Address>& wanted) const {
    return owners_.ask(wanted, [&](std::vector<Address> asked) {
      for (Address& address : asked) address = addresses_[address.index - owners_.begin()];
      return asked;
    });
  }

 private:
  parallel::OwnerRanks owners_;
  std::vector<Address> addresses_;
};

}  // namespace curlew::checkpoint
