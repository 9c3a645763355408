// G4beamline's BLFieldMap format: a command on each line, and the rows after "data".
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "particles/maps/map_formats.hpp"

namespace curlew::particles {
namespace {

constexpr std::string_view g4beamline_comment_marks = "#*";

/// The command, and then its arguments' names and values.
std::vector<std::string> command_in(std::string_view line) {
  std::string spaced(line.substr(0, line.find('#')));
  std::replace(spaced.begin(), spaced.end(), '=', ' ');
  const io::TableCells words = io::split_cells(spaced, io::any_gap);
  return {words.begin(), words.end()};
}

bool starts_with_a_letter(std::string_view line) {
  const std::string start = lower_case(trim(line).substr(0, 3));
  return !start.empty() && start[0] >= 'a' && start[0] <= 'z' && start != "nan";
}

class G4beamlineReader {
 public:
  explicit G4beamlineReader(MapText text) : text_(std::move(text)) {}

  MapTable read() && {
    while (text_.skip_comments(g4beamline_comment_marks)) {
      const std::vector<std::string> words = command_in(text_.line());
      if (!words.empty() && words[0] == "data" && !axes_.empty()) {
        read_data();
        continue;
      }
      if (!words.empty()) obey(words);
      text_.next_line();
    }
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      table_.columns[axes_.size() + i].factor = arguments_["normB"];
      table_.columns[2 * axes_.size() + i].factor = arguments_["normE"];
    }
    note_excitation("B", "current");
    note_excitation("E", "gradient");
    return std::move(table_);
  }

 private:
  void obey(const std::vector<std::string>& words) {
    const std::string& command = words[0];
    if (command == "param") {
      read_arguments(words);
    } else if ((command == "grid" || command == "cylinder") && axes_.empty()) {
      read_arguments(words);
      lay_out_grid(command == "grid" ? "XYZ" : "RZ");
    } else if ((command == "extendX" || command == "extendY" || command == "extendZ") && !axes_.empty()) {
      add_mirror(words);
    } else if (command == "time") {
      text_.fail(
          R"(a "time" section makes the field vary by a table of factors, which curlew does not follow. Remove the section for a static field, and give "frequency" and "phase" for a harmonic one.)");
    } else {
      text_.fail(fmt::format(
          R"("{}" is not read here. Give one grid, its mirrors, "data", and then a row for each node.)",
          excerpt(command)));
    }
  }

  void read_arguments(const std::vector<std::string>& words) {
    for (std::size_t i = 1; i < words.size(); i += 2) {
      const std::optional<double> value = i + 1 < words.size() ? to_real(words[i + 1]) : std::nullopt;
      if (!value) text_.fail(fmt::format("{} needs a number.", excerpt(words[i])));
      arguments_[words[i]] = *value;
    }
  }

  void lay_out_grid(std::string_view axes) {
    axes_ = axes;
    for (const char axis : axes_) {
      const double count = arguments_[{'n', axis}], step = arguments_[{'d', axis}];
      if (!(count >= 1 && count <= 1e5 && step != 0)) {
        text_.fail(fmt::format("the grid needs n{0} and d{0}.", axis));
      }
      table_.columns.push_back({{axis}, "mm"});
      std::vector<double>& nodes = table_.axes.emplace_back(static_cast<std::size_t>(count));
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        nodes[i] = arguments_[{axis, '0'}] + step * static_cast<double>(i);
      }
      std::sort(nodes.begin(), nodes.end());
    }
    for (const char axis : axes_) table_.columns.push_back({{'B', axis}, "T"});
    for (const char axis : axes_) table_.columns.push_back({{'E', axis}, "MV/m"});
    table_.symmetry = axes_ == "RZ" ? MapSymmetry::cylindrical : MapSymmetry::none;
  }

  void add_mirror(const std::vector<std::string>& words) {
    const char across = words[0].back();
    const double position = axes_ == "RZ" ? 0 : arguments_[{across, '0'}];
    MapMirror& mirror = table_.mirrors.emplace_back(MapMirror{across - 'X', position, {}, {}});
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (words[i] == "flip") continue;
      // The list may be in quotes.
      for (const std::string_view name : io::split_cells(words[i], io::any_gap)) {
        const std::size_t axis =
            name.size() == 2 ? std::string_view("xyzr").find(name[1]) : std::string_view::npos;
        if (axis == std::string_view::npos || (name[0] != 'B' && name[0] != 'E')) {
          text_.fail(fmt::format("\"{}\" is no component to flip.", excerpt(name)));
        }
        (name[0] == 'B' ? mirror.flips_b : mirror.flips_e)[axis % 3] = true;
      }
    }
  }

  /// The rows end at the next command, and may leave out E.
  void read_data() {
    text_.next_line();
    MapText end = text_;
    while (!end.has_ended() && !starts_with_a_letter(end.line())) end.next_line();
    text_.read_rows(
        {.end = end.offset(), .comment_marks = g4beamline_comment_marks, .optional_columns = axes_.size()},
        table_);
  }

  /// G4beamline scales a field by its element's excitation over the file's. A case has `scale` for that
  /// ratio.
  void note_excitation(std::string_view field, const std::string& name) {
    if (arguments_[name] == 1) return;
    table_.notes.push_back(fmt::format(
        R"({0} is taken at the file's own {1} = {2:g}. For a G4beamline fieldmap with another {1}, which is 1 by default, give "scale" as that {1} over {2:g}.)",
        field, name, arguments_[name]));
  }

  MapText text_;
  MapTable table_{.file = text_.file().name(), .format = "G4beamline"};
  std::map<std::string, double> arguments_{{"normB", 1}, {"normE", 1}, {"current", 1}, {"gradient", 1}};
  std::string axes_;  // their letters, once the grid is known
};

}  // namespace

std::optional<MapTable> read_g4beamline(MapText text) {
  for (MapText head = text; !head.has_ended() && head.offset() < io::longest_table_line; head.next_line()) {
    const std::vector<std::string> words =
        starts_with_a_letter(head.line()) ? command_in(head.line()) : std::vector<std::string>();
    if (!words.empty() && (words[0] == "grid" || words[0] == "cylinder") &&
        head.line().find('=') != std::string_view::npos) {
      return G4beamlineReader(std::move(text)).read();
    }
  }
  return std::nullopt;
}

}  // namespace curlew::particles
