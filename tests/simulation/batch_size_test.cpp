#include "simulation/model/batch_size.hpp"

#include "support/environment.hpp"

namespace curlew::test {
namespace {

const ScalingModel h100s(Backend::cuda, {3, Precision::float32, PipelineKind::fused}, usual_gpus_per_node);

int groups_on_eight_gpus(std::int64_t elements, int turns, int most_columns = 1000) {
  const MeshOutline mesh{.element_count = elements};
  return best_grouping({mesh, Backend::cuda, 3, turns, std::nullopt, most_columns}, h100s, 8, turns).groups;
}

TEST(Grouping, SharesTheTurnsOfASmallMeshAndTheElementsOfALargeOne) {
  EXPECT_EQ(groups_on_eight_gpus(10'000, 8), 8);
  EXPECT_EQ(groups_on_eight_gpus(100'000, 2), 2);
  EXPECT_EQ(groups_on_eight_gpus(100'000, 1), 1);
  EXPECT_EQ(groups_on_eight_gpus(20'000'000, 8), 1);
  EXPECT_EQ(groups_on_eight_gpus(100'000, 8, 1), 1);  // the memory holds the fields only once
}

TEST(Grouping, MakesMoreGpusWorthwhileForMoreWork) {
  const auto gpus = [](std::int64_t elements, int turns) {
    const MeshOutline mesh{.element_count = elements};
    return worthwhile_gpus({mesh, Backend::cuda, 3, turns, std::nullopt, turns}, h100s).count;
  };
  EXPECT_EQ(gpus(5000, 1), 1);
  EXPECT_GE(gpus(50'000, 8), 8);
  EXPECT_THAT(gpus(5'000'000, 1), testing::AllOf(testing::Ge(32), testing::Le(128)));
}

}  // namespace
}  // namespace curlew::test
