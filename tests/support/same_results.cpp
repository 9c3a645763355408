#include "support/same_results.hpp"

#include <algorithm>

#include "mesh/read/saved_fields.hpp"
#include "support/rig.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

/// The monitor's name, without the suffix of a port's turn.
std::string monitor_of(const fs::path& file) {
  const std::string stem = file.stem();
  return stem.substr(0, stem.rfind("_port"));
}

/// Fields at a few points of the last frame.
std::vector<double> samples_of(const fs::path& series) {
  const std::vector<std::string> suffixes = monitor_of(series) == "spectrum"
                                                ? std::vector<std::string>{"_real", "_imag"}
                                                : std::vector<std::string>{""};
  const SavedFields fields({series}, {{-9, -9, -9}, {9, 9, 9}}, suffixes);
  std::vector<double> values;
  for (const Point& point : {Point{0.31, 0.23, 0.17}, Point{0.71, 0.62, 0.93}}) {
    for (std::size_t suffix = 0; suffix < suffixes.size(); ++suffix) {
      const Vec3<double> e = fields.at(point, point, suffix).E;
      values.insert(values.end(), {e.x, e.y, e.z});
    }
  }
  return values;
}

double difference_of(std::vector<double> a, std::vector<double> b) {
  if (a.size() != b.size()) return INFINITY;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i]) && std::isnan(b[i])) a[i] = b[i] = 0;  // text
  }
  return a == b ? 0 : relative_difference(a, b);
}

}  // namespace

double expect_same_results(const fs::path& expected, const fs::path& found, double tolerance,
                           const std::set<std::string>& columns_left_out) {
  Worst largest;
  int compared = 0;
  const auto compare = [&](const std::vector<double>& a, const std::vector<double>& b,
                           const std::string& what) {
    const double difference = difference_of(a, b);
    EXPECT_LE(difference, tolerance) << what << ", of " << a.size() << " and " << b.size() << " values";
    largest.note(difference);
    ++compared;
  };
  for (const fs::path& file : fs::directory_iterator(expected)) {
    const fs::path other = found / file.filename();
    if (file.extension() == ".pvd") {
      EXPECT_EQ(content_of(file), content_of(other));
      if (monitor_of(file) == "fields" || monitor_of(file) == "spectrum") {
        compare(samples_of(file), samples_of(other), file.filename());
      }
    }
    if (file.extension() == ".vtp") {
      EXPECT_EQ(fs::file_size(file), fs::file_size(other)) << file;
    }
    if (file.extension() != ".csv") continue;
    Columns columns = read_csv(other);
    for (const auto& [name, values] : read_csv(file)) {
      const bool is_round_off = name == "gauss_law_error" || name == "fit_error_Hz";
      if (is_round_off || columns_left_out.contains(name)) continue;
      compare(values, columns[name], file.filename().string() + ": " + name);
    }
  }
  EXPECT_GT(compared, 0);
  return largest.value();
}

std::vector<fs::path> checkpoints_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (std::error_code missing;
       const fs::path& file : fs::directory_iterator(folder / "checkpoints", missing)) {
    if (file.extension() == ".h5") files.push_back(file);
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace curlew::test
