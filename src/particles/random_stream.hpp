#pragma once

#include <Random123/philox.h>

#include <Random123/boxmuller.hpp>
#include <array>
#include <cstdint>

namespace curlew::particles {

/// A counter-based RNG: its numbers depend only on the seed, the stream, a particle's id and the draw's
/// index. So a particle gets the same numbers on any rank, with no state to carry.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t stream) : seed_(seed), stream_(stream) {}

  std::array<std::uint64_t, 4> bits(std::int64_t id, int draw) const {
    const auto words = r123::Philox4x64()(
        {{static_cast<std::uint64_t>(id), static_cast<std::uint64_t>(draw)}}, {{seed_, stream_}});
    return {words[0], words[1], words[2], words[3]};
  }

  std::array<double, 2> normals(std::int64_t id, int draw) const {
    const std::array<std::uint64_t, 4> words = bits(id, draw);
    const auto pair = r123::boxmuller(words[0], words[1]);
    return {pair.x, pair.y};
  }

 private:
  std::uint64_t seed_, stream_;
};

}  // namespace curlew::particles
