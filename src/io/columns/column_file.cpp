#include "io/columns/column_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/text.hpp"
#include "io/columns/hdf5_handle.hpp"

namespace curlew::io {
namespace {

/// Takes a name that the library has allocated.
std::string taken_name(char* name) {
  std::string own = name != nullptr ? name : "";
  H5free_memory(name);
  return own;
}

/// In the order in which they were written, if the file has kept it.
std::vector<std::string> links_in(hid_t group) {
  unsigned order = 0;
  checked(H5Pget_link_creation_order(Handle(H5Gget_create_plist(group)), &order));
  std::vector<std::string> names;
  const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(
      H5Literate(group, order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names));
  return names;
}

/// Calls `read(memory_type, to)` for `count` strings, and gives them one width.
void read_strings(hid_t type, std::size_t count, const std::function<void(hid_t, void*)>& read,
                  LoadedColumn& column) {
  if (checked(H5Tis_variable_str(type)) == 0) {
    column.width = H5Tget_size(type);
    column.bytes.resize(count * column.width);
    return read(type, column.bytes.data());
  }
  std::vector<char*> pointers(count);
  read(type, static_cast<void*>(pointers.data()));
  std::vector<std::string> strings(count);
  std::ranges::transform(pointers, strings.begin(), taken_name);
  column.width = 1;
  for (const std::string& each : strings) column.width = std::max(column.width, each.size());
  if (constexpr std::size_t longest = 1024; column.width > longest) {
    throw Error("a text is too long for a table");
  }
  column.bytes.assign(count * column.width, 0);
  for (std::size_t i = 0; i < count; ++i) std::ranges::copy(strings[i], &column.bytes[i * column.width]);
}

/// The unit that a dataset's attribute states, if any.
std::string unit_attribute(hid_t dataset) {
  for (const char* name : {"unit", "units"}) {
    if (checked(H5Aexists(dataset, name)) == 0) continue;
    const Handle attribute(H5Aopen(dataset, name, H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING ||
        H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
      continue;
    }
    LoadedColumn text;
    read_strings(
        type, 1, [&](hid_t as, void* to) { checked(H5Aread(attribute, as, to)); }, text);
    const std::string unit =
        unit_of_column(trim({text.bytes.data(), strnlen(text.bytes.data(), text.width)}));
    if (is_unit(unit)) return unit;
  }
  return {};
}

ColumnHeading heading_of(const std::string& name, const std::string& stated_unit) {
  ColumnHeading heading = ColumnHeading::parse(name);
  if (heading.unit.empty()) {
    heading.unit = stated_unit;
  } else if (!stated_unit.empty() && !(stated_unit + "/").starts_with(heading.unit + "/") &&
             !heading.unit.starts_with(stated_unit + "/")) {
    throw Error(fmt::format(R"("{}" has another unit in its attribute, {}. Keep one)", excerpt(name),
                            excerpt(stated_unit)));
  }
  return heading;
}

/// The library would clamp an unsigned id from 2^63 on, and so make several into one.
H5T_conv_ret_t note_overflow(H5T_conv_except_t kind, hid_t /*from_type*/, hid_t /*to_type*/, void* /*from*/,
                             void* /*to*/, void* has_overflowed) {
  if (kind == H5T_CONV_EXCEPT_RANGE_HI) *static_cast<bool*>(has_overflowed) = true;
  return H5T_CONV_UNHANDLED;
}

void require_known_filters(hid_t dataset) {
  const Handle layout(H5Dget_create_plist(dataset));
  for (int i = 0; i < H5Pget_nfilters(layout); ++i) {
    std::array<char, 64> name{};
    unsigned flags = 0;
    std::size_t values = 0;
    if (H5Zfilter_avail(
            H5Pget_filter2(layout, i, &flags, &values, nullptr, name.size(), name.data(), nullptr)) > 0) {
      continue;
    }
    throw Error(
        fmt::format("this HDF5 library lacks its compression, \"{}\". Save it with gzip, or with none",
                    excerpt(name.data())));
  }
}

/// It is -1 unless the dataset is a list, or a matrix of one column.
std::int64_t length_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  std::array<hsize_t, 2> sizes{0, 1};
  const int rank = H5Sget_simple_extent_ndims(space);
  if (rank != 1 && rank != 2) return -1;
  checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return sizes[1] == 1 ? static_cast<std::int64_t>(sizes[0]) : -1;
}

}  // namespace

struct ColumnFile::Source {
  struct Column {
    std::shared_ptr<const Handle> dataset;
    int member;  ///< of a record, or -1
    std::int64_t rows;
  };

