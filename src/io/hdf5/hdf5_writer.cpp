#include <fcntl.h>
#include <fmt/format.h>

#include <cstdio>
#include <random>
#include <utility>

#include "core/checksum.hpp"
#include "io/columns/hdf5_handle.hpp"
#include "io/files/descriptor.hpp"
#include "io/files/files.hpp"
#include "io/hdf5/hdf5_file.hpp"

namespace curlew::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_mark = ".draft-";

/// Generous bounds on the size of HDF5's metadata.
constexpr std::int64_t room_for_the_file = 1 << 16, room_for_a_table = 1 << 12;

void attach(hid_t object, const char* name, std::int64_t value) {
  const Handle attribute(
      H5Acreate2(object, name, H5T_NATIVE_INT64, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, H5T_NATIVE_INT64, &value));
}

hid_t create_table(hid_t file, const std::string& name, hid_t type, hsize_t rows, hsize_t width) {
  const Handle links(H5Pcreate(H5P_LINK_CREATE)), layout(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_create_intermediate_group(links, 1));
  checked(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
  const Handle space(H5Screate_simple(2, std::array{rows, width}.data(), nullptr));
  return checked(H5Dcreate2(file, name.c_str(), type, space, links, layout, H5P_DEFAULT));
}

}  // namespace

bool Hdf5Writer::is_draft(const fs::path& path) { return path.filename().string().starts_with(draft_mark); }

void Hdf5Writer::write_file(const fs::path& path, const parallel::RankGroups& groups,
                            const std::function<void(Hdf5Writer&)>& write) {
  const parallel::Communicator& ranks = groups.all();
  // The name is random: Open MPI names a semaphore after it, which a killed run may leave locked.
  std::string name = fmt::format("{}{:08x}", draft_mark, std::random_device()());
  ranks.broadcast(name);
  const fs::path folder = fs::absolute(path).parent_path();
  Hdf5Writer writer(path, folder / name, groups.own());
  // ROMIO reads what precedes a colon as the file system's type, so reach such a folder by descriptor.
  const Descriptor opened(folder, O_PATH);
  const bool has_colon = folder.string().find(':') != std::string::npos;
  try {
    for (int group = groups.count() - 1; group >= 0; --group) {
      groups.together([&] {
        if (group != groups.index()) return;
        writer.open(
            has_colon ? fs::path(fmt::format("/proc/self/fd/{}/{}", opened.number(), name)) : writer.draft_,
            groups.has_root());
        write(writer);
        writer.close();
        groups.own().together([&] { sync_to_disk(writer.draft_); });
      });
    }
    ranks.on_root([&] {
      if (std::rename(writer.draft_.c_str(), path.c_str()) != 0) throw_write_error(path, errno);
      sync_to_disk(folder);
    });
  } catch (const parallel::SharedError&) {
    // Closing is collective, so after an error that not all ranks share, the file stays open.
    if (writer.file_ >= 0) H5Fclose(writer.file_);
    std::error_code ignored;
    if (ranks.is_root()) fs::remove(writer.draft_, ignored);
    throw;
  }
}

void Hdf5Writer::attempt(const std::function<void()>& work) const {
  ranks_.together([&] {
    errno = 0;
    try {
      work();
    } catch (const Error& error) {
      if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) throw_write_error(path_, errno);
      throw Error(fmt::format("cannot write \"{}\": {}.", path_.string(), error.what()));
    }
  });
}

// Preallocates disk space, so that a full disk shows here. A write that fails inside one of HDF5's collective
// calls could leave the other ranks waiting.
void Hdf5Writer::reserve(std::int64_t more_bytes) {
  reserved_ += more_bytes;
  ranks_.on_root([&] {
    const Descriptor file(draft_, O_WRONLY | O_CREAT);
    if (!file.is_open()) throw_write_error(path_, errno);
    while (fallocate(file.number(), 0, reserved_ - more_bytes, more_bytes) != 0) {
      if (errno == EINTR) continue;
      if (errno != EOPNOTSUPP && errno != ENOSYS) throw_write_error(path_, errno);
      if (std::cmp_less(fs::space(draft_).available, more_bytes + room_for_the_file)) {
        throw_write_error(path_, ENOSPC);
      }
      break;
    }
  });
}

void Hdf5Writer::open(const fs::path& way_to_draft, bool creates) {
  if (creates) reserve(room_for_the_file);
  attempt([&] {
    start_hdf5();
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    // Without mpirun, Open MPI's MPI-IO needs a folder that any other such process deletes on exit.
    if (ranks_.size() > 1) checked(H5Pset_fapl_mpio(access, ranks_.native(), MPI_INFO_NULL));
    do_without_locks(access);
    // From format 1.8 on, HDF5's metadata has checksums.
    checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    file_ = checked(creates ? H5Fcreate(way_to_draft.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                            : H5Fopen(way_to_draft.c_str(), H5F_ACC_RDWR, access));
    reserved_ = creates ? 0 : static_cast<std::int64_t>(fs::file_size(draft_));
  });
  reserve(room_for_the_file);
}

void Hdf5Writer::close() {
  attempt([&] {
    if (ranks_.size() > 1) return void(checked(H5Fclose(std::exchange(file_, -1))));
    // Unlike MPI-IO, the serial driver does not truncate the unused preallocated space.
    hsize_t size = 0;
    checked(H5Fflush(file_, H5F_SCOPE_LOCAL));
    checked(H5Fget_filesize(file_, &size));
    checked(H5Fclose(std::exchange(file_, -1)));
    fs::resize_file(draft_, size);
  });
}

void Hdf5Writer::write_attribute(const std::string& name, std::int64_t value) {
  attempt([&] { attach(file_, name.c_str(), value); });
}

template <class T>
void Hdf5Writer::write(const std::string& name, TableShape own, const Fill<T>& fill) {
  TableShape whole;
  std::int64_t first_own = 0;
  for (int rank = 0; const TableShape& shape : ranks_.all_gather(own)) {
    if (rank++ == ranks_.rank()) first_own = whole.rows;
    if (shape.rows > 0) whole = {whole.rows + shape.rows, shape.width};
  }
  if (whole.rows * whole.width == 0) return;
  reserve(whole.rows * whole.width * std::int64_t{sizeof(T)} + room_for_a_table);

  std::optional<Handle> table;
  attempt([&] { table.emplace(create_table(file_, name, native_type<T>(), whole.rows, whole.width)); });
  Checksum own_sum;
  attempt([&] {
    std::vector<T> values;
    for (std::int64_t first = 0; first < own.rows; first += whole.rows_at_once()) {
      const std::int64_t count = std::min(whole.rows_at_once(), own.rows - first);
      values.resize(count * whole.width);
      fill(first, values);
      own_sum.add_bytes_of<T>(values);
      const RowSelection rows(*table, first_own + first, count, whole.width);
      checked(H5Dwrite(*table, native_type<T>(), rows.in_memory, rows.in_file, H5P_DEFAULT, values.data()));
    }
  });

  Checksum sum;
  for (const Checksum& share : ranks_.all_gather(own_sum)) sum.append(share);
  attempt([&] { attach(*table, checksum_attribute, sum.value()); });
}

template void Hdf5Writer::write(const std::string&, TableShape, const Fill<char>&);
template void Hdf5Writer::write(const std::string&, TableShape, const Fill<std::int64_t>&);
template void Hdf5Writer::write(const std::string&, TableShape, const Fill<float>&);
template void Hdf5Writer::write(const std::string&, TableShape, const Fill<double>&);

}  // namespace curlew::io
