#include "mesh/read/load_mesh.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"

namespace curlew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Mesh brick() {
  Log log;
  return load_mesh({MeshFile{source_folder() / "meshes/layered_brick_41.msh"}, {}}, log);
}

std::string refusal(const std::vector<MaterialSettings>& materials,
                    const std::vector<BoundarySettings>& boundaries) {
  Log log;
  return input_error_of([&] { Media(brick().outline, materials, boundaries, log); });
}

TEST(Media, RefusesWhatDoesNotFitTheMesh) {
  EXPECT_EQ(refusal({material_in(3, {2, 1})}, {walls_on({"11", "interface"}, "pmc")}), "(no error)");
  EXPECT_THAT(refusal({material_in(1, {})}, {}),
              HasSubstr("no material is given for region \"fused silica\" (2)"));
  EXPECT_THAT(refusal({material_in(3, {}), material_in(1, {})}, {}), HasSubstr("already have a material"));
  EXPECT_THAT(refusal({material_in(9, {})}, {}), AllOf(HasSubstr("no region 9"), HasSubstr("\"air\" (1)")));
  EXPECT_THAT(refusal({}, {walls_on({"Inlt"}, "pec")}),
              AllOf(HasSubstr("Did you mean \"inlet\"?"), HasSubstr("\"interface\" (12)")));
  EXPECT_THAT(refusal({}, {walls_on({"inlet"}, "pec"), walls_on({"inlet"}, "pmc")}),
              HasSubstr("are already pec"));
  EXPECT_THAT(refusal({}, {walls_on({"interface"}, "absorbing")}), HasSubstr("only outer faces"));
}

TEST(Media, ASheetLetsNothingThrough) {
  for (const char* type : {"pec", "pmc"}) {
    Rig rig({brick, {}, {walls_on({"interface"}, type)}}, {2, Precision::float64, PipelineKind::fused},
            Backend::cpu);
    rig.start_from([](const Point& at, double /*time*/) {
      return EH<double>{{0, at.x < 0.6 ? 1.0 : 0.0, 0}, {}};
    });
    rig.take_steps(100);
    EXPECT_GT(norm(rig.sample({0.9, 0.4, 0.3}).E), 1e-3);
    EXPECT_EQ(norm(rig.sample({1.1, 0.4, 0.3}).E), 0);
  }
}

}  // namespace
}  // namespace curlew::test
