#include "io/hdf5/openpmd_beam.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "io/columns/hdf5_handle.hpp"
#include "io/files/files.hpp"

namespace curlew::io {
namespace {

constexpr double momentum_of_an_ev = si::elementary_charge / si::c0;
const std::array<std::string, 3> axis_names{"/x", "/y", "/z"};

/// An object of an open file, which may not exist.
class PmdNode {
 public:
  PmdNode(hid_t file, std::string path) : file_(file), path_(std::move(path)) {}
  PmdNode operator/(const std::string& name) const { return {file_, path_ + "/" + name}; }

  bool exists() const { return H5Oexists_by_name(file_, path_.c_str(), H5P_DEFAULT) > 0; }
  bool has(const char* attribute) const {
    return H5Aexists_by_name(file_, path_.c_str(), attribute, H5P_DEFAULT) > 0;
  }

  std::vector<std::string> members() const {
    std::vector<std::string> names;
    const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    checked(H5Literate_by_name(file_, path_.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &names,
                               H5P_DEFAULT));
    std::ranges::sort(names);
    return names;
  }

  double number(const char* attribute, double fallback) const {
    if (!has(attribute)) return fallback;
    const Handle own(H5Aopen_by_name(file_, path_.c_str(), attribute, H5P_DEFAULT, H5P_DEFAULT));
    require_one(own, attribute);
    checked(H5Aread(own, H5T_NATIVE_DOUBLE, &fallback));
    return fallback;
  }

  std::string text(const char* attribute, const std::string& fallback) const {
    if (!has(attribute)) return fallback;
    const Handle own(H5Aopen_by_name(file_, path_.c_str(), attribute, H5P_DEFAULT, H5P_DEFAULT)),
        type(H5Aget_type(own));
    require_one(own, attribute);
    if (H5Tis_variable_str(type) > 0) {
      char* held = nullptr;
      checked(H5Aread(own, type, static_cast<void*>(&held)));
      const std::unique_ptr<char, herr_t (*)(void*)> owner(held, H5free_memory);
      return held != nullptr ? held : "";
    }
    std::string letters(H5Tget_size(type), 0);
    checked(H5Aread(own, type, letters.data()));
    return letters.substr(0, letters.find('\0'));
  }

  /// A record's component in SI. A constant one is a group with its value and its length.
  std::vector<double> values() const {
    if (!exists()) return {};
    constexpr double most = 1e10;
    const auto sized = [&](double count) {
      if (!(count >= 0 && count <= most)) throw Error(fmt::format("{} has {} entries", path_, count));
      return static_cast<std::size_t>(count);
    };
    std::vector<double> all;
    if (has("value")) {
      all.assign(sized(number("shape", 1)), number("value", 0));
    } else {
      const Handle data(H5Dopen2(file_, path_.c_str(), H5P_DEFAULT));
      all.resize(sized(static_cast<double>(H5Sget_simple_extent_npoints(Handle(H5Dget_space(data))))));
      checked(H5Dread(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, all.data()));
    }
    const double unit = number("unitSI", 1);
    for (double& value : all) value *= unit;
    return all;
  }

 private:
  void require_one(hid_t attribute, const char* name) const {
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1) return;
    throw Error(fmt::format("the attribute {} of {} is no single value", name, path_));
  }

  hid_t file_;
  std::string path_;
};

PmdSpecies read_species(const PmdNode& group, const std::string& name, double time) {
  PmdSpecies own{.name = group.text("speciesType", name)};
  const std::size_t count = (group / "position/x").values().size();
  const auto read = [&](const std::string& path) {
    std::vector<double> values = (group / path).values();
    if (values.size() == 1) values.resize(count, values[0]);
    if (values.empty() || values.size() == count) return values;
    throw Error(fmt::format("{} has {} entries, and position/x has {}", path, values.size(), count));
  };
  own.weighting = read("weighting");
  const auto read_record = [&](const std::string& record, const std::string& axis = "") {
    std::vector<double> values = read(record + axis);
    const double power =
        (group / record).number("macroWeighted", 0) * (group / record).number("weightingPower", 0);
    for (std::size_t i = 0; power != 0 && i < std::min(values.size(), own.weighting.size()); ++i) {
      values[i] /= std::pow(own.weighting[i], power);
    }
    const std::vector<double> offsets = read(record + "Offset" + axis);
    values.resize(std::max(values.size(), offsets.size()));
    std::ranges::transform(offsets, values, values.begin(), std::plus());
    return values;
  };
  for (int axis = 0; axis < 3; ++axis) {
    own.position[axis] = read_record("position", axis_names[axis]);
    own.momentum[axis] = read_record("momentum", axis_names[axis]);
    if (!(group / ("position" + axis_names[axis])).exists() || own.momentum[axis].size() != count) {
      throw Error(
          fmt::format("the species {0} lacks position{1} or momentum{1}", excerpt(name), axis_names[axis]));
    }
  }
  own.time = read_record("time");
  own.time.resize(count, time);
  own.status = read("particleStatus");
  own.id = read("id");
  own.macro_charge = read("weight");
  if (own.macro_charge.empty() && group.has("totalCharge")) {
    own.macro_charge.assign(
        count, group.number("totalCharge", 0) * group.number("chargeUnitSI", 1) / static_cast<double>(count));
  }
  own.charge = read_record("charge");
  own.mass = read_record("mass");
  return own;
}

void write_attribute(hid_t object, const char* name, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, text.size()));
  checked(H5Tset_strpad(type, H5T_STR_NULLPAD));
  checked(H5Awrite(
      Handle(H5Acreate2(object, name, type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT)), type,
      text.data()));
}

