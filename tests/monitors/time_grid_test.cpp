#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "monitors/time_grid.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {
namespace {

TEST(TimeGrid, LandsOnTheEndAndMeetsEachIntervalOnce) {
  EXPECT_TRUE(rc::check([] {
    const double end_time = 1e-9 * *rc::gen::inRange(1, 1000);
    const double longest_step = end_time / (0.7 + 0.37 * *rc::gen::inRange(0, 2000));
    const int intervals = *rc::gen::inRange(1, 50);
    const TimeGrid grid = TimeGrid::up_to(end_time, longest_step);
    RC_ASSERT(grid.step <= longest_step * (1 + 1e-15));
    RC_ASSERT(grid.time(grid.steps) == end_time);

    std::int64_t due = 0;
    for (std::int64_t instant = 0; instant <= grid.steps; ++instant) {
      if (!grid.is_due(instant, end_time / intervals)) continue;
      RC_ASSERT(intervals > grid.steps || std::abs(grid.time(instant) - static_cast<double>(due) * end_time /
                                                                            intervals) < 0.50001 * grid.step);
      ++due;
    }
    RC_ASSERT(due == std::min<std::int64_t>(intervals, grid.steps) + 1);
  }));
}

}  // namespace
}  // namespace curlew::test
