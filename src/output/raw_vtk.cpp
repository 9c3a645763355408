#include "output/raw_vtk.hpp"

#include <vtkCallbackCommand.h>
#include <vtkErrorCode.h>
#include <vtkExecutive.h>
#include <vtkNew.h>

#include <cerrno>

#include "core/files.hpp"

namespace curlew {

void write_raw_vtk(vtkXMLWriter& writer, vtkDataObject& data, const std::filesystem::path& path) {
  writer.SetFileName(path.c_str());
  writer.SetInputData(&data);
  writer.SetDataModeToAppended();
  writer.EncodeAppendedDataOff();
  writer.SetCompressorTypeToNone();
  writer.SetHeaderTypeToUInt64();
  // With a listener, VTK leaves the reporting to its caller.
  const vtkNew<vtkCallbackCommand> listener;
  writer.AddObserver(vtkCommand::ErrorEvent, listener);
  writer.GetExecutive()->AddObserver(vtkCommand::ErrorEvent, listener);
  errno = 0;
  if (writer.Write() != 1 || writer.GetErrorCode() != vtkErrorCode::NoError) {
    throw_write_error(path, errno != 0 ? errno : EIO);
  }
}

}  // namespace curlew
