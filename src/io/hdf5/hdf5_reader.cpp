#include <fmt/format.h>

#include <algorithm>

#include "core/checksum.hpp"
#include "core/text.hpp"
#include "io/columns/hdf5_handle.hpp"
#include "io/hdf5/hdf5_file.hpp"
#include "parallel/owner_ranks.hpp"

namespace curlew::io {
namespace {

std::optional<std::int64_t> attribute_of(hid_t object, const char* name) {
  if (checked(H5Aexists(object, name)) == 0) return std::nullopt;
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) return std::nullopt;
  std::int64_t value = 0;
  checked(H5Aread(attribute, H5T_NATIVE_INT64, &value));
  return value;
}

/// Checks each level of the path, since HDF5 treats a missing parent group as an error.
bool has_object(hid_t file, const std::string& name) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = name.find('/', end + 1);
    if (checked(H5Lexists(file, name.substr(0, end).c_str(), H5P_DEFAULT)) == 0) return false;
  }
  return true;
}

std::vector<std::string> table_names(hid_t file) {
  std::vector<std::string> names;
  const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  // If HDF5 1.10 is to sort the names, it crashes on a damaged group.
  checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, note, &names));
  std::sort(names.begin(), names.end());
  std::erase_if(names, [&](const std::string& name) {
    return H5Iget_type(Handle(H5Oopen(file, name.c_str(), H5P_DEFAULT))) != H5I_DATASET;
  });
  return names;
}

}  // namespace

Hdf5Reader::Hdf5Reader(const std::filesystem::path& path) {
  start_hdf5();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  do_without_locks(access);
  file_ = std::make_shared<const Handle>(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

std::optional<std::int64_t> Hdf5Reader::attribute(const std::string& name) const {
  return attribute_of(*file_, name.c_str());
}

TableShape Hdf5Reader::shape(const std::string& name) const {
  if (!has_object(*file_, name)) return {};
  const Handle table(H5Dopen2(*file_, name.c_str(), H5P_DEFAULT));
  const Handle space(H5Dget_space(table));
  std::array<hsize_t, 2> sizes{};
  hsize_t file_size = 0;
  checked(H5Fget_filesize(*file_, &file_size));
  if (H5Sget_simple_extent_ndims(space) != 2 || H5Sget_simple_extent_dims(space, sizes.data(), nullptr) < 0 ||
      sizes[1] == 0 || sizes[0] > file_size / sizes[1]) {
    throw Error(fmt::format("\"{}\" is no table", excerpt(name)));
  }
  return {static_cast<std::int64_t>(sizes[0]), static_cast<std::int64_t>(sizes[1])};
}

template <class T>
std::vector<T> Hdf5Reader::read(const std::string& name, std::int64_t first, std::int64_t count) const {
  const std::int64_t width = shape(name).width;
  std::vector<T> values(count * width);
  if (values.empty()) return values;
  const Handle table(H5Dopen2(*file_, name.c_str(), H5P_DEFAULT));
  const RowSelection rows(table, first, count, width);
  checked(H5Dread(table, native_type<T>(), rows.in_memory, rows.in_file, H5P_DEFAULT, values.data()));
  return values;
}

void Hdf5Reader::verify(const parallel::Communicator& ranks) const {
  for (const std::string& name : ranks.make_together([&] { return table_names(*file_); })) {
    std::optional<std::int64_t> expected;
    Checksum own_sum;
    ranks.together([&] {
      const TableShape whole = shape(name);
      const Handle table(H5Dopen2(*file_, name.c_str(), H5P_DEFAULT));
      const Handle type(H5Dget_type(table));
      expected = attribute_of(table, checksum_attribute);
      const parallel::OwnerRanks share(whole.rows, ranks);
      for (std::int64_t first = share.begin(); first < share.end(); first += whole.rows_at_once()) {
        const std::int64_t count = std::min(whole.rows_at_once(), share.end() - first);
        std::string bytes(count * whole.width * H5Tget_size(type), 0);
        const RowSelection rows(table, first, count, whole.width);
        checked(H5Dread(table, type, rows.in_memory, rows.in_file, H5P_DEFAULT, bytes.data()));
        own_sum.add(bytes);
      }
    });

    Checksum sum;
    for (const Checksum& share : ranks.all_gather(own_sum)) sum.append(share);
    if (sum.value() != expected) {
      throw parallel::SharedError(fmt::format("the checksum of \"{}\" is wrong", excerpt(name)));
    }
  }
}

template std::vector<char> Hdf5Reader::read(const std::string&, std::int64_t, std::int64_t) const;
template std::vector<std::int64_t> Hdf5Reader::read(const std::string&, std::int64_t, std::int64_t) const;
template std::vector<float> Hdf5Reader::read(const std::string&, std::int64_t, std::int64_t) const;
template std::vector<double> Hdf5Reader::read(const std::string&, std::int64_t, std::int64_t) const;

}  // namespace curlew::io
