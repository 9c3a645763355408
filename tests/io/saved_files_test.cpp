#include <fmt/format.h>
#include <rapidcheck.h>

#include <numeric>

#include "core/text.hpp"
#include "core/units.hpp"
#include "io/files/plain_text.hpp"
#include "io/tables/csv_file.hpp"
#include "mesh/read/load_mesh.hpp"
#include "particles/maps/map_table.hpp"
#include "simulation/case.hpp"
#include "support/environment.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string as_utf16(std::string_view ascii, bool is_big, bool has_mark) {
  std::string bytes = !has_mark ? "" : is_big ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : ascii) bytes += is_big ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

std::vector<std::string> encodings_of(const std::string& text) {
  const std::string windows = replaced(text, "\n", "\r\n");
  return {windows,
          replaced(text, "\n", "\r"),
          "\xef\xbb\xbf" + windows,
          as_utf16(windows, false, true),
          as_utf16(text, true, true),
          as_utf16(text, false, false)};
}

/// Of a table with commas between its cells.
std::vector<std::string> forms_of(const std::string& text) {
  const std::string european = replaced(replaced(text, ",", ";"), ".", ",");
  std::vector<std::string> forms{replaced(text, ",", "\t"),
                                 replaced(text, ",", "   "),
                                 european,
                                 replaced(european, ";", "\t"),
                                 as_utf16(european, false, true),
                                 replaced(text, "e-", "D-"),
                                 replaced(text, "\n", "\n,,,\n\n"),
                                 "Run 12, measured on Monday\n\n" + text,
                                 "Messung \xe4;;\n" + european};
  for (const std::string& more : encodings_of(text)) forms.push_back(more);
  return forms;
}

std::vector<double> numbers_in(const std::string& content) {
  const ScratchFolder folder;
  const CsvFile file(folder.write("donn\u00e9es 1.csv", content), {}, {"x", "y", "z"});
  const std::array columns = file.require_vector("", "", quantity::length);
  std::vector<double> numbers;
  file.for_each_row(file.begin(), file.end(), [&](const CsvRow& row) {
    for (const TableColumn& column : columns) numbers.push_back(row.number(column));
  });
  return numbers;
}

TEST(SavedFiles, TablesGiveTheCleanResult) {
  const std::string clean = "x_m,y_cm,z_um\n1.5,-2.25e-1,3\n0.125,1.234,6.5\n";
  const std::vector<double> expected = numbers_in(clean);
  ASSERT_EQ(expected[1], -2.25e-1 * 0.01);
  for (const std::string& form : forms_of(clean)) EXPECT_EQ(numbers_in(form), expected) << form;
  EXPECT_EQ(numbers_in("X_M,Y_CM,Z_\xb5m\n\"1,5\",\"-0,225\",3\n\"0,125\",\"1,234\",\"6,5\"\n"), expected);
}

TEST(SavedFiles, LongTablesAreConvertedPieceByPiece) {
  std::string text = "x_m;y_m;z_m\n";
  constexpr int rows = 60'000;
  for (int row = 0; row < rows; ++row) text += fmt::format("{};1;2{}\n", row, row < rows / 2 ? "" : ",5");
  const std::vector<double> numbers = numbers_in(as_utf16(text, false, true));
  ASSERT_EQ(numbers.size(), 3 * rows);
  EXPECT_EQ(std::reduce(numbers.begin(), numbers.end()), rows * ((rows - 1) / 2.0 + 3.25));
}

TEST(SavedFiles, WhatIsAmbiguousIsNamed) {
  const auto refusal = [](const std::string& text) { return input_error_of([&] { numbers_in(text); }); };
  EXPECT_THAT(refusal("x_m\ty_m\tz_m\n1\t2\t3\n1,234\t2\t3\n"), HasSubstr(":3: \"1,234\" is ambiguous"));
  EXPECT_THAT(refusal("x_m;y_m;z_m\n0,5;1.234;3\n"), HasSubstr(":2: \"1.234\" is ambiguous"));
  EXPECT_THAT(refusal("x_m;y_m;z_m\n0,5;1.234,5;3\n"), HasSubstr("grouping"));
  EXPECT_THAT(refusal(as_utf16("x_m,y_m,z_m\n", false, true) + "1"), HasSubstr(":2: the row has 1 value"));
  EXPECT_THAT(input_error_of([] { parse_unit("MEV", quantity::energy, {}); }),
              HasSubstr("it may be meV or MeV"));
  EXPECT_EQ(parse_quantity("2.5D0 ghz", quantity::frequency, {}), 2.5e9);
  EXPECT_EQ(to_real("0.25-100"), 0.25e-100);
}

