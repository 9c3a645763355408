#include "mesh/read/saved_frames.hpp"

#include <fmt/format.h>
#include <vtkCallbackCommand.h>
#include <vtkNew.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>

#include <algorithm>
#include <sstream>

#include "core/text.hpp"
#include "io/files/files.hpp"

namespace curlew::mesh {
namespace {

namespace fs = std::filesystem;

struct Entry {
  fs::path file;
  double time;
  double joules = 0;
  std::vector<MirrorPlane> mirrors;
};

std::vector<MirrorPlane> mirrors_of(vtkXMLDataElement& element, const fs::path& index) {
  std::vector<MirrorPlane> mirrors;
  for (int i = 0; i < element.GetNumberOfAttributes(); ++i) {
    const std::string name = element.GetAttributeName(i);
    if (!name.starts_with("pec_mirror") && !name.starts_with("pmc_mirror")) continue;
    std::array<double, 4> numbers{};
    const int count = element.GetVectorAttribute(name.c_str(), 4, numbers.data());
    const HalfSpace kept{{numbers[0], numbers[1], numbers[2]}, numbers[3]};
    if (count != 4 || !(std::abs(norm(kept.normal) - 1) < 1e-9)) {
      throw InputError(
          Origin{index.string()},
          fmt::format("{} must hold a normal of length 1, and a level. Save the mode again.", excerpt(name)));
    }
    mirrors.push_back({kept, name.starts_with("pec")});
  }
  return mirrors;
}

/// The entries of an index file: the `item` tags within its `list` tag, with their paths in `attribute`.
std::vector<Entry> entries_of(const fs::path& index, const char* list, std::string_view item,
                              const char* attribute, const Origin& origin) {
  std::istringstream text(io::read_file(index, origin));
  const vtkNew<vtkXMLDataParser> parser;
  const vtkNew<vtkCallbackCommand> listener;  // an observer stops VTK from printing errors itself
  parser->AddObserver(vtkCommand::ErrorEvent, listener);
  parser->SetAttributesEncoding(VTK_ENCODING_UTF_8);
  parser->SetStream(&text);
  vtkXMLDataElement* const root = parser->Parse() != 0 ? parser->GetRootElement() : nullptr;
  vtkXMLDataElement* const items = root != nullptr ? root->FindNestedElementWithName(list) : nullptr;

  std::vector<Entry> entries;
  for (int i = 0; items != nullptr && i < items->GetNumberOfNestedElements(); ++i) {
    vtkXMLDataElement& element = *items->GetNestedElement(i);
    if (element.GetName() != item || element.GetAttribute(attribute) == nullptr) continue;
    Entry& entry = entries.emplace_back(Entry{index.parent_path() / element.GetAttribute(attribute), 0});
    element.GetScalarAttribute("timestep", entry.time);
    element.GetScalarAttribute("energy_J", entry.joules);
    entry.mirrors = mirrors_of(element, index);
  }
  if (entries.empty()) {
    throw InputError(
        Origin{index.string()},
        "it is damaged, or lists no files. Give the .pvd of a \"fields\" monitor, or one of its frames.");
  }
  return entries;
}

Entry choose_frame(const SavedFrame& frame) {
  const std::vector<Entry> entries = entries_of(frame.file, "Collection", "DataSet", "file", frame.origin);
  if (!frame.time) return entries.back();
  const auto distance = [&](const Entry& entry) { return std::abs(entry.time - *frame.time); };
  const auto nearest = std::ranges::min_element(entries, {}, distance);
  // Frames are saved at time steps, so none is at exactly the time that the earlier run asked for.
  const double spacing =
      (entries.back().time - entries.front().time) / std::max(1.0, static_cast<double>(entries.size()) - 1);
  constexpr double typing = 1e-3;
  if (distance(*nearest) > std::max(spacing / 4, typing * nearest->time)) {
    throw InputError(
        frame.origin,
        fmt::format(
            "it has no frame at {}. The nearest is at {}: give that time, or none for the last frame.",
            format_quantity(*frame.time, "s"), format_quantity(nearest->time, "s")));
  }
  return *nearest;
}

bool has_extension(const fs::path& file, std::string_view extension) {
  return lower_case(file.extension().string()) == extension;
}

}  // namespace

std::vector<double> frame_times(const fs::path& series, const Origin& origin) {
  const std::vector<Entry> frames = entries_of(series, "Collection", "DataSet", "file", origin);
  std::vector<double> times(frames.size());
  std::ranges::transform(frames, times.begin(), &Entry::time);
  return times;
}

FrameFiles find_frame(const SavedFrame& frame) {
  const bool is_series = has_extension(frame.file, ".pvd");
  if (frame.time && !is_series) {
    throw InputError(frame.origin, "only a .pvd has frames to choose from. Give that file, or no time.");
  }
  const auto [file, time, joules, mirrors] = is_series ? choose_frame(frame) : Entry{frame.file, 0};
  FrameFiles found{
      .time = is_series ? std::optional(time) : std::nullopt, .joules = joules, .mirrors = mirrors};
  if (has_extension(file, ".vtu")) {
    found.pieces = {file};
  } else if (has_extension(file, ".pvtu")) {
    for (const Entry& entry : entries_of(file, "PUnstructuredGrid", "Piece", "Source", frame.origin)) {
      found.pieces.push_back(entry.file);
    }
  } else {
    throw InputError(frame.origin,
                     R"(expected the output of a "fields" monitor: a .pvd, .pvtu or .vtu file.)");
  }
  return found;
}

}  // namespace curlew::mesh
