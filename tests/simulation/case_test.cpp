#include <rapidcheck.h>

#include "config/document.hpp"
#include "config/schema.hpp"
#include "io/files/files.hpp"
#include "simulation/case.hpp"
#include "simulation/features.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view sample = R"(length_unit = "mm"
[mesh]
file = "cavity.msh"
[solver]
order = 4
end_time = "10 ns"
[[material]]
regions = ["air", 2]
permittivity = 2.25
[initial]
E = [0, "2 kV/m", "x + 1"]
[[monitor]]
type = "probe"
name = "centre"
position = [5, "1 in", 0.5]
)";

CaseSettings parsed(const std::vector<std::string>& overrides = {},
                    const std::string& text = std::string(sample)) {
  return parse_case(text, "jobs/case.toml", overrides);
}

std::string refusal_with(const std::string& from, const std::string& to) {
  std::string text(sample);
  text.replace(text.find(from), from.size(), to);
  return input_error_of([&] { parsed({}, text); });
}

std::string refusal_of(const std::string& assignment) {
  return input_error_of([&] { parsed({assignment}); });
}

TEST(Case, IsReadIntoSi) {
  CaseSettings settings = parsed();
  const auto& mesh = std::get<MeshFile>(settings.mesh->source);
  EXPECT_EQ(mesh.path, "jobs/cavity.msh");
  EXPECT_EQ(mesh.length_unit, 1e-3);
  EXPECT_EQ(settings.solver.length.end_time, 1e-8);
  EXPECT_EQ(settings.solver.precision, Precision::float32);
  EXPECT_FALSE(settings.solver.backend.value || settings.solver.pipeline.value);
  EXPECT_EQ(settings.em.materials.at(0).material.permeability.mean(), 1);
  EXPECT_EQ(std::get<FieldFormulas>(settings.em.initial).E.at(1)({}, 0), 2000);
  EXPECT_EQ(std::get<FieldFormulas>(settings.em.initial).E.at(2)({0.5, 0, 0}, 0), 1.5);
  const Document document(std::string(sample), "case.toml", {}, case_schema());
  EXPECT_EQ(Table::of_its_type(document.top().tables("monitor").at(0), "monitor")["position"].point(),
            (Point{5e-3, 0.0254, 5e-4}));
}

TEST(Case, TakesOverrides) {
  CaseSettings settings = parsed({"solver.precision=double", "material[0].permittivity = 3",
                                  "solver.steps=1e3", "monitor[1].type=energy", "monitor[1].every=2 ns",
                                  "initial.E[2]=2*y", "boundary[0]={surfaces = 'wall', type = 'pmc'}",
                                  "mesh.box.min=[0,0,0]", "mesh.box.max=[1,1,1]", "mesh.box.cells=[1,2,3]"});
  EXPECT_EQ(settings.solver.precision, Precision::float64);
  EXPECT_EQ(settings.em.materials.at(0).material.permittivity.mean(), 3);
  EXPECT_EQ(settings.solver.length.steps, 1000);
  EXPECT_FALSE(settings.solver.length.end_time);
  EXPECT_EQ(settings.monitors.at(1).settings.name, "energy");
  EXPECT_EQ(settings.monitors.at(1).settings.every, 2e-9);
  EXPECT_EQ(std::get<FieldFormulas>(settings.em.initial).E.at(2)({0, 4, 0}, 0), 8);
  EXPECT_EQ(settings.em.boundaries.at(0).boundary.type, "pmc");
  EXPECT_EQ(std::get<Box>(settings.mesh->source).cells[2], 3);
}

TEST(Case, AsRunGivesTheSameCaseFromAnyFolder) {
  const CaseSettings first =
      parsed({"material[0].permittivity=2.0000000000000004", R"(monitor[0].name='a "b" é')"});
  const CaseSettings again = parse_case(first.as_run, "/elsewhere/case.toml", {});
  EXPECT_EQ(std::get<MeshFile>(again.mesh->source).path, fs::absolute("jobs/cavity.msh"));
  EXPECT_EQ(again.em.materials.at(0).material.permittivity.mean(), 2.0000000000000004);
  EXPECT_EQ(again.monitors.at(0).settings.name, "a \"b\" é");
}