  std::string name;
  std::vector<ColumnHeading> headings;
  std::vector<Column> columns;

  explicit Source(const std::filesystem::path& path) : name(path.string()) {
    guarded([&] {
      const Handle access(H5Pcreate(H5P_FILE_ACCESS));
      do_without_locks(access);
      const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
      add_group(Handle(H5Gopen2(file, "/", H5P_DEFAULT)), 0);
    });
  }

  void guarded(const std::function<void()>& work) const {
    const std::unique_lock lock = lock_hdf5();
    start_hdf5();
    try {
      work();
    } catch (const Error& error) {
      throw InputError(Origin{name}, fmt::format("it cannot be read as a table: {}.", error.what()));
    }
  }

  /// The table may be the only thing in a group of its own.
  void add_group(hid_t group, int depth) {
    constexpr int deepest = 8;
    if (checked(H5Aexists(group, "pandas_type")) > 0) {
      throw Error(
          "pandas has a layout of its own. With h5py, save each column as a dataset, or save to_records()");
    }
    const std::vector<std::string> links = links_in(group);
    for (const std::string& link : links) {
      const auto object = std::make_shared<const Handle>(H5Oopen(group, link.c_str(), H5P_DEFAULT));
      if (H5Iget_type(*object) == H5I_DATASET) {
        add_dataset(link, object, links.size() == 1);
      } else if (links.size() == 1 && depth < deepest) {
        add_group(*object, depth + 1);
      }
    }
    if (columns.empty()) {
      throw Error(
          links.empty()
              ? "it is empty"
              : fmt::format(
                    "it holds {}, and a table is a dataset for each column, or one dataset of records",
                    excerpt(listed(enclosed(links, '"'), "and"))));
    }
  }

  void add_dataset(const std::string& link, const std::shared_ptr<const Handle>& dataset, bool is_alone) {
    const Handle type(H5Dget_type(*dataset));
    if (H5Tget_class(type) != H5T_COMPOUND) {
      headings.push_back(heading_of(link, unit_attribute(*dataset)));
      columns.push_back({dataset, -1, length_of(*dataset)});
    }
    for (int member = 0; is_alone && H5Tget_class(type) == H5T_COMPOUND && member < H5Tget_nmembers(type);
         ++member) {
      headings.push_back(ColumnHeading::parse(taken_name(H5Tget_member_name(type, member))));
      columns.push_back({dataset, member, length_of(*dataset)});
    }
  }

  void read(std::size_t index, hsize_t first, hsize_t count, LoadedColumn& to) const {
    const Column& column = columns[index];
    require_known_filters(*column.dataset);
    const Handle whole_type(H5Dget_type(*column.dataset));
    const Handle type(column.member < 0 ? H5Tcopy(whole_type)
                                        : H5Tget_member_type(whole_type, column.member));
    const auto read_as = [&](hid_t as, void* values) {
      const RowSelection rows(*column.dataset, first, count, 1);
      const Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(as)));
      if (column.member >= 0) checked(H5Tinsert(record, headings[index].text.c_str(), 0, as));
      const Handle transfer(H5Pcreate(H5P_DATASET_XFER));
      bool has_overflowed = false;
      checked(H5Pset_type_conv_cb(transfer, note_overflow, &has_overflowed));
      checked(H5Dread(*column.dataset, column.member < 0 ? as : hid_t{record}, rows.in_memory, rows.in_file,
                      transfer, values));
      if (has_overflowed) {
        throw Error(fmt::format("\"{}\" has a number of 2^63 or more", excerpt(headings[index].text)));
      }
    };
    switch (H5Tget_class(type)) {
      case H5T_FLOAT: to.reals.resize(count); return read_as(H5T_NATIVE_DOUBLE, to.reals.data());
      case H5T_INTEGER: to.integers.resize(count); return read_as(H5T_NATIVE_INT64, to.integers.data());
      case H5T_STRING: return read_strings(type, count, read_as, to);
      case H5T_ENUM: break;
      default:
        throw Error(fmt::format("\"{}\" holds neither numbers nor text", excerpt(headings[index].text)));
    }
    to.width = H5Tget_size(type);
    for (int member = 0; member < H5Tget_nmembers(type); ++member) {
      std::string value(to.width, 0);
      checked(H5Tget_member_value(type, member, value.data()));
      to.words[value] = taken_name(H5Tget_member_name(type, member));
    }
    to.bytes.resize(count * to.width);
    read_as(type, to.bytes.data());
  }
};

