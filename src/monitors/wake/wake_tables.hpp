#pragma once

#include "em/beam/bunch.hpp"
#include "monitors/wake/wake_path.hpp"
#include "results/dataset.hpp"

namespace curlew::monitors {

/// The wake potentials Wz, Wx and Wy at even steps of s, in SI.
class WakePotentials {
 public:
  /// They reach from s = `first` to `length`.
  WakePotentials(const em::Bunch& bunch, double first, double length,
                 const std::function<WakeParts(double s)>& parts_at);

  /// In rows over the length of the bunch and its wake.
  static double step_for(const em::BunchProfile& profile) { return 0.1 / profile.top(); }

  /// With no values yet.
  static results::Dataset potentials_dataset(const std::string& name, bool is_off_the_axis);
  static results::Dataset impedances_dataset(const std::string& name);

  void fill_potentials(results::ResultTable& table) const;
  /// What still rings at the end is summed to infinity, by its poles.
  void fill_impedances(int frequencies, results::ResultTable& table) const;
  /// Weighted by the bunch's own profile.
  WakeParts means() const;

 private:
  double place_of(std::size_t row) const {
    return static_cast<double>(first_ + static_cast<std::int64_t>(row)) * step_;
  }

  const em::Bunch& bunch_;
  double step_;
  std::int64_t first_;
  std::array<std::vector<double>, 3> values_;
};

}  // namespace curlew::monitors
