

#include "support/environment.hpp"
#include "support/ptrac.hpp"
#include "tally/readers/ptrac_records.hpp"
#include "tally/readers/track_stream.hpp"

namespace curlew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class TrackFiles : public testing::Test {
 protected:
  std::unique_ptr<TrackFile> open(const std::string& content) {
    return open_tracks({.path = folder.write("tracks", content)});
  }

  /// By ranges of so many bytes.
  static std::vector<Segment> read(const TrackFile& file, std::int64_t bytes) {
    std::vector<Segment> segments;
    TrackFacts facts;
    std::int32_t history = 0;
    for (std::int64_t from = file.header().begin; from < file.header().end; from += bytes) {
      const auto cursor = file.cursor(from, std::min(file.header().end, from + bytes));
      Segment segment{};
      for (TrackCursor::Found found{};
           (found = cursor->next(segment, facts)) != TrackCursor::Found::nothing;) {
        segment.history = history;
        if (found == TrackCursor::Found::segment) segments.push_back(segment);
        if (found == TrackCursor::Found::end_of_history) ++history;
      }
    }
    return segments;
  }

  TrackFacts survey(const TrackFile& file) {
    Log log;
    const auto ignore = [](auto&&... /*histories*/) {};
    const TrackFacts facts =
        stream_tracks(file, "tracks", {ignore, ignore, ignore}, Communicator::world(), log).facts;
    warnings = log.warnings();
    return facts;
  }

  std::string refusal(const std::string& content) {
    return input_error_of([&] { survey(*open(content)); });
  }

  ScratchFolder folder;
  std::vector<std::string> warnings;
};

std::vector<PtracSample> encodings() {
  return {{},
          {.word = 4, .counts_bytes = 80},
          {.word = 8, .counts_bytes = 120},
          {.word = 8, .is_big_endian = true}};
}

TEST_F(TrackFiles, GiveTheSameSegmentsHoweverTheyAreSplit) {
  std::vector<std::string> contents;
  for (PtracSample& sample : encodings()) contents.push_back(sample.write(30).content);
  const std::vector<Segment> expected = PtracSample().write(30).segments;
  contents.push_back(as_csv(expected));
  std::string& spaced = contents.emplace_back(contents[0].substr(0, 20));
  for (const char c : contents[0].substr(20)) spaced += c == '\n' ? std::string("\r\n\r\n") : std::string{c};
  for (const std::string& content : contents) {
    for (const std::int64_t bytes : {1 << 20, 1001, 97, 7}) {
      EXPECT_EQ(as_csv(read(*open(content), bytes)), as_csv(expected)) << content.substr(0, 20) << bytes;
    }
  }
}

TEST_F(TrackFiles, WithoutNumbersStartAHistoryWhereARowMissesTheLast) {
  const std::string rows =
      "# cm\n0 0 0 1 0 0 2 5\n2.0001 0 0 0 1 0 1 4\n2 1.01 0 0 0 1 3 2\n\n9 9 9 0.6 0.8 0 5 1\n12 13 9 1 0 0 "
      "0 1";
  for (const std::string& content :
       {rows, "X Y Z U V W Length E\n" + rows, "x y z u v w length E\n" + rows}) {
    std::string text = content;
    if (text[0] == 'x') std::replace(text.begin(), text.end(), ' ', ',');
    for (const std::int64_t bytes : {1000, 30, 3}) {
      std::vector<int> histories;
      for (const Segment& segment : read(*open(text), bytes)) histories.push_back(segment.history);
      EXPECT_THAT(histories, ElementsAre(0, 0, 1, 2, 2));
    }
    EXPECT_NEAR(survey(*open(text)).length, 11, 1e-14);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("no line end")));
    EXPECT_EQ(survey(*open(text + "\n12,13,9,1")).histories, 2);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("is dropped")));
    EXPECT_EQ(survey(*open(text + "\n0,0,0,1,0")).histories, 3);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("is dropped")));
  }
}

TEST_F(TrackFiles, KeepTheirWholeHistoriesWhereverTheyAreCut) {
  for (PtracSample& sample : encodings()) {
    const std::vector<std::size_t>& ends = sample.write(3).ends;
    for (std::size_t size = ends[1]; size <= ends.back(); ++size) {
      // Blanks are no part of a history.
      const std::string content = sample.content.substr(0, size);
      const std::size_t text_size = sample.word == 0 ? content.find_last_not_of(" \n") + 2 : size;
      const auto whole = std::upper_bound(ends.begin(), ends.end(), text_size) - ends.begin() - 1;
      const TrackFacts facts = survey(*open(content));
      ASSERT_EQ(facts.histories, whole) << size;
      ASSERT_EQ(facts.segments, std::count_if(sample.segments.begin(), sample.segments.end(),
                                              [&](const Segment& s) { return s.history < whole; }));
      ASSERT_EQ(warnings.size(), text_size == ends[whole] ? 0U : 1U) << size;
    }
  }
}

