#pragma once

#include <vtkXMLWriter.h>

#include <filesystem>

namespace curlew {

/// Writes binary and uncompressed, since results shrink little and the time would be felt. Throws if it
/// fails.
void write_raw_vtk(vtkXMLWriter& writer, vtkDataObject& data, const std::filesystem::path& path);

}  // namespace curlew