TEST(Case, AsRunKeepsNumbersAndTextAsTheyWereTyped) {
  EXPECT_THAT(parsed({"material[0].permittivity=1.1", "material[0].permeability=2.0",
                      R"(monitor[0].name='" 0.10 é')"})
                  .as_run,
              testing::AllOf(HasSubstr("= 1.1\n"), HasSubstr("= 2.0\n"), HasSubstr(R"("\" 0.10 é")")));
}

TEST(Case, RefusesAMediumThatIsNotPassive) {
  for (const char* key :
       {"permittivity=-2", "permittivity=[1, 0, 1]", "permeability=[[1, 2, 0], [2, 1, 0], [0, 0, 1]]",
        "permittivity=[[2, 1, 0], [0, 2, 0], [0, 0, 2]]", "conductivity=-1e-3",
        "poles=[{type='drude', plasma_frequency=1e9, damping=-1}]",
        "poles=[{type='lorentz', strength=-1, frequency=1e9}]",
        "poles=[{type='debye', strength=-1, relaxation_time=1e-9}]"}) {
    EXPECT_THAT(refusal_of(std::string("material[0].") + key), HasSubstr("not be passive")) << key;
  }
}

TEST(Case, RefusesSourcesAndMonitorsThatMakeNoSense) {
  const std::string dipole = "source[0]={type='dipole', position=[0, 0, 0], ";
  for (const auto& [assignment, complaint] : std::vector<std::pair<std::string, std::string>>{
           {dipole + "direction=[0, 0, 1]}", R"(or "frequency" or "waveform" is missing)"},
           {dipole + "direction=[0, 0, 0], band=[1, 2]}", "cannot be zero"},
           {dipole + "direction=[0, 0, 1], band=[2, 1]}", "below the second"},
           {dipole + "direction=[0, 0, 1], band=[1, 2], ramp=1}", "only a sine has a ramp"},
           {dipole + "direction=[0, 0, 1], waveform='x*t'}", "in t alone"},
           {dipole + "direction=[0, 0, 1], frequency=1, amplitude='1 A'}", "not a unit for a current times"},
           {"source[0]={type='current', density=[0, 0, 't'], frequency=1}", "formula in x, y and z"},
           {"boundary[0]={surfaces=1, type='impedance'}", R"("conductivity" (conductivity) is missing)"},
           {"boundary[0]={surfaces=[1, 2, 3], type='periodic'}", "joins two surfaces"},
           {"material[0].poles=[{type='debye', strength=1, damping=1}]", "of type drude"},
           {"monitor[1]={type='resonances'}", "no source has a band"},
           {"monitor[1]={type='spectrum', frequencies=2.4e9}", "Put a frequency in a list"}}) {
    EXPECT_THAT(refusal_of(assignment), HasSubstr(complaint));
  }
}

TEST(Case, ErrorsNameTheFileLineKeyValueAndRemedy) {
  EXPECT_THAT(refusal_with("order", "oder"),
              StartsWith(R"(jobs/case.toml:5: solver.oder = 4: unknown key "oder". Did you mean "order"?)"));
  EXPECT_EQ(refusal_with("= 4", "= 9"),
            "jobs/case.toml:5: solver.order = 9: expected a whole number from 1 to 8.");
  EXPECT_THAT(refusal_with("10 ns", "10 GHz"),
              AllOf(HasSubstr(":6: solver.end_time"), HasSubstr("not a unit for a time")));
  EXPECT_THAT(refusal_with("\"10 ns\"", "10 ns"), AllOf(HasSubstr("case.toml:6:"), HasSubstr("in quotes")));
  EXPECT_THAT(refusal_with("x + 1", "w + 1"),
              HasSubstr(R"(:11: initial.E[2] = "w + 1": the formula cannot use "w")"));
  EXPECT_THAT(refusal_with("\"probe\"", "\"prob\""), HasSubstr("Did you mean \"probe\"?"));
  EXPECT_THAT(refusal_with("type =", "tpye ="), HasSubstr("Did you mean \"type\"?"));
  EXPECT_THAT(refusal_with("\"probe\"", "\"energy\""), HasSubstr("belongs under [[monitor]] of type probe"));
  EXPECT_THAT(refusal_with("order = 4", "length_unit = 'm'"), HasSubstr("belongs at the top"));
  EXPECT_THAT(refusal_with("order = 4", "steps = 4"), HasSubstr("Keep only one"));
  EXPECT_THAT(refusal_with("end_time = \"10 ns\"", ""),
              HasSubstr("\"end_time\" (time) or \"steps\" is missing"));
  EXPECT_THAT(refusal_with("[[material]]", "[material]"), HasSubstr("Write [[material]]"));
  EXPECT_THAT(refusal_with("2.25", "-1"), HasSubstr("above 0"));
  EXPECT_THAT(refusal_with("2.25", "nan"), HasSubstr("finite"));
  EXPECT_THAT(refusal_with(", 0.5]", "]"), HasSubstr("expected three lengths"));
  EXPECT_THAT(refusal_with("\"mm\"", "\"s\""), HasSubstr("not a unit for a length"));
}

TEST(Case, ErrorsInOverridesNameTheOverride) {
  EXPECT_THAT(refusal_of("solver.order=0"), StartsWith("jobs/case.toml, --set solver.order = 0:"));
  EXPECT_THAT(refusal_of("solver.order"), HasSubstr("expected KEY=VALUE"));
  EXPECT_THAT(refusal_of("material.permittivity=3"), HasSubstr("as with [0]"));
  EXPECT_THAT(refusal_of("material[2].permittivity=3"), HasSubstr("the list has 1 entry"));
  EXPECT_THAT(refusal_of("monitor[0].position=[1, 2"), HasSubstr("not valid TOML"));
}

TEST(Case, NamesStayInTheOutputFolderAndApart) {
  for (const char* name : {"../x", "/x", "a\\b", "''", ".hidden", R"("a\nb")"}) {
    EXPECT_THAT(refusal_of(std::string("monitor[0].name=") + name), HasSubstr("this names a file")) << name;
  }
  EXPECT_THAT(refusal_of("monitor[1]={type = 'energy', name = 'Centre'}"), HasSubstr("would collide"));
}

TEST(Case, AnyOverrideIsTakenOrRefused) {
  EXPECT_TRUE(rc::check([] {
    for (int attempt = 0; attempt < 20; ++attempt) {
      std::string assignment =
          *rc::gen::element<std::string>("mesh", "solver", "material[0]", "monitor[0]", "initial");
      assignment +=
          *rc::gen::element<std::string>("", "[0]", ".file", ".box", ".order", ".regions", ".type", ".E",
                                         ".E[3]", ".every", ".position[1]", "..", "[", "[-1]");
      assignment +=
          *rc::gen::element<std::string>("=", "=1", "=-1e400", "=x", "=[]", "=[[1]]", "={}", "=true", "=inf",
                                         "=[{}, 1, 2]", "=2020-01-01", "=9223372036854775807");
      RC_ASSERT(refusal_of(assignment) != "(another kind of error)");
    }
  }));
}

TEST(Case, TheManualListsTheKeysThatTheReaderKnows) {
  const fs::path page = source_folder() / "docs/keys.md";
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only main sets any
  if (std::getenv("CURLEW_UPDATE_DOCS") != nullptr) write_file(page, key_reference(case_schema()));
  EXPECT_EQ(content_of(page), key_reference(case_schema()));
}

}  // namespace
}  // namespace curlew::test
