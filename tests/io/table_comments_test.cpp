// A comment's mark may also start the text in a table's first column.
#include "io/tables/csv_file.hpp"
#include "particles/maps/field_map.hpp"
#include "support/environment.hpp"

namespace curlew::test {
namespace {

int count_rows(const std::string& text) {
  const ScratchFolder folder;
  const CsvFile file(folder.write("table.csv", text), Origin{"table"}, {"x", "y"});
  file.require("x");
  file.require("y");
  int rows = 0;
  file.for_each_row(file.begin(), file.end(), [&](const CsvRow&) { ++rows; });
  return rows;
}

TEST(TableComments, ThatMayBeRowsWithATagAreRefused) {
  for (const char* text :
       {"tag,x,y\na,1,2\n#1,3,4\nb,5,6\n", "tag,x,y\n#1,1,2\nb,3,4\n", "tag,x,y\n#1,1,2\n#2,3,4\n",
        "tag x y\na 1 2\n%b 3 4\n", "tag;x;y\na;1;2\n\"#1\";3;4\n", "# tag,x,y\n#1,1,2\nb,3,4\n"}) {
    EXPECT_THAT(input_error_of([&] { count_rows(text); }), testing::HasSubstr("may be a comment")) << text;
  }
}

TEST(TableComments, ThatMayBeRowsOfAMapAreRefused) {
  const ScratchFolder folder;
  const auto file = folder.write("map.csv", "tag,z_m,Bz_T\na,0,1\nb,1,1\n#3,2,1\n");
  Log log;
  EXPECT_THAT(input_error_of([&] { load_field_maps({.file = file}, log); }),
              testing::HasSubstr("may be a comment"));
}

TEST(TableComments, OfAnyOtherKindAreSkipped) {
  for (const char* text :
       {"x,y\n1,2\n#3,4\n5,6\n", ",x,y\n0,1,2\n#1,3,4\n2,5,6\n",
        "tag,x,y\na,1,2\n# one, two, three\n,,\nb,5,6\n", "tag,x,y\na,1,2\n# run 2\nb,5,6\n"}) {
    EXPECT_EQ(count_rows(text), 2) << text;
  }
}

}  // namespace
}  // namespace curlew::test
