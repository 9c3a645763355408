#include "parallel/threads.hpp"

#include <gtest/gtest.h>

namespace curlew {
namespace {

TEST(Threads, DivideEachCpuAmongTheRanksThatMayUseIt) {
  EXPECT_EQ(fair_thread_count({0xff}, 0), 8);
  EXPECT_EQ(fair_thread_count({0x01, 0x02}, 1), 1) << "bound to a core each";
  EXPECT_EQ(fair_thread_count({0x3f, 0x3f, 0x3f}, 2), 2) << "not bound";
  EXPECT_EQ(fair_thread_count({0x0f, 0xf0, 0x0f}, 1), 4) << "alone on a socket";
  EXPECT_EQ(fair_thread_count({0x0f, 0xf0, 0x0f}, 2), 2) << "sharing a socket";
  EXPECT_EQ(fair_thread_count({0x03, 0x03, 0x03}, 0), 1) << "more ranks than cores";
}

}  // namespace
}  // namespace curlew
