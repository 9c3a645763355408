#pragma once

#include <array>
#include <cstdint>

namespace curlew {

/// Random numbers that depend only on the seed, the stream, a particle's id and a draw's number. So a
/// particle has them on any rank, with no state to carry.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t stream) : seed_(seed), stream_(stream) {}

  std::array<std::uint64_t, 4> bits(std::int64_t id, int draw) const;
  std::array<double, 2> normals(std::int64_t id, int draw) const;

 private:
  std::uint64_t seed_, stream_;
};

}  // namespace curlew
