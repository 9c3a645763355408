#pragma once

#include <array>
#include <cstdint>

namespace curlew::particles {

/// A counter-based RNG: its numbers depend only on the seed, the stream, a particle's id and the draw's
/// index. So a particle gets the same numbers on any rank, with no state to carry.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t stream) : seed_(seed), stream_(stream) {}

  std::array<std::uint64_t, 4> bits(std::int64_t id, int draw) const;
  std::array<double, 2> normals(std::int64_t id, int draw) const;

 private:
  std::uint64_t seed_, stream_;
};

}  // namespace curlew::particles
