#include "particles/map_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/units.hpp"

namespace curlew {
namespace {

using Words = std::vector<std::string_view>;

Words words_of(std::string_view text, std::string_view separators = " \t\v\f\r,;\"") {
  Words words;
  for (std::size_t start = 0;
       (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
    words.push_back(text.substr(start, text.find_first_of(separators, start) - start));
    start += words.back().size();
  }
  return words;
}

std::optional<double> number_in(std::string_view word) {
  if (const std::optional<double> number = to_real(word)) return number;
  const std::string other = lower_case(word);
  return other == "nan" || other == "-nan" ? std::optional<double>(NAN) : std::nullopt;
}

bool are_numbers(const Words& words) {
  return std::all_of(words.begin(), words.end(),
                     [](std::string_view word) { return number_in(word).has_value(); });
}

bool names_any_of(const Words& words, std::string_view coordinates) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    const std::string name = lower_case(word.substr(0, word.find_first_of("_([")));
    return name.size() == 1 && coordinates.find(name) != std::string_view::npos;
  });
}

/// Such as "[METRE]" or "(cm)". One that names no unit gives nothing.
std::string unit_in(std::string_view word) {
  static const std::map<std::string, std::string> spelled{
      {"metre", "m"}, {"meter", "m"}, {"inch", "in"}, {"cm", "cm"},  {"mm", "mm"},  {"micron", "um"},
      {"tesla", "T"}, {"gauss", "G"}, {"lengu", ""},  {"fluxu", ""}, {"elecu", ""}, {"1", ""}};
  const std::string unit(words_of(word, "[]()").empty() ? "" : trim(words_of(word, "[]()")[0]));
  const auto found = spelled.find(lower_case(unit));
  return found == spelled.end() ? unit : found->second;
}

class Parser {
 public:
  Parser(std::string_view content, const std::string& file) : table_{.file = file} {
    for (std::size_t start = 0; start < content.size(); start += lines_.back().size() + 1) {
      lines_.push_back(content.substr(start, content.find('\n', start) - start));
    }
  }

  std::optional<MapTable> parse() && {
    const auto is_grid = [](std::string_view line) {
      const std::string_view word = trim(line).substr(0, trim(line).find_first_of(" \t"));
      return word == "grid" || word == "cylinder";
    };
    if (!lines_.empty() && lines_[0].find("Poisson Superfish") != std::string_view::npos) {
      read_sf7();
    } else if (std::any_of(lines_.begin(), lines_.end(), is_grid)) {
      read_g4beamline();
    } else if (skip_comments("#") && trim(line()).starts_with('%')) {
      read_comsol();
    } else if (!read_plain()) {
      return std::nullopt;
    }
    if (table_.rows() == 0) fail("the map has no rows. Export it again.");
    return std::move(table_);
  }

