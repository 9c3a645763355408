#include "io/columns/column_room.hpp"

#include <algorithm>
#include <bit>

#include "io/columns/hdf5_handle.hpp"

namespace curlew::io {
namespace {

hid_t new_type_of(const ColumnSpec& column) {
  if (column.kind != ColumnSpec::Kind::word) {
    return H5Tcopy(column.kind == ColumnSpec::Kind::real ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64);
  }
  const hid_t type = checked(H5Tenum_create(H5T_NATIVE_INT8));
  for (std::int8_t value = 0; const std::string& word : column.words) {
    checked(H5Tenum_insert(type, word.c_str(), &value));
    ++value;
  }
  return type;
}

/// A Handle's destructor would not report a failure to write.
void flush_file(const Handle& file) { checked(H5Fflush(file, H5F_SCOPE_LOCAL)); }

}  // namespace

void create_column_file(const std::filesystem::path& path, const std::vector<ColumnSpec>& columns,
                        double expected_rows) {
  start_hdf5();
  const Handle creation(H5Pcreate(H5P_FILE_CREATE)), access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  do_without_locks(access);
  const Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));

  const hsize_t none = 0, endless = H5S_UNLIMITED;
  const hsize_t chunk = std::bit_ceil(static_cast<hsize_t>(std::clamp(expected_rows / 32, 1024.0, 0x1p20)));
  const Handle space(H5Screate_simple(1, &none, &endless)), layout(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_chunk(layout, 1, &chunk));
  checked(H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
  for (const ColumnSpec& column : columns) {
    const Handle dataset(H5Dcreate2(file, column.name.c_str(), Handle(new_type_of(column)), space,
                                    H5P_DEFAULT, layout, H5P_DEFAULT));
  }
  flush_file(file);
}

ColumnRoom::ColumnRoom(const std::filesystem::path& path, const std::vector<ColumnSpec>& columns,
                       std::int64_t rows) {
  const std::unique_lock lock = lock_hdf5();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  do_without_locks(access);
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, access));
  for (const ColumnSpec& column : columns) {
    const Handle dataset(H5Dopen2(file, column.name.c_str(), H5P_DEFAULT));
    hsize_t first = 0, chunk = 0;
    checked(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), &first, nullptr));
    checked(H5Pget_chunk(Handle(H5Dget_create_plist(dataset)), 1, &chunk));
    const hsize_t end = first + rows;
    checked(H5Dset_extent(dataset, &end));

    const auto bytes = [&](hsize_t count) { return static_cast<std::int64_t>(count * column.bytes()); };
    Column& own = columns_.emplace_back(Column{bytes(1), bytes(chunk), bytes(first % chunk), {}});
    for (hsize_t row = first - first % chunk; row < end; row += chunk) {
      haddr_t address = HADDR_UNDEF;
      hsize_t size = 0;
      unsigned filters = 0;
      checked(H5Dget_chunk_info_by_coord(dataset, &row, &filters, &address, &size));
      if (address == HADDR_UNDEF) throw Error("HDF5 has made no room for the rows");
      own.chunk_addresses.push_back(static_cast<std::int64_t>(address));
    }
  }
  flush_file(file);
}

void ColumnRoom::write(const Descriptor& file, std::size_t column, std::int64_t first_row,
                       std::string_view values) const {
  const Column& own = columns_[column];
  for (std::int64_t at = own.skipped + first_row * own.value_bytes; !values.empty();) {
    const std::string_view part = values.substr(0, own.chunk_bytes - at % own.chunk_bytes);
    file.write(own.chunk_addresses[at / own.chunk_bytes] + at % own.chunk_bytes, part);
    values.remove_prefix(part.size());
    at += std::ssize(part);
  }
}

}  // namespace curlew::io
