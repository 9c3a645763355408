// Finding regions and surfaces among many.
#include <fmt/format.h>

#include "mesh/topology/groups.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A search that listed all groups for each name would not end within the limit on a test's time.
TEST(Groups, AreEachFoundAmongFiftyThousand) {
  constexpr int count = 50'000;
  Groups groups;
  for (int number = 1; number <= count; ++number) {
    groups.name(number, fmt::format("cell {}", number));
    groups.set_of({number});
  }
  groups.index();
  for (int number = 1; number <= count; ++number) {
    ASSERT_THAT(groups.sets_with(groups.find({fmt::format("cell {}", number), {}}, "region")),
                ElementsAre(GroupSet{number}));
  }
}

TEST(Groups, GoByExactNameThenNumberThenAnyCase) {
  Groups groups;
  for (int number = 0; const char* const name : {"Air", "air", "1", "Glass", "air"}) {
    groups.name(++number, name);
  }
  groups.index();
  const auto found = [&](const std::string& name) { return groups.find({name, {}}, "region"); };
  EXPECT_THAT(found("air"), ElementsAre(2, 5));
  EXPECT_THAT(found("1"), ElementsAre(3));
  EXPECT_THAT(found("2"), ElementsAre(2));
  EXPECT_THAT(found("GLASS"), ElementsAre(4));
  EXPECT_THAT(input_error_of([&] { found("AIR"); }), HasSubstr("has no region"));
}

}  // namespace
}  // namespace curlew::test