 private:
  std::string_view line() const { return next_ < lines_.size() ? lines_[next_] : ""; }

  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(Origin{fmt::format("{}:{}", table_.file, std::min(next_ + 1, lines_.size()))}, problem);
  }

  /// False at the end of the file.
  bool skip_comments(std::string_view marks) {
    while (next_ < lines_.size() &&
           (words_of(line().substr(0, 64)).empty() ? words_of(line()).empty()
                                                   : marks.find(trim(line())[0]) != std::string_view::npos)) {
      ++next_;
    }
    return next_ < lines_.size();
  }

  /// `most` is how many to read, if not all. Rows may be `shorter` than the columns by so many, which are
  /// then 0.
  void read_rows(std::string_view comments, std::int64_t most = -1, int shorter = 0) {
    for (; table_.rows() != most && skip_comments(comments); ++next_) {
      Words words = words_of(line());
      if (table_.columns.empty()) table_.columns.resize(words.size());
      if (std::ssize(words) + shorter == table_.width()) words.resize(table_.width(), "0");
      if (std::ssize(words) != table_.width()) {
        fail(fmt::format("the row has {}, and the map has {} columns. Mend it, or export the map again.",
                         counted(std::ssize(words), "value", "values"), table_.width()));
      }
      for (const std::string_view word : words) {
        const std::optional<double> number = number_in(word);
        if (!number) {
          fail(fmt::format(
              "\"{}\" is no finite number. Mend the row, or write NaN for a value that is missing.",
              excerpt(word)));
        }
        table_.values.push_back(*number);
      }
      table_.lines.push_back(static_cast<std::int64_t>(next_) + 1);
    }
  }

  void read_sf7() {
    table_.format = "Poisson Superfish SF7";
    while (next_ < lines_.size() && line().find(" increments:") == std::string_view::npos) ++next_;
    const Words counts = words_of(line().substr(line().find(':') + 1));
    if (counts.size() != 2 || !to_integer(counts[0]) || !to_integer(counts[1])) {
      fail("no \"increments\" of a grid are given. Have SF7 write a grid, not a line.");
    }
    Words names;
    for (; next_ < lines_.size() && !trim(line()).starts_with('('); ++next_) {
      if (!trim(line()).empty()) names = words_of(line());
    }
    const Words units = words_of(line());
    if (units.size() != names.size()) fail("expected a unit in parentheses under each column's name.");
    for (std::size_t i = 0; i < names.size(); ++i) {
      table_.columns.push_back({std::string(names[i]), unit_in(units[i])});
    }
    table_.symmetry =
        std::count(names.begin(), names.end(), "R") > 0 ? MapSymmetry::cylindrical : MapSymmetry::planar;
    ++next_;
    const double rows = (*to_real(counts[0]) + 1) * (*to_real(counts[1]) + 1);
    read_rows("", static_cast<std::int64_t>(std::clamp(rows, 0.0, 1e15)));
    if (static_cast<double>(table_.rows()) < rows) {
      fail(fmt::format("the file ends after {} of its {} rows. Export or copy it again.", table_.rows(),
                       rows));
    }
  }

  void read_g4beamline() {
    table_.format = "G4beamline";
    std::map<std::string, double> known{{"normB", 1}, {"normE", 1}, {"X0", 0},
                                        {"Y0", 0},    {"Z0", 0},    {"R0", 0}};
    std::string axes;
    for (; skip_comments("#*") && trim(line()) != "data"; ++next_) {
      const Words words = words_of(line().substr(0, line().find('#')), " \t\r,;\"=");
      if (words.empty()) continue;
      if (words[0].starts_with("extend") && words[0].size() == 7 && words[0][6] >= 'X' &&
          words[0][6] <= 'Z' && !axes.empty()) {
        add_mirror(words, axes == "RZ" ? 0 : known[std::string{words[0][6], '0'}]);
        continue;
      }
      if (words[0] != "param" && words[0] != "grid" && words[0] != "cylinder") {
        fail(fmt::format(
            R"("{}" is not read here. Give the grid, its mirrors, "data", and then a row for each node.)",
            excerpt(words[0])));
      }
      if (words[0] != "param") axes = words[0] == "grid" ? "XYZ" : "RZ";
      read_pairs(words, known);
    }
    read_g4beamline_rows(axes, known);
  }

  /// The names and numbers that follow the first word.
  void read_pairs(const Words& words, std::map<std::string, double>& known) const {
    for (std::size_t i = 1; i < words.size(); i += 2) {
      const std::optional<double> value = i + 1 < words.size() ? number_in(words[i + 1]) : std::nullopt;
      if (!value || std::isnan(*value)) fail(fmt::format("{} needs a number.", excerpt(words[i])));
      known[std::string(words[i])] = *value;
    }
  }

  /// `axes` are their letters, and `known` has the header's numbers.
  void read_g4beamline_rows(const std::string& axes, std::map<std::string, double>& known) {
    for (const char axis : axes) {
      const double count = known[{'n', axis}];
      const double step = known[{'d', axis}];
      if (!(count >= 1 && count <= 1e5 && step != 0)) {
        fail(fmt::format("the grid needs n{0} and d{0}.", axis));
      }
      table_.columns.push_back({{axis}, "mm"});
      std::vector<double>& nodes = table_.axes.emplace_back(static_cast<std::size_t>(count));
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        nodes[i] = known[{axis, '0'}] + step * static_cast<double>(i);
      }
      std::sort(nodes.begin(), nodes.end());
    }
    for (const char axis : axes) table_.columns.push_back({{'B', axis}, "T", known["normB"]});
    for (const char axis : axes) table_.columns.push_back({{'E', axis}, "MV/m", known["normE"]});
    table_.symmetry = axes == "RZ" ? MapSymmetry::cylindrical : MapSymmetry::none;
    ++next_;
    read_rows("#*", -1, static_cast<int>(axes.size()));
  }

  void add_mirror(const Words& words, double position) {
    MapMirror& mirror = table_.mirrors.emplace_back(MapMirror{words[0][6] - 'X', position, {}, {}});
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::string_view name = words[i];
      if (name == "flip") continue;
      const std::size_t axis =
          name.size() == 2 ? std::string_view("xyzr").find(name[1]) : std::string_view::npos;
      if (axis == std::string_view::npos || (name[0] != 'B' && name[0] != 'E')) {
        fail(fmt::format("\"{}\" is no component to flip.", excerpt(name)));
      }
      (name[0] == 'B' ? mirror.flips_b : mirror.flips_e)[axis % 3] = true;
    }
  }

  void read_comsol() {
    table_.format = "COMSOL";
    std::string_view names;
    std::string length_unit;
    for (; skip_comments("") && trim(line()).starts_with('%'); ++next_) {
      names = trim(line()).substr(1);
      if (trim(names).starts_with("Length unit") && words_of(names).size() > 2) {
        length_unit = words_of(names).back();
      }
    }
    for (const std::string_view word : words_of(names)) {
      if (word.starts_with('(') && !table_.columns.empty()) {
        table_.columns.back().unit = unit_in(word);
      } else {
        // An expression such as mf.Bx goes by its last part.
        table_.columns.push_back(
            {std::string(word.substr(word.rfind('.') + 1)),
             word.size() == 1 && std::string_view("xyzrXYZR").find(word) != std::string_view::npos
                 ? length_unit
                 : ""});
      }
    }
    if (std::ssize(words_of(line())) != table_.width()) table_.columns.clear();
    read_rows("%");
  }

  /// The lines "1 X [UNIT]" up to one that starts with 0.
  void read_column_list() {
    table_.format = "Opera or Geant4 table";
    for (; skip_comments("#") && words_of(line())[0] != "0"; ++next_) {
      const Words words = words_of(line());
      if (words.size() < 2 || to_integer(words[0]) != table_.width() + 1) {
        fail("expected the next column's number and name, or a 0 to end the list.");
      }
      table_.columns.push_back({std::string(words[1]), words.size() > 2 ? unit_in(words[2]) : ""});
    }
    const Words last = words_of(line());
    for (MapTable::Column& column : table_.columns) {
      if (last.size() > 1 && column.unit.empty() && column.name.size() == 1 && column.name != "V") {
        column.unit = unit_in(last[1]);
      }
    }
    ++next_;
  }

  /// The words of the next line that has any.
  Words following_words() {
    const std::size_t own = next_++;
    skip_comments("#");
    Words words = words_of(line());
    next_ = own;
    return words;
  }

  /// Moves on to the columns' names, or to the first numbers. False if there are neither.
  bool skip_title() {
    constexpr int most_lines = 20;
    for (int count = 0; count < most_lines && skip_comments("#"); ++count, ++next_) {
      const Words words = words_of(line()), next = following_words();
      if (are_numbers(words)) return count == 0 || words.size() > 2;
      const bool is_above_rows = next.size() > 2 && are_numbers(next);
      if (names_any_of(words, "z") && (is_above_rows || (names_any_of(words, "xyr") && next.size() > 2))) {
        return true;
      }
      const auto is_name = [](std::string_view word) { return word.find_first_of("([") != 0; };
      if (is_above_rows && std::count_if(words.begin(), words.end(), is_name) == std::ssize(next)) {
        return true;
      }
    }
    return false;
  }

  /// Rows, with nothing before them, or the counts of nodes, or the columns' names.
  bool read_plain() {
    if (!skip_title()) return false;
    const Words first = words_of(line());
    const std::size_t start = next_++;
    skip_comments("#");
    const Words second = words_of(line());
    table_.format = "table of numbers";
    if (!are_numbers(first)) {
      table_.format = "CSV";
      for (const std::string_view word : first) {
        if ((word.starts_with('(') || word.starts_with('[')) && !table_.columns.empty()) {
          table_.columns.back().unit = unit_in(word);
          continue;
        }
        const std::size_t mark = std::min(word.find_first_of("_(["), word.size());
        const std::string unit =
            unit_of_column(unit_in(word.substr(mark + (word.substr(mark).starts_with('_') ? 1 : 0))));
        table_.columns.push_back({std::string(word.substr(0, mark)), unit});
      }
    } else if (second.size() >= 2 && second[0] == "1" && !number_in(second[1])) {
      read_column_list();
    } else if (first.size() <= 4 && second.size() > first.size() &&
               first[0].find('.') == std::string_view::npos) {
      table_.format = "Geant4 table";
    } else {
      next_ = start;
    }
    read_rows("#");
    return true;
  }

  MapTable table_;
  Words lines_;
  std::size_t next_ = 0;
};

}  // namespace

std::optional<MapTable> parse_map(std::string_view content, const std::string& file) {
  return Parser(content, file).parse();
}

}  // namespace curlew
