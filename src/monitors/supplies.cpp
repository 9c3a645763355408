#include "monitors/supplies.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "core/text.hpp"

namespace curlew::monitors {
namespace {

results::Dataset dataset_for(std::size_t conductors) {
  results::Dataset dataset{.name = em::electrodes_name,
                           .axes = {{"electrode", "", {"electrode"}}},
                           .variables = {results::unplotted("V", "potential_V"),
                                         results::unplotted("C", "charge_C", true),
                                         results::unplotted("C", "supplied_charge_C"),
                                         {.label = "capacitance", .unit = "F", .is_plotted = false}}};
  for (std::size_t i = 1; i <= conductors; ++i) {
    dataset.variables.back().columns.push_back(fmt::format("C{}_F", i));
  }
  return dataset;
}

}  // namespace

Supplies::Supplies(const em::Electrodes& electrodes, const dg::Solver& solver)
    : Monitor(dataset_for(electrodes.conductors.size())),
      space_(solver.space()),
      conductors_(electrodes.conductors),
      owners_(electrodes.owners),
      copies_(electrodes.copies),
      patterns_(solver, electrodes.unit_fields, electrodes.volts_over_the_last()) {}

void Supplies::start() const {
  patterns_.restore();
  space_.device.stream().fill(patterns_.totals().data(), 0, patterns_.totals().bytes());
}

std::vector<double> Supplies::supplied_coulombs() const {
  std::vector<double> coulombs(conductors_.size());
  for (auto owner = owners_.begin(); const double own : patterns_.totals().to_host()) {
    coulombs[*owner++] += own;
    coulombs[owners_.back()] -= own;
  }
  return coulombs;
}

double Supplies::joules() const {
  return std::transform_reduce(
      conductors_.begin(), conductors_.end(), supplied_coulombs().begin(), 0.0, std::plus(),
      [](const em::Electrodes::Conductor& own, double coulombs) { return own.volts * coulombs; });
}

void Supplies::serialize(const checkpoint::State& state, const Pause& /*pause*/) {
  std::vector<double> totals = patterns_.totals().to_host();
  state.common("charges", totals);
  space_.device.stream().copy(patterns_.totals().data(), totals.data(), patterns_.totals().bytes());
  space_.device.stream().synchronize();
}

// All conductors at one potential have no field, so each row and each column adds up to 0.
Matrix Supplies::capacitances() const {
  const Matrix& products = patterns_.products();
  const int last = owners_.back(), count = static_cast<int>(conductors_.size());
  Matrix all(count, count);
  for (int i = 0; i < products.rows(); ++i) {
    for (int j = 0; j < products.columns(); ++j) {
      const double own = copies_ * products(i, j);
      all(owners_[i], owners_[j]) += own;
      all(owners_[i], last) -= own;
      all(last, owners_[j]) -= own;
      all(last, last) += own;
    }
  }
  return all;
}

void Supplies::close(std::int64_t /*instant*/, Log& log) {
  space_.ranks.on_root([&] {
    const Matrix farads = capacitances();
    const std::vector<double> supplied = supplied_coulombs();
    results::ResultTable& table = own_result().start_values();
    for (int i = 0; i < farads.rows(); ++i) {
      double charge = 0;
      for (int j = 0; j < farads.columns(); ++j) charge += farads(i, j) * conductors_[j].volts;
      table.add_row(std::array{i + 1.0, conductors_[i].volts, charge, copies_ * supplied[i]});
      table.add_row(std::span(farads.values()).subspan(conductors_.size() * i, conductors_.size()));
      log.info(fmt::format("electrode {}: {}, at {}, has {} to all others", i + 1, conductors_[i].name,
                           format_quantity(conductors_[i].volts, "V"), format_quantity(farads(i, i), "F")));
    }
  });
}

void Supplies::add_to(results::Json& summary) const {
  const Matrix farads = capacitances();
  results::Json& own = summary["results"][name()];
  for (int i = 0; i < farads.rows(); ++i) {
    own["names"][i] = conductors_[i].name;
    for (int j = 0; j < farads.columns(); ++j) own["capacitance_F"][i][j] = farads(i, j);
  }
}

}  // namespace curlew::monitors
