#include "mesh/read/gmsh_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "core/text.hpp"
#include "io/files/files.hpp"

namespace curlew::mesh {
namespace {

namespace fs = std::filesystem;

/// Whether a file holds data. Gmsh reads a file with any other extension as a script.
bool holds_data(const fs::path& file) {
  static const std::set<std::string> endings{".bdf", ".brep", ".cgns", ".iges", ".igs", ".med", ".mesh",
                                             ".msh", ".nas",  ".ply",  ".step", ".stl", ".stp", ".unv",
                                             ".vtk", ".wrl",  ".jpg",  ".png",  ".xao"};
  return endings.contains(lower_case(file.extension().string()));
}

/// Where Gmsh keeps the user's options.
fs::path gmsh_home() {
  for (const char* const variable : {"GMSH_HOME", "HOME", "TMP", "TEMP"}) {
    const char* const folder = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (folder != nullptr) return folder;
  }
  return {};
}

/// Drops the GUI's list of recent files from an options file, since meshing does not read them.
std::string without_recent_files(const std::string& script) {
  std::string kept;
  std::istringstream lines(script);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("General.RecentFile")) kept += line + '\n';
  }
  return kept;
}

class SourceScanner {
 public:
  SourceScanner(const fs::path& model, Origin origin)
      : model_folder_(model.parent_path()), origin_(std::move(origin)) {
    add(model);
    for (const char* const name : {".gmshrc", ".gmsh-options"}) add_if_there(gmsh_home() / name);
  }

  GmshSources sources() const {
    const bool reads_files = mentions({"Include", "Merge", "FromFile", "].FileName", "FileExists"});
    const bool computes_text = mentions({"Sprintf", "Str(", "Str[", "StrCat", "StrReplace", "StrSub",
                                         "StrPrefix", "StrRelative", "LowerCase", "UpperCase", "Today"});
    const bool asks_outside = mentions({"GetEnv", "SystemCall", "System ", "OnelabRun", "ExternalProcess"});
    return {files_, std::hash<std::string>{}(listing_), !(reads_files && computes_text) && !asks_outside,
            scripts_};
  }

 private:
  bool mentions(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [&](auto word) { return scripts_.find(word) != std::string::npos; });
  }

  void add_if_there(const fs::path& file) {
    std::error_code no_such_file;
    if (fs::is_regular_file(file, no_such_file)) add(fs::absolute(file));
  }

  void add(const fs::path& file) {
    std::string text = io::read_file(file, origin_);
    // Only the folder is resolved: two symbolic links to one script may have different files beside them.
    const fs::path place = fs::canonical(fs::absolute(file).parent_path()) / file.filename();
    if (std::find(files_.begin(), files_.end(), place) != files_.end()) return;
    files_.push_back(place);
    if (!holds_data(file)) text = without_recent_files(text);
    listing_ += fmt::format("{}:{:x}\n", place.string(), std::hash<std::string>{}(text));
    add_if_there(file.string() + ".opt");
    if (holds_data(file)) return;
    scripts_ += text;
    add_named_in(text, file.parent_path());
  }

  /// Tries all text between two quotes as a file name, so a stray quote in a comment does no harm. A name may
  /// be set in one script and used in another, and a size field's file is relative to the working folder.
  void add_named_in(const std::string& script, const fs::path& own_folder) {
    for (const char quote : {'"', '\''}) {
      std::istringstream stretches(script);
      for (std::string before, name; std::getline(stretches, name, quote); before = name) {
        if (trim(before).ends_with("Save")) continue;  // the model writes that file
        if (name.empty() || name.find('\n') != std::string::npos) continue;
        for (const fs::path& folder : {own_folder, model_folder_, fs::path()}) add_if_there(folder / name);
      }
    }
  }

  fs::path model_folder_;
  Origin origin_;
  std::vector<fs::path> files_;
  std::string listing_;
  std::string scripts_;
};

}  // namespace

bool is_gmsh_model(const fs::path& file) { return lower_case(file.extension().string()) == ".geo"; }

GmshSources scan_gmsh_sources(const fs::path& model, const Origin& origin) {
  return SourceScanner(model, origin).sources();
}

}  // namespace curlew::mesh