void write_attribute(hid_t object, const char* name, const std::vector<double>& numbers,
                     hid_t type = H5T_NATIVE_DOUBLE) {
  const hsize_t count = numbers.size();
  const Handle space(count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, nullptr));
  checked(H5Awrite(Handle(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT)), H5T_NATIVE_DOUBLE,
                   numbers.data()));
}

void write_species(hid_t file, const PmdSpecies& own) {
  const Handle with_parents(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_create_intermediate_group(with_parents, 1));
  const Handle group(
      H5Gcreate2(file, ("particles/" + own.name).c_str(), with_parents, H5P_DEFAULT, H5P_DEFAULT));
  const hsize_t count = own.time.size();
  write_attribute(group, "speciesType", own.name);
  write_attribute(group, "numParticles", std::vector{static_cast<double>(count)}, H5T_NATIVE_INT64);
  write_attribute(group, "totalCharge",
                  std::vector{std::reduce(own.macro_charge.begin(), own.macro_charge.end())});
  write_attribute(group, "chargeUnitSI", std::vector{1.0});
  // The powers are those of length, mass, time and current. A number without any is an integer.
  const auto write = [&](const std::string& path, std::vector<double> values, std::vector<double> powers,
                         double unit = 1) {
    for (double& value : values) value /= unit;
    const Handle data(H5Dcreate2(group, path.c_str(), powers.empty() ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE,
                                 Handle(H5Screate_simple(1, &count, nullptr)), with_parents, H5P_DEFAULT,
                                 H5P_DEFAULT));
    checked(H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    powers.resize(7);
    write_attribute(data, "unitSI", std::vector{unit});
    write_attribute(data, "unitDimension", powers);
  };
  for (int axis = 0; axis < 3; ++axis) {
    write("position" + axis_names[axis], own.position[axis], {1});
    write("momentum" + axis_names[axis], own.momentum[axis], {1, 1, -1}, momentum_of_an_ev);
  }
  write("time", own.time, {0, 0, 1});
  write("weight", own.macro_charge, {0, 0, 1, 1});
  write("particleStatus", own.status, {});
  write("id", own.id, {});
}

}  // namespace

std::vector<PmdSpecies> read_openpmd(const std::filesystem::path& path) {
  start_hdf5();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  do_without_locks(access);
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  const PmdNode root(file, "/");
  if (!root.has("openPMD")) throw Error(R"(it lacks the attribute "openPMD")");
  std::string base = root.text("basePath", "/");
  if (const std::size_t mark = base.find("%T"); mark != std::string::npos) {
    const std::vector<std::string> iterations = (root / base.substr(0, mark)).members();
    if (iterations.size() != 1) {
      throw Error(fmt::format("it has {} iterations, and a beam is one", iterations.size()));
    }
    base.replace(mark, 2, iterations[0]);
  }
  const PmdNode iteration = root / base, particles = iteration / root.text("particlesPath", "particles");
  const double time = iteration.number("time", 0) * iteration.number("timeUnitSI", 1);
  if ((particles / "position").exists()) return {read_species(particles, "", time)};
  std::vector<PmdSpecies> beam;
  for (const std::string& name : particles.members()) {
    beam.push_back(read_species(particles / name, name, time));
  }
  return beam;
}

void write_openpmd(const std::vector<PmdSpecies>& beam, const std::filesystem::path& path) {
  start_hdf5();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(
      H5Pset_fapl_core(access, 1 << 20, false));  // in memory, so that the file appears whole or not at all
  const Handle file(H5Fcreate(draft_of(path).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  for (const auto& [name, text] : {std::pair{"openPMD", "2.0.0"},
                                   {"openPMDextension", "BeamPhysics;SpeciesType"},
                                   {"dataType", "openPMD"},
                                   {"basePath", "/"},
                                   {"particlesPath", "particles/"},
                                   {"software", "curlew"}}) {
    write_attribute(file, name, std::string(text));
  }
  for (const PmdSpecies& own : beam) write_species(file, own);
  checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
  std::string image(checked(H5Fget_file_image(file, nullptr, 0)), 0);
  checked(H5Fget_file_image(file, image.data(), image.size()));
  write_file(path, image);
}

}  // namespace curlew::io
