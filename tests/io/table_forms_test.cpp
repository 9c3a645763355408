// Particles, maps, tracks, wires and media all take the forms in which users save tables.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <random>

#include "core/text.hpp"
#include "em/materials/optical_constants.hpp"
#include "fit/fit_input.hpp"
#include "io/files/plain_text.hpp"
#include "particles/maps/field_map.hpp"
#include "particles/tracking/particle_source.hpp"
#include "results/summary_file.hpp"
#include "simulation/case.hpp"
#include "support/environment.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;
using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

/// A kind of table, and the numbers that its reader makes of a file.
struct TableKind {
  Texts names, units;
  std::vector<Numbers> rows;
  std::function<Numbers(const std::filesystem::path&)> read;
};

void append(Numbers& numbers, const Point& point) {
  numbers.insert(numbers.end(), {point.x, point.y, point.z});
}

Numbers particles_in(const std::filesystem::path& file) {
  Log log;
  const CaseSettings settings = parse_case(
      fmt::format("[[particles]]\nspecies = 'p'\nfile = '{}'\n[swim]\nmax_path = 1\n", file.string()),
      "case.toml", {});
  Numbers numbers;
  const auto source = open_particles(settings.particles.at(0), 0, 0, Communicator::world(), log);
  const ParticleBatch batch = *source->next();
  for (std::size_t i = 0; i < batch.labels.size(); ++i) {
    append(numbers, batch.swimmers[i].state.position);
    append(numbers, batch.swimmers[i].state.momentum);
    numbers.push_back(batch.labels[i].weight);
  }
  return numbers;
}

Numbers map_in(const std::filesystem::path& file) {
  Log log;
  const MapGrid grid = load_field_maps({.file = file}, log).at(0).grid;
  Numbers numbers = grid.axes[2];
  for (const Point& value : grid.values) append(numbers, value);
  return numbers;
}

Numbers tracks_in(const std::filesystem::path& path) {
  const auto file = open_tracks({.path = path});
  const auto cursor = file->cursor(file->header().begin, file->header().end);
  Numbers numbers;
  TrackFacts facts;
  Segment segment{};
  for (TrackCursor::Found found{}; (found = cursor->next(segment, facts)) != TrackCursor::Found::nothing;) {
    append(numbers, segment.end);
    numbers.push_back(segment.energy);
  }
  return numbers;
}

Numbers wires_in(const std::filesystem::path& file) {
  const ScratchFolder folder;
  FitSettings settings;
  settings.guesses.path = folder.write("guesses", "track,charge,x_m,y_m,z_m,px_eV,py_eV,pz_eV\n");
  settings.wires = {{file, {}}, {folder.write("hits", "track,wire,distance_m,sigma_m\n"), {}}};
  Numbers numbers;
  for (const auto& [centre, direction, axis, kind] :
       read_fit_input(settings, 1, Communicator::world()).sensors) {
    append(numbers, centre);
    append(numbers, direction);
  }
  return numbers;
}

Numbers medium_in(const std::filesystem::path& file) {
  const OpticalConstants constants = read_optical_constants(file, {});
  Numbers numbers;
  for (const auto& [hertz, n] : constants.real) {
    numbers.insert(numbers.end(), {hertz, n, constants.imaginary.at(hertz)});
  }
  return numbers;
}

std::vector<TableKind> table_kinds() {
  return {{{"x", "y", "z", "px", "py", "pz", "weight"},
           {"cm", "cm", "mm", "MeV", "MeV", "GeV", ""},
           {{0.25, -1, 3, 150.5, -20, 1, 2}, {1.5, 2, -3, 0, 0.5, 2, 0.5}},
           particles_in},
          {{"r", "z", "Br", "Bz"},
           {"cm", "mm", "mT", "T"},
           {{0, -0.5, 0, 1}, {0, 2, 0, 1.5}, {4, -0.5, -2.25, 1}, {4, 2, 3, 2}},
           map_in},
          {{"x", "y", "z", "u", "v", "w", "length", "energy"},
           {"cm", "cm", "cm", "", "", "", "mm", "keV"},
           {{0, -1.5, 2, 0.6, 0.8, 0, 5, 7}, {1, 2, 3, 0, 0, -1, 2.5, 6}},
           tracks_in},
          {{"wire", "x0", "y0", "z0", "x1", "y1", "z1"},
           {"", "cm", "cm", "m", "cm", "cm", "m"},
           {{7, 1.5, -2, 0, 1.5, 2, 1}, {9, 3, 0.25, 0, 3, 0, 1}},
           wires_in},
          {{"wavelength", "n", "k"},
           {"nm", "", ""},
           {{400, 1.5, 0.25}, {500, 1.25, 0}, {600.5, 1, 2}},
           medium_in}};
}

/// One way to save a table. The first choice of each part is the clean one.
struct TableForm {
  int separator = 0, heading = 0, comment = 0, title = 0, extra_column = 0, line_end = 0;
  bool is_quoted = false, has_decimal_commas = false, has_a_rule = false;

