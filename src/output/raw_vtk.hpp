#pragma once

#include <filesystem>

class vtkDataObject;
class vtkXMLWriter;

namespace curlew {

/// Writes binary and uncompressed, since results shrink little and the time would be felt. Throws if it
/// fails.
void write_raw_vtk(vtkXMLWriter& writer, vtkDataObject& data, const std::filesystem::path& path);

}  // namespace curlew
