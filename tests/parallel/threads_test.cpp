#include <gtest/gtest.h>

#include "parallel/threads.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {
namespace {

TEST(Threads, DivideEachCpuAmongTheRanksThatMayUseIt) {
  EXPECT_EQ(fair_thread_count({0xff}, 0), 8);
  EXPECT_EQ(fair_thread_count({0x01, 0x02}, 1), 1) << "bound to a core each";
  EXPECT_EQ(fair_thread_count({0x3f, 0x3f, 0x3f}, 2), 2) << "not bound";
  EXPECT_EQ(fair_thread_count({0x0f, 0xf0, 0x0f}, 1), 4) << "alone on a socket";
  EXPECT_EQ(fair_thread_count({0x0f, 0xf0, 0x0f}, 2), 2) << "sharing a socket";
  EXPECT_EQ(fair_thread_count({0x03, 0x03, 0x03}, 0), 1) << "more ranks than cores";
}

TEST(Threads, AreGivenUpOnlyToOtherPrograms) {
  EXPECT_EQ(threads_that_fit(8, {1, 7.9, 200}), 8) << "each has its core";
  EXPECT_EQ(threads_that_fit(8, {1, 1.5, 3}), 8) << "serial work";
  EXPECT_EQ(threads_that_fit(8, {1, 4.2, 900}), 4) << "beside another run";
  EXPECT_EQ(threads_that_fit(2, {1, 0.4, 200}), 1);
}

}  // namespace
}  // namespace curlew::test
