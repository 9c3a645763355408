#include "io/vtk/lagrange_piece.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <vtkCellType.h>
#include <vtkLagrangeTetra.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "element/node_counts.hpp"
#include "io/files/descriptor.hpp"
#include "io/files/files.hpp"
#include "io/vtk/vtk_padding.hpp"

namespace curlew::io {
namespace {

/// The permutation of the points that swaps corners 1 and 2.
std::vector<int> mirror_images(const std::vector<Barycentric>& points) {
  std::vector<int> images;
  for (const Barycentric& point : points) {
    const auto image = std::find_if(points.begin(), points.end(), [&](const Barycentric& other) {
      return other[1] == point[2] && other[2] == point[1] && other[3] == point[3];
    });
    images.push_back(static_cast<int>(image - points.begin()));
  }
  return images;
}

/// A .vtu file whose arrays are appended raw, each with a fixed number of bytes for each cell.
class SharedVtu {
 public:
  SharedVtu(const std::filesystem::path& path, const CellRun& cells)
      : file_(path, O_WRONLY | O_CREAT), cells_(cells) {
    if (!file_.is_open()) throw_write_error(path, errno);
  }

  /// Returns the array's XML tag.
  std::string add_array(std::string_view name, std::string_view type, int components,
                        std::int64_t bytes_per_cell) {
    arrays_.push_back({end_, bytes_per_cell});
    end_ += size_bytes + bytes_per_cell * cells_.in_file;
    return fmt::format(
        R"(<DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" offset="{}"/>)", type,
        name, components, arrays_.back().offset);
  }

  /// The rank with the first cells writes the header, the arrays' sizes and the footer.
  void start(const std::string& tags) {
    std::string head = tags + "<AppendedData encoding=\"raw\">\n_";
    const VtkPadding padding = padding_for_vtk(head);
    head.insert(padding.place, padding.blanks, ' ');
    start_ = std::ssize(head);
    if (cells_.first > 0) return;
    file_.write(0, head);
    for (const Array& array : arrays_) {
      const std::int64_t bytes = array.bytes_per_cell * cells_.in_file;
      file_.write(start_ + array.offset, {reinterpret_cast<const char*>(&bytes), size_bytes});
    }
    file_.write(start_ + end_, "\n</AppendedData>\n</VTKFile>\n");
  }

