// A PTRAC file that lacks some of its tracks gives no flux.
#include "support/environment.hpp"
#include "support/ptrac.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

class PtracFilters : public testing::Test {
 protected:
  void tally(const std::string& content, std::optional<std::int64_t> histories = {},
             const TrackFacts& facts = {}) {
    TallySettings settings;
    settings.tracks = {.path = folder.write("ptrac", content)};
    settings.histories = histories;
    refuse_bias(open_tracks(*settings.tracks)->header(), settings, facts);
  }

  std::string refusal(const std::string& content) {
    return input_error_of([&] { tally(content); });
  }

  ScratchFolder folder;
};

TEST_F(PtracFilters, OfHistoriesAreRefused) {
  for (const auto& [keyword, name] : {std::pair{PtracSample::cell, "Remove CELL"},
                                      {PtracSample::surface, "Remove SURFACE"},
                                      {PtracSample::tally, "Remove TALLY"}}) {
    for (const int word : {0, 8}) {
      EXPECT_THAT(refusal(PtracSample{.word = word, .keywords = {{keyword, {4}}}}.write(3).content),
                  HasSubstr(name));
    }
  }
}

TEST_F(PtracFilters, OfTypesNeedTheCountOfHistoriesIfTheyDropAny) {
  for (const int word : {0, 4}) {
    PtracSample sample{.word = word, .keywords = {{PtracSample::type, {1}}}};
    EXPECT_NO_THROW(tally(sample.write(4).content));
    sample.content.erase(sample.ends[1], sample.ends[2] - sample.ends[1]);
    EXPECT_THAT(refusal(sample.content), HasSubstr("as \"histories\""));
    EXPECT_NO_THROW(tally(sample.content, 4));
  }
}

TEST_F(PtracFilters, OfSurfacesAreRefusedIfAFlightWasReflected) {
  const auto ending_at = [](std::string_view place) {
    return PtracSample{.keywords = {{PtracSample::event, {1, 2, 4, 5}}}}.write(0).content +
           fmt::format("1 1000\n5000 1 40 1 10 1\n0 0 0 1 0 0 2 1 0\n9000 1 40 1 10 1\n{} 1 0 0 2 1 0\n",
                       place);
  };
  EXPECT_NO_THROW(tally(ending_at("3 0 0")));
  EXPECT_THAT(refusal(ending_at("-1 0 0")), HasSubstr("Remove EVENT"));
}

TEST_F(PtracFilters, ThatCutHistoriesShortAreRefused) {
  const std::string content = PtracSample{.keywords = {{PtracSample::meph, {50}}}}.write(3).content;
  EXPECT_NO_THROW(tally(content));
  EXPECT_THAT(input_error_of([&] { tally(content, {}, {.cut_histories = 2}); }), HasSubstr("Remove MEPH"));
}

TEST_F(PtracFilters, InHdf5AreNamed) {
  const std::string content = "\x89HDF\r\n\x1a\n" + std::string(700, '\0') + "ptrack" + std::string(90, '\0');
  EXPECT_THAT(refusal(content), HasSubstr("a PTRAC file in HDF5"));
}

}  // namespace
}  // namespace curlew::test
