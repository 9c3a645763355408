#include "em/sources/source_case.hpp"

namespace curlew::em {

std::vector<config::Section> source_sections(const std::vector<SourceType>& types) {
  return sections_of(
      {"source",
       "[[source]]",
       "Give one of `band`, `frequency` and `waveform`.",
       {{.name = "band",
         .kind = "2 frequencies",
         .help = "The band of a Gaussian pulse, which leaves no static charge behind.",
         .excludes = {"frequency", "waveform"}},
        {.name = "frequency",
         .kind = "frequency",
         .help = "The frequency of a sine that is switched on smoothly.",
         .excludes = {"band", "waveform"}},
        {.name = "ramp", .kind = "time", .help = "The sine's turn-on time. By default, five periods."},
        {.name = "waveform",
         .kind = "formula",
         .help = "Any function of `t`, by which the source is multiplied.",
         .excludes = {"band", "frequency"}}}},
      types);
}

signal::Waveform read_waveform(const config::Table& table) {
  if (const auto frequency = table.find("frequency")) {
    constexpr double periods_of_ramp = 5;
    const double hertz = frequency->frequency();
    const auto ramp = table.find("ramp");
    return {signal::RampedSine{hertz, ramp ? ramp->positive(quantity::time) : periods_of_ramp / hertz},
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
  return {signal::Pulse{table["band"].band()}, table["band"].origin()};
}

}  // namespace curlew::em