TEST(SavedFiles, CommasBetweenCellsAreNeverTakenForDecimalOnes) {
  EXPECT_TRUE(rc::check([](const std::vector<std::array<std::int16_t, 3>>& rows, std::uint8_t style) {
    const std::array separators{",", ", ", " ,", " , "};
    std::string text;
    for (const auto& row : rows) {
      text += fmt::format("{}{}{}{}{}\n", row[0], separators[style % 4], row[1], separators[style / 4 % 4],
                          row[2]);
    }
    RC_ASSERT(plain_text(text, "file", TextKind::table) == text);
  }));
}

TEST(SavedFiles, MapsGiveTheCleanResult) {
  const std::string rows = "0,0,0.5,1\n0,2.5,1.5e-3,3\n1,0,4,1\n1,2.5,4,3\n";
  const auto values = [](const std::string& text) {
    return parse_map(plain_text(text, "map", TextKind::table), "map").value().values;
  };
  for (const std::string& clean : {"r_cm,z_cm,Br_T,Bz_T\n" + rows, rows}) {
    for (const std::string& form : forms_of(clean)) EXPECT_EQ(values(form), values(rows)) << form;
  }
}

TEST(SavedFiles, TracksGiveTheCleanResult) {
  const auto length = [](const std::string& text) {
    const ScratchFolder folder;
    const auto file = open_tracks({.path = folder.write("tracks", text), .length_unit = 1});
    const auto cursor = file->cursor(file->header().begin, file->header().end);
    double sum = 0;
    TrackFacts facts;
    Segment segment{};
    for (TrackCursor::Found found{}; (found = cursor->next(segment, facts)) != TrackCursor::Found::nothing;) {
      if (found == TrackCursor::Found::segment) sum += norm(segment.end - segment.start);
    }
    return sum;
  };
  for (const char* clean : {"x0_m,y0_m,z0_m,x1_m,y1_m,z1_m\n0,0,0.5,0,0,2\n0,2.5e-1,0,0,1.5,0\n",
                            "0,0,0.5,0,0,1,1.5,7\n0,2.5e-1,0,0,1,0,1.25,7\n"}) {
    for (const std::string& form : forms_of(clean)) EXPECT_EQ(length(form), 2.75) << form;
  }
}

TEST(SavedFiles, MeshesGiveTheCleanResult) {
  const std::string clean = content_of(source_folder() / "meshes/layered_brick_22.msh");
  Log log;
  const std::vector<Point> vertices = parse_mesh(clean, {"mesh"}, log).vertices;
  for (const std::string& form : encodings_of(clean)) {
    EXPECT_EQ(parse_mesh(form, {"mesh"}, log).vertices, vertices);
  }
  EXPECT_EQ(parse_mesh(replaced(clean, " 0.5", " 5.0D-01"), {"mesh"}, log).vertices, vertices);
}

TEST(SavedFiles, CasesGiveTheCleanResult) {
  const std::string clean =
      "[mesh]\nfile = 'a.msh'\n[solver]\nsteps = 3\nprecision = 'double'\n[[monitor]]\ntype = "
      "'probe'\nposition = [0, 1, 2]\n";
  const auto as_run = [](const std::string& text) { return parse_case(text, "case.toml", {}).as_run; };
  for (const std::string& form : encodings_of(clean)) EXPECT_EQ(as_run(form), as_run(clean));
  EXPECT_EQ(as_run("# in \xb5m\n" + clean), as_run(clean));
  const std::string shouted =
      "[MESH]\nFile = 'a.msh'\n[Solver]\nSTEPS = 3\nPrecision = 'Double'\n[[Monitor]]\nType = "
      "'PROBE'\nPosition = [0, 1, 2]\n";
  EXPECT_EQ(as_run(shouted), as_run(clean));
  EXPECT_THAT(input_error_of([&] { as_run(replaced(shouted, "= 3", "= -3")); }),
              HasSubstr("case.toml:4: solver.steps"));
}

TEST(Limits, OnNestingAndCountsAreStated) {
  const auto refusal = [](const std::string& text) {
    return input_error_of([&] { parse_case(text, "case.toml", {}); });
  };
  const auto times = [](int count, const std::string& text) {
    return replaced(std::string(count, '@'), "@", text);
  };
  EXPECT_THAT(refusal(times(100'000, "a.") + "a = 1"), HasSubstr("nested over 16"));
  EXPECT_THAT(refusal("a = " + times(100'000, "[")), HasSubstr("nested over 16"));
  EXPECT_THAT(refusal(times(10'001, "[[monitor]]\n")), HasSubstr("may have 10000"));
  EXPECT_THAT(refusal("# " + times(99, "[.") + "\nseed = '" + times(99, "[.") + "'"),
              HasSubstr("whole number"));
  Log log;
  EXPECT_THAT(
      input_error_of([&] { parse_mesh("<VTKFile>" + times(100'000, "<a>") + "</VTKFile>", {"mesh"}, log); }),
      HasSubstr("nested over 100"));
}

}  // namespace
}  // namespace curlew::test