bool is_hdf5(const std::filesystem::path& path) {
  start_hdf5();
  std::error_code unknown;
  return std::filesystem::is_regular_file(path, unknown) && H5Fis_hdf5(path.c_str()) > 0;
}

TableFormat format_of_table(const std::filesystem::path& path) try {
  if (!is_hdf5(path)) return TableFormat::csv;
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  do_without_locks(access);
  return H5Aexists(Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access)), "openPMD") > 0 ? TableFormat::csv
                                                                                         : TableFormat::hdf5;
} catch (const Error&) {
  return TableFormat::hdf5;  // whose reader will say what is wrong
}

std::string_view ColumnRow::text(const TableColumn& column) const {
  const LoadedColumn& own = columns_[column.index];
  if (own.width == 0) fail(column, "expected a name as text, and not a number.");
  const std::string_view bytes(&own.bytes[index_ * own.width], own.width);
  if (own.words.empty()) return trim(bytes.substr(0, bytes.find('\0')));
  const auto word = own.words.find(bytes);
  return word != own.words.end() ? std::string_view(word->second) : std::string_view();
}

std::int64_t ColumnRow::integer(const TableColumn& column) const {
  if (const LoadedColumn& own = columns_[column.index]; !own.integers.empty()) return own.integers[index_];
  // That is how h5py stores a bool.
  if (columns_[column.index].words.size() == 2 && (text(column) == "TRUE" || text(column) == "FALSE")) {
    return text(column) == "TRUE" ? 1 : 0;
  }
  const double value = raw_number(column);
  if (value != std::floor(value) || std::abs(value) > 1e15) fail(column, "expected a whole number.");
  return static_cast<std::int64_t>(value);
}

std::string ColumnRow::as_text(const TableColumn& column) const {
  const LoadedColumn& own = columns_[column.index];
  if (own.width > 0) return std::string(text(column));
  return own.integers.empty() ? fmt::format("{}", own.reals[index_])
                              : fmt::format("{}", own.integers[index_]);
}

void ColumnRow::fail(const std::string& problem) const {
  throw InputError(
      Origin{fmt::format("{}: row {}, counted from 0", file_->source_->name, file_->first_loaded_ + index_)},
      problem);
}

void ColumnRow::fail(const TableColumn& column, const std::string& problem) const {
  fail(fmt::format("{} = \"{}\": {}", excerpt(file_->names()[column.index]), excerpt(as_text(column)),
                   problem));
}

ColumnFile::ColumnFile(const std::filesystem::path& path, const Origin& origin)
    : ColumnFile(is_hdf5(path)
                     ? std::make_shared<const Source>(path)
                     : throw InputError(origin, fmt::format("\"{}\" is no HDF5 file.", path.string()))) {}

ColumnFile::ColumnFile(std::shared_ptr<const Source> source)
    : TableHeader(source->headings, Origin{source->name}),
      source_(std::move(source)),
      loaded_(names().size()) {}

std::int64_t ColumnFile::end() const {
  const std::size_t first = found().empty() ? 0 : found().front();
  const auto rows_of = [&](std::size_t index) {
    if (source_->columns[index].rows >= 0) return source_->columns[index].rows;
    throw InputError(
        Origin{source_->name},
        fmt::format("\"{}\" must have one value for each row, in one dimension.", excerpt(names()[index])));
  };
  for (const std::size_t index : found()) {
    if (rows_of(index) == rows_of(first)) continue;
    throw InputError(
        Origin{source_->name},
        fmt::format(R"("{}" has {} rows, and "{}" has {}. Give all columns one length.)",
                    excerpt(names()[first]), rows_of(first), excerpt(names()[index]), rows_of(index)));
  }
  return rows_of(first);
}

void ColumnFile::load(std::int64_t from, std::int64_t to, const std::vector<std::size_t>& columns) const {
  if (from >= to || (from == first_loaded_ && to == end_loaded_ && columns == loaded_columns_)) return;
  first_loaded_ = end_loaded_ = from;
  source_->guarded([&] {
    for (const std::size_t index : columns) source_->read(index, from, to - from, loaded_[index]);
  });
  end_loaded_ = to;
  loaded_columns_ = columns;
}

TableFile open_table(const std::filesystem::path& path, const Origin& origin,
                     const std::vector<std::string>& known_names) {
  if (is_hdf5(path)) return ColumnFile(path, origin);
  return CsvFile(path, origin, known_names);
}

}  // namespace curlew::io
