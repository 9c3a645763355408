#include "case/readers.hpp"

namespace curlew {
namespace {

Waveform read_waveform(const Table& table) {
  if (const auto frequency = table.find("frequency")) {
    constexpr double periods_of_ramp = 5;
    const double hertz = frequency->positive(quantity::frequency);
    const auto ramp = table.find("ramp");
    return {RampedSine{hertz, ramp ? ramp->positive(quantity::time) : periods_of_ramp / hertz},
            frequency->origin()};
  }
  if (const auto ramp = table.find("ramp")) {
    ramp->fail(R"(only a sine has a ramp. Give "frequency" too, or leave it out.)");
  }
  if (const auto text = table.find("waveform")) {
    const Formula formula(text->text(), text->origin());
    if (formula.depends_on_position()) {
      text->fail("a waveform is a formula in t alone. The source's other keys say where it is.");
    }
    return {formula, text->origin()};
  }
  return {Pulse{table["band"].band()}, table["band"].origin()};
}

Dipole read_dipole(const Table& table) {
  const double amplitude = table["amplitude"].quantity(quantity::current_moment);
  if (amplitude == 0) {
    table["amplitude"].fail("such a dipole drives nothing. Give it an amplitude, or leave it out.");
  }
  return {table["position"].point(), amplitude * table["direction"].direction(), table["position"].origin()};
}

VolumeCurrent read_current(const Table& table) {
  VolumeCurrent current{.density = table["density"].three_formulas(quantity::current_density)};
  if (const auto regions = table.find("regions")) current.regions = regions->group_names();
  for (const Formula& component : current.density) {
    if (!component.depends_on_time()) continue;
    throw InputError(component.origin(),
                     "the density is a formula in x, y and z. Put what depends on t in \"waveform\"; a sum "
                     "of sources makes a wave that travels.");
  }
  return current;
}

}  // namespace

SourceSettings read_source(const Value& value) {
  const Table table = Table::of_its_type(value, "source");
  if (table["type"].text() == "dipole") return {read_dipole(table), read_waveform(table), table.origin()};
  return {read_current(table), read_waveform(table), table.origin()};
}

}  // namespace curlew