TEST_F(TrackFiles, ThatCanGiveNoFluxAreRefusedWithTheSettingToChange) {
  const auto with = [](PtracSample sample) { return sample.write(2).content; };
  EXPECT_THAT(refusal(with({.keywords = {{PtracSample::filter, {1, 2, 3}}}})), HasSubstr("Remove FILTER"));
  EXPECT_THAT(refusal(with({.word = 4, .keywords = {{PtracSample::event, {1, 3}}}})),
              HasSubstr("Remove EVENT"));
  EXPECT_THAT(refusal(with({.second_line = {23, 24, 25}})), HasSubstr("WRITE=ALL"));
  survey(*open(with({.keywords = {{PtracSample::cell, {10}}}, .second_line = {20, 21, 22}})));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no weights"), HasSubstr("Remove CELL")));

  PtracSample binary{.word = 8};
  binary.write(2);
  binary.content[binary.ends[1] - 2] = 1;
  EXPECT_THAT(refusal(binary.content), HasSubstr("two lengths differ"));
  const std::string header = PtracSample().write(0).content;
  EXPECT_THAT(refusal(header + "1 7000\n"), HasSubstr("tracks:10: 7000 is no type"));
  EXPECT_THAT(refusal(header + "1 1000\n9000 1 NaN\n"), HasSubstr("tracks:11: \"NaN\" is no number"));
  EXPECT_THAT(refusal(header.substr(0, 200)), HasSubstr("header is cut off"));
  EXPECT_THAT(refusal("0 0 0 1 0 0 2 5\n0 0 0 1 1 0 2 5\n"), HasSubstr("tracks:2: u, v and w"));
  EXPECT_THAT(refusal("x0,y0,z0,x1,y1,z1,weight\n0,0,0,1,1,1,-2\n"), HasSubstr("tracks:2: a weight"));
  EXPECT_THAT(refusal("1 2 3\n"), HasSubstr("no file of tracks"));
}

TEST(FortranReals, AreReadAsTheLibraryReadsThem) {
  const auto read = [](const std::string& text) {
    double value = 0;
    return read_fortran_real(text.data(), text.data() + text.size(), value) != nullptr ? std::optional(value)
                                                                                       : std::nullopt;
  };
  EXPECT_EQ(read("0.12345-100"), 0.12345e-100);
  EXPECT_EQ(read("-.5+101"), -0.5e101);
  for (const char* bad : {"", "-", "1E", "1.0x", "*****", "1e999"}) EXPECT_EQ(read(bad), std::nullopt) << bad;
  std::mt19937 random(1);
  for (int i = 0; i < 20000; ++i) {
    const std::string text =
        fmt::format("{:.{}E}", std::exp(std::normal_distribution(0.0, 30.0)(random)), i % 19);
    ASSERT_EQ(read(text), std::stod(text)) << text;
  }
}

TEST_F(TrackFiles, ThatArePublicGiveTheirCheckValues) {
  if (!public_data()) GTEST_SKIP() << "CURLEW_TEST_DATA is not set";
  struct Expected {
    const char* name;
    std::int64_t histories, segments;
    double length, weighted_length;
    std::vector<const char*> warnings;
  };
  for (const Expected& expected :
       std::vector<Expected>{{"ptrac_asc", 591, 9409, 10194.553356, 7017.701507, {"52 histories are cut"}},
                             {"ptrac_tally_filtered", 80, 275, 4835.350316, 902.692688, {"TYPE", "TALLY"}},
                             {"example_ptrac_1.mcnp.ptrac", 1172, 8584, 11489.859177, 7712.638717, {}},
                             {"mcnp_ptrac_i4_little.ptrac", 5, 10, 30.039856, 30.039856, {"no weights"}},
                             {"mcnp_ptrac_i8_little.ptrac", 5, 10, 28.819849, 28.819849, {"no weights"}},
                             {"event_history.txt", 1, 7788, 78066.434356, 78066.434356, {}}}) {
    SCOPED_TRACE(expected.name);
    const auto file = open_tracks({.path = *public_data() / "tracks" / expected.name, .length_unit = 0.01});
    const TrackFacts facts = survey(*file);
    EXPECT_EQ(facts.histories, expected.histories);
    EXPECT_EQ(facts.segments, expected.segments);
    EXPECT_NEAR(100 * facts.length, expected.length, 1e-6);
    EXPECT_NEAR(100 * facts.weighted_length, expected.weighted_length, 1e-6);
    ASSERT_EQ(warnings.size(), expected.warnings.size());
    for (std::size_t i = 0; i < warnings.size(); ++i) {
      EXPECT_THAT(warnings[i], HasSubstr(expected.warnings[i]));
    }
    EXPECT_TRUE(as_csv(read(*file, 20011)) == as_csv(read(*file, 1 << 30)));
  }
}

}  // namespace
}  // namespace curlew::test