  /// The values of this rank's cells from `first` on.
  template <class T>
  void write(int array, std::int64_t first, std::span<const T> values) const {
    file_.write(
        start_ + arrays_[array].offset + size_bytes + (cells_.first + first) * arrays_[array].bytes_per_cell,
        {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  void close() { file_.close(); }

 private:
  static constexpr std::int64_t size_bytes = 8;

  struct Array {
    std::int64_t offset, bytes_per_cell;
  };

  Descriptor file_;
  CellRun cells_;
  std::vector<Array> arrays_;
  std::int64_t start_ = 0, end_ = 0;
};

enum ArrayNumber : int { points_array, connectivity_array, offsets_array, types_array, first_field_array };

constexpr std::int64_t cells_at_once = 4096;

template <class Index>
void write_cells(const SharedVtu& file, const CellRun& cells, const std::vector<bool>& is_flipped,
                 const std::vector<int>& images) {
  for (std::int64_t first = 0; first < cells.count; first += cells_at_once) {
    std::vector<Index> ids, ends;
    for (std::int64_t cell = first; cell < std::min(cells.count, first + cells_at_once); ++cell) {
      const std::int64_t start = (cells.first + cell) * std::ssize(images);
      for (int i = 0; i < std::ssize(images); ++i) {
        ids.push_back(static_cast<Index>(start + (is_flipped[cell] ? images[i] : i)));
      }
      ends.push_back(static_cast<Index>(start + std::ssize(images)));
    }
    file.write<Index>(connectivity_array, first, ids);
    file.write<Index>(offsets_array, first, ends);
    file.write<std::uint8_t>(types_array, first,
                             std::vector<std::uint8_t>(ends.size(), VTK_LAGRANGE_TETRAHEDRON));
  }
}

template <class T>
void write_fields(const SharedVtu& file, std::int64_t count, int suffix,
                  const LagrangePiece::CellFields& fields) {
  for (std::int64_t first = 0; first < count; first += cells_at_once) {
    std::vector<Vec3<T>> e, h;
    for (std::int64_t cell = first; cell < std::min(count, first + cells_at_once); ++cell) {
      for (const EH<double>& value : fields(static_cast<int>(cell), suffix)) {
        e.push_back(convert<T>(value.E));
        h.push_back(convert<T>(value.H));
      }
    }
    file.write<Vec3<T>>(first_field_array + 2 * suffix, first, e);
    file.write<Vec3<T>>(first_field_array + 2 * suffix + 1, first, h);
  }
}

}  // namespace

std::vector<Barycentric> lagrange_points(int order) {
  std::vector<Barycentric> points(element::nodes_per_element(order));
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::array<vtkIdType, 4> index{};  // r, s, t, and what is left
    vtkLagrangeTetra::BarycentricIndex(static_cast<vtkIdType>(i), index.data(), order);
    const auto weight = [&](int entry) { return static_cast<double>(index[entry]) / order; };
    points[i] = {weight(3), weight(0), weight(1), weight(2)};
  }
  return points;
}

LagrangePiece::LagrangePiece(int order, const CellRun& cells,
                             const std::function<element::Shape(int cell)>& shapes, FieldArrays arrays)
    : cells_(cells), arrays_(std::move(arrays)) {
  const std::vector<Barycentric> reference = lagrange_points(order);
  mirror_images_ = mirror_images(reference);
  positions_.reserve(cells.count * reference.size());
  for (int cell = 0; cell < cells.count; ++cell) {
    const element::Shape shape = shapes(cell);
    is_flipped_.push_back(edges_of(shape.corners()).jacobian() < 0);
    for (const Barycentric& point : reference) positions_.push_back(shape.position(point));
  }
}

void LagrangePiece::write(const std::filesystem::path& path, const CellFields& fields) const {
  const std::int64_t per_cell = std::ssize(mirror_images_), points = per_cell * cells_.in_file;
  const int index_bytes = std::in_range<std::int32_t>(points) ? 4 : 8, real_bytes = arrays_.in_double ? 8 : 4;
  const std::string index = fmt::format("Int{}", 8 * index_bytes),
                    real = fmt::format("Float{}", 8 * real_bytes);

  SharedVtu file(path, cells_);
  std::string tags =
      fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="{}Endian" header_type="UInt64">
<UnstructuredGrid>
<Piece NumberOfPoints="{}" NumberOfCells="{}">
)",
                  std::endian::native == std::endian::little ? "Little" : "Big", points, cells_.in_file);
  tags += "<Points>\n" + file.add_array("Points", "Float64", 3, per_cell * sizeof(Point)) +
          "\n</Points>\n<Cells>\n";
  tags += file.add_array("connectivity", index, 1, per_cell * index_bytes) + "\n";
  tags += file.add_array("offsets", index, 1, index_bytes) + "\n";
  tags += file.add_array("types", "UInt8", 1, 1) + "\n</Cells>\n";
  tags += fmt::format("<PointData Vectors=\"E{}\">\n", arrays_.suffixes.front());
  for (const std::string& suffix : arrays_.suffixes) {
    for (const char field : {'E', 'H'}) {
      tags += file.add_array(field + suffix, real, 3, 3 * per_cell * real_bytes) + "\n";
    }
  }
  file.start(tags + "</PointData>\n</Piece>\n</UnstructuredGrid>\n");

  file.write<Point>(points_array, 0, positions_);
  index_bytes == 4 ? write_cells<std::int32_t>(file, cells_, is_flipped_, mirror_images_)
                   : write_cells<std::int64_t>(file, cells_, is_flipped_, mirror_images_);
  for (int suffix = 0; suffix < std::ssize(arrays_.suffixes); ++suffix) {
    arrays_.in_double ? write_fields<double>(file, cells_.count, suffix, fields)
                      : write_fields<float>(file, cells_.count, suffix, fields);
  }
  file.close();
}

}  // namespace curlew::io
