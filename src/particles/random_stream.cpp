#include "particles/random_stream.hpp"

#include <Random123/philox.h>

#include <Random123/boxmuller.hpp>

namespace curlew::particles {

std::array<std::uint64_t, 4> RandomStream::bits(std::int64_t id, int draw) const {
  const auto words = r123::Philox4x64()({{static_cast<std::uint64_t>(id), static_cast<std::uint64_t>(draw)}},
                                        {{seed_, stream_}});
  return {words[0], words[1], words[2], words[3]};
}

std::array<double, 2> RandomStream::normals(std::int64_t id, int draw) const {
  const std::array<std::uint64_t, 4> words = bits(id, draw);
  const auto pair = r123::boxmuller(words[0], words[1]);
  return {pair.x, pair.y};
}

}  // namespace curlew::particles
