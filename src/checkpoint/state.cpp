#include "checkpoint/state.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "core/arithmetic.hpp"
#include "io/files/descriptor.hpp"
#include "io/files/files.hpp"
#include "io/hdf5/hdf5_file.hpp"
#include "parallel/owner_ranks.hpp"

namespace curlew::checkpoint {

/// Finds the rank that has an element of the whole mesh. All ranks must make each call.
class ElementDirectory {
 public:
  struct Address {
    std::int32_t index;  ///< in the whole mesh
    std::int32_t rank, element;
  };

  ElementDirectory(const mesh::MeshPart& part, const parallel::Communicator& ranks)
      : owners_(part.outline.element_count, ranks), addresses_(owners_.size()) {
    std::vector<Address> own(part.size());
    for (int element = 0; element < part.size(); ++element) {
      own[element] = {part.elements[element].number.value(), ranks.rank(), element};
    }
    for (const Address& address : owners_.send(own)) addresses_[address.index - owners_.begin()] = address;
  }

  /// Completes addresses that have only their index.
  std::vector<Address> find(const std::vector<Address>& wanted) const {
    return owners_.ask(wanted, [&](std::vector<Address> asked) {
      for (Address& address : asked) address = addresses_[address.index - owners_.begin()];
      return asked;
    });
  }

 private:
  parallel::OwnerRanks owners_;
  std::vector<Address> addresses_;
};

namespace {

[[noreturn]] void refuse(const std::string& table) {
  throw Error(fmt::format(
      "the checkpoint's \"{}\" does not fit this run. Delete it, to go on from the one before.", table));
}

/// Of each number of a row, from its start.
std::vector<std::int64_t> offsets_of(const RowLayout& layout) {
  std::vector<std::int64_t> offsets{0};
  for (const auto& [count, stride] : layout.axes) {
    std::vector<std::int64_t> finer;
    finer.reserve(offsets.size() * count);
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < count; ++i) finer.push_back(offset + i * stride);
    }
    offsets = std::move(finer);
  }
  return offsets;
}

/// Some arrays on the host, and all their rows in one list.
template <class T>
struct HostRows {
  struct Row {
    mesh::LocalFace owner;
    T* start;
    const std::vector<std::int64_t>* offsets;
  };

  explicit HostRows(const std::vector<State::Array<T>>& arrays)
      : values(arrays.size()), offsets(arrays.size()) {
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      values[i].resize(arrays[i].values.size());
      offsets[i] = offsets_of(arrays[i].layout);
      for (const RowLayout::Row& row : arrays[i].layout.rows) {
        rows.push_back({row.owner, values[i].data() + row.start, &offsets[i]});
      }
    }
  }

  std::int64_t width() const { return offsets.empty() ? 0 : std::ssize(offsets.front()); }

  std::vector<std::vector<T>> values;
  std::vector<std::vector<std::int64_t>> offsets;
  std::vector<Row> rows;
};

/// Hands each row to the rank of its element, which is its first integer.
template <class T>
void send_to_elements(const ElementDirectory& directory, std::int64_t count,
                      std::vector<std::int64_t>& integers, std::vector<T>& reals,
                      const parallel::Communicator& ranks) {
  const std::int64_t integer_width = count > 0 ? std::ssize(integers) / count : 0,
                     real_width = count > 0 ? std::ssize(reals) / count : 0;
  std::vector<ElementDirectory::Address> addresses(count);
  for (std::int64_t row = 0; row < count; ++row) {
    addresses[row].index = static_cast<std::int32_t>(integers[row * integer_width]);
  }
  addresses = directory.find(addresses);

  const auto send = [&]<class Number>(std::vector<Number>& numbers, std::int64_t width) {
    std::vector<std::vector<Number>> lists(ranks.size());
    for (auto row = numbers.begin(); const ElementDirectory::Address& address : addresses) {
      lists[address.rank].insert(lists[address.rank].end(), row, row + width);
      row += width;
    }
    numbers = parallel::concatenated(all_to_all(ranks, std::move(lists)));
  };
  for (std::int64_t row = 0; row < count; ++row) integers[row * integer_width] = addresses[row].element;
  send(integers, integer_width);
  send(reals, real_width);
}

}  // namespace

State State::on(device::Device& device, const mesh::MeshPart* part) const {
  State state = *this;
  state.device_ = &device;
  state.part_ = part;
  if (is_restoring() && part != nullptr) state.directory_ = std::make_shared<ElementDirectory>(*part, ranks_);
  return state;
}

State State::among(const parallel::Communicator& group) const {
  State state = *this;
  state.ranks_ = group;
  return state;
}

