#include "monitors/surface/array_beam.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew::monitors {
namespace {

std::vector<config::Value> one_for_each_turn(const config::Value& value, const em::EmSettings& em) {
  if (!em.turns.plan || !em.sources.front().port) {
    value.fail(
        R"(this combines the turns of the ports, and they take none. Add a monitor of type "s_parameters".)");
  }
  std::vector<config::Value> items = value.list();
  if (items.size() != em.turns.suffixes.size()) {
    value.fail(fmt::format("give one for each driven port. The case drives {}.",
                           counted(std::ssize(em.turns.suffixes), "port", "ports")));
  }
  return items;
}

}  // namespace

std::vector<config::Key> beam_keys() {
  return {{"amplitudes", "numbers",
           "The incident wave of each port that `s_parameters` drives, in √W. Given this or `phases`, the "
           "monitor has the one pattern of all those ports together. By default, all are 1."},
          {"phases", "angles", "The phase by which each of those waves leads. By default, all are 0."}};
}

std::vector<Complex> read_beam_weights(const config::Table& table, const em::EmSettings& em) {
  const std::optional<config::Value> amplitudes = table.find("amplitudes"), phases = table.find("phases");
  if (!amplitudes && !phases) return {};
  std::vector<Complex> weights(em.turns.suffixes.size(), 1);
  if (amplitudes) {
    std::ranges::transform(one_for_each_turn(*amplitudes, em), weights.begin(), &config::Value::number);
    if (std::ranges::all_of(weights, [](Complex weight) { return weight == 0.0; })) {
      amplitudes->fail("all are 0, so nothing radiates.");
    }
  }
  if (!phases) return weights;
  for (auto weight = weights.begin(); const config::Value& item : one_for_each_turn(*phases, em)) {
    *weight++ *= std::polar(1.0, item.angle());
  }
  return weights;
}

void ArrayBeam::add(Complex weight, const Fields& own_fields, const Ports& own_ports) {
  fields.resize(own_fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = fields[i] + weight * own_fields[i];
  ports.resize(own_ports.size(), std::vector<em::PortPhasors>(own_ports.front().size()));
  for (std::size_t i = 0; i < ports.size(); ++i) {
    for (auto own = own_ports[i].begin(); em::PortPhasors & sum : ports[i]) {
      sum = {sum.voltage + weight * own->voltage, sum.current + weight * own->current, own->impedance,
             own->is_lumped_part};
      ++own;
    }
  }
  ++turns;
}

void ArrayBeam::serialize(const checkpoint::State& state) { state.common("beam", turns, fields, ports); }

}  // namespace curlew::monitors