  static TableForm any(std::mt19937& random) {
    const auto below = [&](int count) { return static_cast<int>(random() % count); };
    return {below(6), below(6),      below(3),      below(4),     below(3),
            below(3), below(4) == 0, below(2) == 0, below(3) == 0};
  }

  bool is_blank_separated() const { return separator == 4; }

  std::string line(Texts cells, const std::string& index, const std::string& note) const {
    if (extra_column == 1 && !is_blank_separated()) cells.insert(cells.begin(), index);
    if (extra_column == 2) cells.insert(cells.begin() + 1, note);
    if (is_quoted) cells = enclosed(cells, '"');
    return fmt::format("{}{}", fmt::join(cells, std::array{",", ", ", ";", "\t", "   ", " | "}[separator]),
                       std::array{"\n", "\r\n", "\r"}[line_end]);
  }

  std::string header(const TableKind& kind) const {
    constexpr std::array styles{"{}_{}", "{} ({})", "{} [{}]", "{}[{}]", "{}/{}", "{}"};
    Texts names = kind.names, units = kind.units;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!units[i].empty()) names[i] = fmt::format(fmt::runtime(styles[heading]), names[i], units[i]);
      if (units[i].empty()) units[i] = "-";
    }
    const std::string mark = std::array{"", "# ", "% "}[comment];
    return mark + line(names, "", "note") + (heading == 5 ? mark + line(units, "", "-") : "");
  }

  std::string text_of(const TableKind& kind) const {
    const std::string end = std::array{"\n", "\r\n", "\r"}[line_end];
    std::string text = std::array<std::string, 4>{"", "Run 12, x and z scanned" + end + end,
                                                  "# n = 3, 4" + end, "Date,2024,12" + end}[title] +
                       header(kind);
    if (has_a_rule) text += "--------------" + end;
    int index = 0;
    for (const Numbers& row : kind.rows) {
      Texts cells;
      for (const double value : row) {
        std::string& cell = cells.emplace_back(fmt::format("{}", value));
        if (has_decimal_commas && (separator == 2 || separator == 3)) {
          std::replace(cell.begin(), cell.end(), '.', ',');
        }
      }
      text += line(cells, std::to_string(index++), is_quoted ? "good, I think" : "good");
    }
    return text;
  }
};

TEST(TableForms, EveryReaderGivesTheCleanResult) {
  const ScratchFolder folder;
  std::mt19937 random(1);
  for (const TableKind& kind : table_kinds()) {
    const Numbers clean = kind.read(folder.write("table", TableForm().text_of(kind)));
    ASSERT_GE(clean.size(), 8U);
    for (int i = 0; i < 120; ++i) {
      const std::string text = TableForm::any(random).text_of(kind);
      Numbers found;
      ASSERT_NO_THROW(found = kind.read(folder.write("table", text))) << text;
      ASSERT_EQ(found, clean) << text;
    }
  }
}

TEST(TableForms, WhatCouldBeMisreadIsNamed) {
  const auto refusal = [](const std::string& text) {
    const ScratchFolder folder;
    return input_error_of([&] { particles_in(folder.write("table", text)); });
  };
  const std::string header = "name,x_m,y_m,z_m,px_eV,py_eV,pz_eV\n", row = "a,1,2,3,4,5,6\n";
  EXPECT_THAT(refusal(header + row + "Total,1,2,3,4,5,6\n"), HasSubstr(":3: the row \"Total\" sums up"));
  EXPECT_THAT(refusal(header + ",cm,m,m,eV,eV,eV\n" + row), HasSubstr(":2: \"cm\" stands under \"x_m\""));
  EXPECT_THAT(refusal(header + "a,1,234.5,2,3,4,5,6\n"), HasSubstr(":2: the row has 8 values"));
  EXPECT_THAT(refusal(header + "a,n/a,,,4,n/a,n/a\n" + row), HasSubstr(":2: x_m = \"n/a\""));
  EXPECT_THAT(refusal("x (furlong)" + header.substr(8) + row.substr(2)),
              HasSubstr("\"furlong\" is not a unit"));
  EXPECT_THAT(refusal("x [cm]" + header.substr(4) + "1" + row.substr(1)), HasSubstr("x is there twice"));
  EXPECT_THAT(refusal(row + row), HasSubstr("no header"));
}

TEST(TextEncodings, AreToldByASingleLetter) {
  // Detectors of languages take such texts for Central European or Thai ones.
  for (const auto& [before, after] :
       {std::pair<std::string, std::string>{"wavelength_", "m,n,k\n0.4,1.5,0.25\n"},
        {"# The length of the line and the width of the gap is in the unit that is given here\nunit = '",
         "m'\n"},
        {"", "m"}}) {
    const std::string text = fmt::format("{}\u00b5{}", before, after),
                      windows = fmt::format("{}\xb5{}", before, after);
    std::string little, big;
    for (const char letter : windows) {
      little += {letter, '\0'};
      big += {'\0', letter};
    }
    for (const std::string& bytes :
         {text, windows, little, big, "\xef\xbb\xbf" + text, "\xff\xfe" + little}) {
      EXPECT_EQ(plain_text(bytes, "file", TextKind::prose), text);
    }
  }
}

}  // namespace
}  // namespace curlew::test