std::int64_t State::version() const {
  return is_restoring() ? reader_->attribute(version_attribute).value() : format_version;
}

State State::operator/(const std::string& group) const {
  State state = *this;
  state.group_ += group + "/";
  return state;
}

void State::copy(void* to, const void* from, std::size_t bytes) const {
  device_->stream().copy(to, from, bytes);
  device_->stream().synchronize();
}

void State::text(const std::string& name, std::string& text) const {
  if (!is_restoring()) return writer_->write_column<char>(group_ + name, text);
  ranks_.on_root([&] {
    const std::vector<char> bytes = reader_->read<char>(group_ + name);
    text.assign(bytes.begin(), bytes.end());
  });
  ranks_.broadcast(text);
}

void State::write_record(const std::string& name, const Record& record) const {
  writer_->write_column<std::int64_t>(integers_of(name), record.integers);
  writer_->write_column<double>(reals_of(name), record.reals);
}

bool State::has(const std::string& name) const {
  return !is_restoring() || ranks_.make_together([&] { return reader_->shape(integers_of(name)).rows > 0; });
}

Record State::read_record(const std::string& name, bool is_for_all) const {
  Record record;
  ranks_.on_root([&] {
    record = {reader_->read<std::int64_t>(integers_of(name)), reader_->read<double>(reals_of(name))};
  });
  if (!is_for_all) return record;
  return {gathered(ranks_, record.integers), gathered(ranks_, record.reals)};
}

void State::sums(const std::string& name, std::span<double> values) const {
  std::vector<double> totals;
  ranks_.together([&] {
    totals.resize(values.size());
    if (!is_restoring()) return copy(totals.data(), values.data(), values.size_bytes());
    if (ranks_.is_root()) totals = reader_->read<double>(reals_of(name));
    if (totals.size() != values.size()) refuse(group_ + name);
    copy(values.data(), totals.data(), values.size_bytes());
  });
  if (is_restoring()) return;
  ranks_.sum_to_root(totals);
  writer_->write_column<double>(reals_of(name), totals);
}

void State::sum(const std::string& name, std::int64_t& share) const {
  std::int64_t total = share;
  if (!is_restoring()) ranks_.sum_to_root(std::span(&total, 1));
  of_root(name, total);
  if (is_restoring()) share = ranks_.is_root() ? total : 0;
}

void State::file(const std::string& name, const std::filesystem::path& path) const {
  if (is_restoring()) {
    return ranks_.on_root([&] {
      io::Descriptor file(path, O_WRONLY | O_CREAT | O_TRUNC);
      if (!file.is_open()) io::throw_write_error(path, errno);
      const io::TableShape whole = reader_->shape(group_ + name);
      for (std::int64_t done = 0; done < whole.rows; done += whole.rows_at_once()) {
        const std::vector<char> bytes =
            reader_->read<char>(group_ + name, done, std::min(whole.rows - done, whole.rows_at_once()));
        file.write(done, {bytes.data(), bytes.size()});
      }
      file.close();
    });
  }
  std::optional<io::Descriptor> file;
  const auto refuse_file = [&] {
    throw Error(fmt::format("\"{}\" has been removed or cut short during the run.", path.string()));
  };
  ranks_.on_root([&] {
    if (!file.emplace(path, O_RDONLY).is_open()) {
      errno == ENOENT ? refuse_file() : io::throw_write_error(path, errno);
    }
  });
  const io::TableShape shape{file ? file->size() : 0, 1};
  writer_->write<char>(group_ + name, shape, [&](std::int64_t first, std::span<char> to) {
    if (file->read(first, to.data(), to.size()) != to.size()) refuse_file();
  });
}

void State::write_records(const std::string& name, std::int64_t count,
                          const std::function<void(std::int64_t, Record&)>& append) const {
  Record sample;
  if (count > 0) append(0, sample);
  const auto write = [&]<class T>(const std::string& table, std::vector<T> Record::*numbers) {
    const std::int64_t width = std::ssize(sample.*numbers);
    writer_->write<T>(table, {count, width}, [&](std::int64_t first, std::span<T> to) {
      Record record;
      for (std::int64_t row = 0; row < std::ssize(to) / width; ++row) append(first + row, record);
      std::copy_n((record.*numbers).begin(), to.size(), to.begin());
    });
  };
  write(integers_of(name), &Record::integers);
  write(reals_of(name), &Record::reals);
}

