#include "mesh/read/vtu_file.hpp"

#include <fmt/format.h>
#include <vtkGenericCell.h>
#include <vtkLogger.h>
#include <vtkNew.h>
#include <vtkStringOutputWindow.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLUnstructuredGridReader.h>

#include <algorithm>

#include "core/text.hpp"
#include "element/nodes.hpp"
#include "io/vtk/vtk_padding.hpp"

namespace curlew::mesh {
namespace {

/// VTK 9.1 trusts a piece's counts, and crashes while it reports an array that it could not read.
class GuardedReader : public vtkXMLUnstructuredGridReader {
 public:
  static GuardedReader* New() {  // NOLINT(readability-identifier-naming): vtkNew calls it
    auto* const reader = new GuardedReader;
    reader->InitializeObjectBase();
    return reader;
  }

  double most_entries = 0;
  std::string fault;

 protected:
  int ReadPiece(vtkXMLDataElement* piece) override {
    for (const char* name : {"NumberOfPoints", "NumberOfCells"}) {
      double count = 0;
      piece->GetScalarAttribute(name, count);
      if (!(count >= 0 && count <= most_entries)) {
        fault = fmt::format("{} is {}, which the file cannot hold", name, count);
      }
    }
    return fault.empty() ? vtkXMLUnstructuredGridReader::ReadPiece(piece) : 0;
  }

  int ReadArrayForCells(vtkXMLDataElement* element, vtkAbstractArray* array) override {
    return vtkXMLUnstructuredGridReader::ReadArrayForCells(element, array) != 0 ? 1 : give_up("cell", array);
  }

  int ReadArrayForPoints(vtkXMLDataElement* element, vtkAbstractArray* array) override {
    return vtkXMLUnstructuredGridReader::ReadArrayForPoints(element, array) != 0 ? 1
                                                                                 : give_up("point", array);
  }

 private:
  int give_up(std::string_view kind, vtkAbstractArray* array) {
    fault = fmt::format(R"(the {} array "{}" is too short or damaged)", kind,
                        excerpt(array->GetName() != nullptr ? array->GetName() : ""));
    SetAbortExecute(1);
    return 0;
  }
};

/// VTK recurses through the XML tree, so deep nesting would overflow the stack.
void check_nesting(std::string_view content, const Origin& origin) {
  constexpr int deepest = 100;
  int depth = 0;
  const std::string_view tags = content.substr(0, content.find("<AppendedData"));
  for (std::size_t at = 0; (at = tags.find_first_of("<>", at + 1)) < tags.size() - 1;) {
    if (tags[at] == '<') {
      depth += tags[at + 1] == '/' ? -1 : tags[at + 1] == '!' || tags[at + 1] == '?' ? 0 : 1;
    }
    if (tags[at] == '>' && tags[at - 1] == '/') --depth;
    if (depth > deepest) {
      throw InputError(origin,
                       fmt::format("its tags are nested over {} deep. Export the mesh again.", deepest));
    }
  }
}

void check_points(vtkUnstructuredGrid& grid, const Origin& origin) {
  for (vtkIdType index = 0; index < grid.GetNumberOfPoints(); ++index) {
    const Point at = point_of(grid, index);
    if (std::isfinite(at.x + at.y + at.z)) continue;
    throw InputError(
        origin, fmt::format("point {} has a coordinate that is not finite. Export the mesh again.", index));
  }
  const vtkNew<vtkIdList> ids;
  for (vtkIdType cell = 0; cell < grid.GetNumberOfCells(); ++cell) {
    grid.GetCellPoints(cell, ids);
    for (const vtkIdType id : *ids) {
      if (id >= 0 && id < grid.GetNumberOfPoints()) continue;
      throw InputError(
          origin,
          fmt::format("cell {} cites point {}, which the file does not define. Export the mesh again.", cell,
                      id));
    }
  }
}

}  // namespace

vtkSmartPointer<vtkUnstructuredGrid> parse_vtu(std::string_view content, const Origin& origin) {
  // VTK's parser stops at the appended data, so it would not notice a truncated file.
  if (content.rfind("</VTKFile>") == std::string_view::npos) {
    throw InputError(origin, "the file is cut off. Copy or export it again.");
  }
  if (content.substr(0, 1024).find("<PUnstructuredGrid") != std::string_view::npos) {
    throw InputError(
        origin,
        "this is an index of pieces (.pvtu). Merge them into one .vtu, as ParaView's Clean to Grid does.");
  }

  check_nesting(content, origin);

  // VTK's internals print their errors and carry on, so the messages are captured here.
  const vtkNew<vtkStringOutputWindow> complaints;
  vtkOutputWindow::SetInstance(complaints);
  vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_OFF);
  const vtkNew<GuardedReader> reader;
  constexpr double best_compression = 100;  // entries per byte
  reader->most_entries = std::min(best_compression * static_cast<double>(content.size()), 2e9);
  reader->ReadFromInputStringOn();
  const io::VtkPadding padding = io::padding_for_vtk(content);
  reader->SetInputString(std::string(content).insert(padding.place, padding.blanks, ' '));
  reader->Update();
  vtkOutputWindow::SetInstance(nullptr);

  if (!reader->fault.empty()) throw InputError(origin, reader->fault + ". Export the mesh again.");
  const std::string report = complaints->GetOutput();
  if (const std::size_t error = report.find("ERROR"); error != std::string::npos) {
    const std::size_t start = report.find("): ", error) + 3;
    throw InputError(origin,
                     fmt::format("VTK cannot read it as an unstructured grid (.vtu): {} Export it again.",
                                 trim(report.substr(start, report.find('\n', start) - start))));
  }
  check_points(*reader->GetOutput(), origin);
  return reader->GetOutput();
}

Point point_of(vtkUnstructuredGrid& grid, vtkIdType index) {
  std::array<double, 3> at{};
  grid.GetPoint(index, at.data());
  return {at[0], at[1], at[2]};
}

std::vector<int> lattice_places(vtkUnstructuredGrid& grid, vtkIdType cell, int order) {
  const vtkNew<vtkGenericCell> sample;
  grid.GetCell(cell, sample);
  const double* coordinate = sample->GetParametricCoords();
  std::vector<int> places(sample->GetNumberOfPoints());
  for (int& place : places) {
    std::array<int, 4> at{order};
    for (int corner = 1; corner < 4; ++corner) {
      at[0] -= at[corner] = static_cast<int>(std::lround(*coordinate++ * order));
    }
    place = element::place_of(at);
  }
  return places;
}

}  // namespace curlew::mesh
