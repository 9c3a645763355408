#pragma once

#include "core/immovable.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {

/// While it lives, a rank that is `alone` can share no memory for its halo, as if it had a node to itself.
class PretendSeparateNodes : Immovable {
 public:
  explicit PretendSeparateNodes(bool is_alone);
  ~PretendSeparateNodes();
};

}  // namespace curlew::test