template <class T>
void State::read_rows(const std::string& name, bool are_in_elements, const TakeRow<T>& take) const {
  io::TableShape of_integers, of_reals;
  ranks_.together([&] {
    of_integers = reader_->shape(integers_of(name));
    of_reals = reader_->shape(reals_of(name));
  });
  const io::TableShape whole{std::max(of_integers.rows, of_reals.rows), of_integers.width + of_reals.width};
  const parallel::OwnerRanks share(whole.rows, ranks_);
  const std::int64_t largest_share = groups_of(ranks_.size(), whole.rows);

  for (std::int64_t done = 0; done < largest_share; done += whole.rows_at_once()) {
    std::int64_t count = std::clamp<std::int64_t>(share.size() - done, 0, whole.rows_at_once());
    std::vector<std::int64_t> integers;
    std::vector<T> reals;
    ranks_.together([&] {
      integers = reader_->read<std::int64_t>(integers_of(name), share.begin() + done, count);
      reals = reader_->read<T>(reals_of(name), share.begin() + done, count);
      for (std::int64_t row = 0; are_in_elements && row < count; ++row) {
        const std::int64_t element = integers.at(row * of_integers.width);
        if (element < 0 || element >= part_->outline.element_count) refuse(group_ + name);
      }
    });
    if (are_in_elements) {
      send_to_elements(*directory_, count, integers, reals, ranks_);
      count = std::ssize(integers) / of_integers.width;
    }
    ranks_.together([&] {
      for (std::int64_t row = 0; row < count; ++row) {
        const auto own = std::span(integers).subspan(row * of_integers.width, of_integers.width);
        take(are_in_elements ? static_cast<std::int32_t>(own[0]) : -1, own.subspan(are_in_elements ? 1 : 0),
             std::span(reals).subspan(row * of_reals.width, of_reals.width));
      }
    });
  }
}

template <class T>
void State::save_rows(const std::string& name, const std::vector<Array<T>>& arrays) const {
  std::optional<HostRows<T>> host;
  ranks_.together([&] {
    host.emplace(arrays);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      copy(host->values[i].data(), arrays[i].values.data(), arrays[i].values.size_bytes());
    }
  });
  const auto& rows = host->rows;
  const std::int64_t width = host->width();

  writer_->write<std::int64_t>(integers_of(name), {std::ssize(rows), 2},
                               [&](std::int64_t first, std::span<std::int64_t> to) {
                                 for (std::int64_t row = 0; row < std::ssize(to) / 2; ++row) {
                                   to[2 * row] = (*part_)[rows[first + row].owner.element].number.value();
                                   to[2 * row + 1] = rows[first + row].owner.face;
                                 }
                               });
  writer_->write<T>(reals_of(name), {std::ssize(rows), width}, [&](std::int64_t first, std::span<T> to) {
#pragma omp parallel for
    for (std::int64_t row = 0; row < std::ssize(to) / width; ++row) {
      const auto& from = rows[first + row];
      for (std::int64_t i = 0; i < width; ++i) to[row * width + i] = from.start[(*from.offsets)[i]];
    }
  });
}

template <class T>
void State::restore_rows(const std::string& name, const std::vector<Array<T>>& arrays) const {
  std::optional<HostRows<T>> host;
  std::vector<int> row_of_face;
  ranks_.together([&] {
    host.emplace(arrays);
    row_of_face.assign(part_->elements.size() * faces_per_element, -1);
    for (int index = 0; const auto& row : host->rows) {
      row_of_face[faces_per_element * row.owner.element.value() + row.owner.face] = index++;
    }
  });

  std::size_t found = 0;
  read_rows<T>(
      name, true, [&](std::int32_t element, std::span<const std::int64_t> face, std::span<const T> values) {
        const int index = face.size() == 1 ? row_of_face.at(faces_per_element * element + face[0]) : -1;
        if (index < 0 || std::ssize(values) != host->width()) refuse(group_ + name);
        const auto& to = host->rows[index];
        for (std::size_t i = 0; i < values.size(); ++i) to.start[(*to.offsets)[i]] = values[i];
        ++found;
      });
  ranks_.together([&] {
    if (found != host->rows.size()) refuse(group_ + name);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      copy(arrays[i].values.data(), host->values[i].data(), arrays[i].values.size_bytes());
    }
  });
}

template <class T>
void State::rows(const std::string& name, const std::vector<Array<T>>& arrays) const {
  is_restoring() ? restore_rows(name, arrays) : save_rows(name, arrays);
}

template void State::read_rows(const std::string&, bool, const TakeRow<double>&) const;
template void State::rows(const std::string&, const std::vector<Array<float>>&) const;
template void State::rows(const std::string&, const std::vector<Array<double>>&) const;

}  // namespace curlew::checkpoint
