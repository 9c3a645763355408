#pragma once

#include <hdf5.h>

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <type_traits>

#include "core/error.hpp"
#include "core/immovable.hpp"

namespace curlew::io {

// What the readers and the writers of HDF5 share. It brings the library's header, so only they include it.

static_assert(std::is_same_v<hid_t, std::int64_t>, "HDF5 1.10 or later is needed");

/// Keeps HDF5 from printing its errors, and from closing files at exit, where it crashes after a failed
/// write.
inline void start_hdf5() {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// The library serves one thread at a time. Tables hold this, since one is read ahead while another grows.
inline std::unique_lock<std::mutex> lock_hdf5() {
  static std::mutex library;
  return std::unique_lock(library);
}

/// Throws an Error with HDF5's innermost reason, if `status` is that of a failure.
inline hid_t checked(hid_t status) {
  if (status >= 0) return status;
  std::string reason = "HDF5 reports an error";
  const auto note = [](unsigned depth, const H5E_error2_t* entry, void* text) {
    if (depth == 0 && entry->desc != nullptr) *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &reason);
  throw Error(reason.substr(0, reason.find('\n')));
}

class Handle : Immovable {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  ~Handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_;
};

template <class T>
hid_t native_type() {
  if (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  return std::is_same_v<T, char> ? H5T_NATIVE_SCHAR : H5T_NATIVE_INT64;
}

/// Some whole rows of a table or a list, in the file and in memory.
struct RowSelection {
  RowSelection(hid_t table, hsize_t first, hsize_t count, hsize_t width)
      : in_file(H5Dget_space(table)),
        in_memory(
            H5Screate_simple(H5Sget_simple_extent_ndims(in_file), std::array{count, width}.data(), nullptr)) {
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, std::array<hsize_t, 2>{first, 0}.data(), nullptr,
                                std::array{count, width}.data(), nullptr));
  }

  Handle in_file, in_memory;
};

inline constexpr const char* checksum_attribute = "crc32";

/// Locks are needless, since a file is renamed only when complete, and many cluster file systems lack them.
inline void do_without_locks([[maybe_unused]] hid_t access) {
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
  checked(H5Pset_file_locking(access, false, true));
#endif
}

}  // namespace curlew::io
