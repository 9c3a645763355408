#include "io/vtk/raw_vtk.hpp"

#include <fcntl.h>
#include <vtkCallbackCommand.h>
#include <vtkErrorCode.h>
#include <vtkExecutive.h>
#include <vtkNew.h>

#include <algorithm>
#include <cerrno>

#include "io/files/descriptor.hpp"
#include "io/files/files.hpp"
#include "io/vtk/vtk_padding.hpp"

namespace curlew::io {
namespace {

/// Inserts the VtkPadding by shifting the data within the file, which may be too large to hold in memory.
void pad(const std::filesystem::path& path) {
  Descriptor file(path, O_RDWR);
  if (!file.is_open()) throw_write_error(path, errno);
  std::string block(std::size_t{1} << 20, ' ');
  const auto [place, blanks] = padding_for_vtk({block.data(), file.read(0, block.data(), block.size())});
  const auto first = static_cast<std::int64_t>(place);
  for (std::int64_t end = file.size(); end > first;) {
    const std::int64_t count = std::min<std::int64_t>(end - first, std::ssize(block));
    end -= count;
    file.write(end + static_cast<std::int64_t>(blanks), {block.data(), file.read(end, block.data(), count)});
  }
  file.write(first, std::string(blanks, ' '));
  file.close();
}

}  // namespace

void write_raw_vtk(vtkXMLWriter& writer, vtkDataObject& data, const std::filesystem::path& path) {
  writer.SetFileName(path.c_str());
  writer.SetInputData(&data);
  writer.SetDataModeToAppended();
  writer.EncodeAppendedDataOff();
  writer.SetCompressorTypeToNone();
  writer.SetHeaderTypeToUInt64();
  // An observer stops VTK from printing errors itself.
  const vtkNew<vtkCallbackCommand> listener;
  writer.AddObserver(vtkCommand::ErrorEvent, listener);
  writer.GetExecutive()->AddObserver(vtkCommand::ErrorEvent, listener);
  errno = 0;
  if (writer.Write() != 1 || writer.GetErrorCode() != vtkErrorCode::NoError) {
    throw_write_error(path, errno != 0 ? errno : EIO);
  }
  pad(path);
}

}  // namespace curlew::io
