#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "checkpoint/record.hpp"
#include "checkpoint/row_layout.hpp"
#include "device/device.hpp"
#include "parallel/communicator.hpp"

namespace curlew::io {
class Hdf5Reader;
class Hdf5Writer;
}  // namespace curlew::io

namespace curlew::checkpoint {

/// A group of a checkpoint that is being saved or restored. Each part of a run has one function, `serialize`,
/// that passes all it must remember to a State, and so serves both ways. Nothing in the file depends on the
/// ranks or the backend. All ranks must make each call.
class State {
 public:
  /// Of the files that this release writes. It reads all up to this one.
  static constexpr int format_version = 3;
  static constexpr const char* version_attribute = "format_version";

  template <class T>
  struct Array {
    std::span<T> values;  ///< on the device or the host
    RowLayout layout;
  };

  State(io::Hdf5Writer& file, parallel::Communicator ranks) : writer_(&file), ranks_(std::move(ranks)) {}
  State(const io::Hdf5Reader& file, parallel::Communicator ranks)
      : reader_(&file), ranks_(std::move(ranks)) {}

  /// The same, able to reach arrays. Without a mesh, the part is null.
  State on(device::Device& device, const mesh::MeshPart* part) const;
  /// The same for a group of the ranks, which restores its own share.
  State among(const parallel::Communicator& group) const;
  State operator/(const std::string& group) const;

  bool is_restoring() const { return reader_ != nullptr; }
  /// Of the file's format. A part whose state has changed since then migrates it.
  std::int64_t version() const;
  /// Whether the file has these integers, which an earlier release may not have saved. It is true when
  /// saving.
  bool has(const std::string& name) const;
  const parallel::Communicator& ranks() const { return ranks_; }

  /// The root's are saved, and all ranks get them back.
  void text(const std::string& name, std::string& text) const;
  void common(const std::string& name, auto&... values) const { serialize_values(name, true, values...); }
  /// Only the root gets them back.
  void of_root(const std::string& name, auto&... values) const { serialize_values(name, false, values...); }

  /// Shares, on the device or the host, of which only the sums over the ranks matter. The root gets them
  /// back.
  void sums(const std::string& name, std::span<double> values) const;
  /// A count of that kind.
  void sum(const std::string& name, std::int64_t& share) const;

  /// The content of one of the root's files, which is streamed. It is replaced when restoring.
  void file(const std::string& name, const std::filesystem::path& path) const;

  /// Items of one size, which any rank may hold. They come back in order, dealt out as OwnerRanks does it.
  template <class Item>
  void anywhere(const std::string& name, std::vector<Item>& items) const {
    serialize_items(
        name, items, [](Item& /*item*/) -> std::int32_t* { return nullptr; }, false);
  }
  /// Items of one size, which go where their elements are. `element_of` returns a reference to the local
  /// number.
  template <class Item>
  void in_elements(const std::string& name, std::vector<Item>& items, const auto& element_of) const {
    serialize_items(
        name, items, [&](Item& item) { return &element_of(item); }, true);
  }

  /// Arrays of float or double, whose rows are all of one length. What is in no row comes back as zero.
  template <class T>
  void rows(const std::string& name, const std::vector<Array<T>>& arrays) const;

 private:
  /// Gets each row's local element, or -1, and the rest of it.
  template <class T>
  using TakeRow = std::function<void(std::int32_t element, std::span<const std::int64_t> integers,
                                     std::span<const T> reals)>;

  void serialize_values(const std::string& name, bool is_for_all, auto&... values) const {
    Record record;
    if (!is_restoring()) {
      ranks_.on_root([&] { record(values...); });
      return write_record(name, record);
    }
    record = read_record(name, is_for_all);
    ranks_.together([&] {
      if (is_for_all || ranks_.is_root()) RecordReader{record.integers, record.reals}(values...);
    });
  }

  template <class Item>
  void serialize_items(const std::string& name, std::vector<Item>& items, const auto& element_of,
                       bool are_in_elements) const {
    if (!is_restoring()) {
      return write_records(name, std::ssize(items), [&](std::int64_t index, Record& record) {
        if (const std::int32_t* element = element_of(items[index])) {
          record.integers.push_back(part_->elements[*element].number.value());
        }
        record(items[index]);
      });
    }
    items.clear();
    read_rows<double>(
        name, are_in_elements,
        [&](std::int32_t own, std::span<const std::int64_t> integers, std::span<const double> reals) {
          RecordReader{integers, reals}(items.emplace_back());
          if (std::int32_t* element = element_of(items.back())) *element = own;
        });
  }

  void write_record(const std::string& name, const Record& record) const;
  Record read_record(const std::string& name, bool is_for_all) const;
  void write_records(const std::string& name, std::int64_t count,
                     const std::function<void(std::int64_t, Record&)>& append) const;
  template <class T>
  void read_rows(const std::string& name, bool are_in_elements, const TakeRow<T>& take) const;
  template <class T>
  void save_rows(const std::string& name, const std::vector<Array<T>>& arrays) const;
  template <class T>
  void restore_rows(const std::string& name, const std::vector<Array<T>>& arrays) const;
  void copy(void* to, const void* from, std::size_t bytes) const;

  std::string integers_of(const std::string& name) const { return group_ + name + "/integers"; }
  std::string reals_of(const std::string& name) const { return group_ + name + "/reals"; }

  io::Hdf5Writer* writer_ = nullptr;
  const io::Hdf5Reader* reader_ = nullptr;
  parallel::Communicator ranks_;
  std::string group_;
  device::Device* device_ = nullptr;
  const mesh::MeshPart* part_ = nullptr;
  std::shared_ptr<const class ElementDirectory> directory_;  // when restoring
};

}  // namespace curlew::checkpoint
