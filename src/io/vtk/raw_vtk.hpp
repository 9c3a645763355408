#pragma once

#include <vtkXMLWriter.h>

#include <filesystem>

namespace curlew::io {

/// Writes uncompressed binary, since compression is slow and gains little here. Throws if it fails.
void write_raw_vtk(vtkXMLWriter& writer, vtkDataObject& data, const std::filesystem::path& path);

}  // namespace curlew::io
