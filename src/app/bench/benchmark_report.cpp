#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/bench/benchmark.hpp"
#include "core/text.hpp"
#include "curlew/version.hpp"

namespace curlew::app {
namespace {

std::string scheme_columns(const dg::Scheme& scheme) {
  return fmt::format("{:5}  {:9}  {:8}  {:10}", scheme.order, name_of(scheme.precision, dg::precision_names),
                     name_of(scheme.pipeline, dg::pipeline_names),
                     name_of(scheme.integrator, dg::integrator_names));
}

std::string timeline_table(const BenchmarkResult& result) {
  constexpr std::size_t most_ranks = 4;
  std::string table =
      "\nOne step on the first ranks, in microseconds from the start of each stage. The interior (fused) or\n"
      "volume (split) kernel starts when the faces are packed, and hides the exchange if they arrive first.\n"
      "order  precision  pipeline  integrator  rank  stage   packed     sent  arrived  kernel ends  stage "
      "ends\n";
  for (const SchemeRate& rate : result.rates) {
    for (std::size_t rank = 0; rank < std::min(rate.timelines.size(), most_ranks); ++rank) {
      int stage = 0;
      for (const dg::StageTimeline& at : rate.timelines[rank]) {
        table += fmt::format("{}  {:4}  {:5}  {:7.0f}  {:7.0f}  {:7.0f}  {:11.0f}  {:10.0f}{}\n",
                             scheme_columns(rate.scheme), rank, ++stage, 1e6 * at[dg::Moment::packed],
                             1e6 * at[dg::Moment::sent], 1e6 * at[dg::Moment::arrived],
                             1e6 * at[dg::Moment::overlap_done], 1e6 * at[dg::Moment::done],
                             at.hides_exchange() ? "  hidden" : "");
      }
    }
  }
  return table;
}

std::string scaling_table(const ScalingResult& result) {
  std::string table =
      "\nAn exchange alone, and a whole stage on a share of the ranks, with this scheme:\n"
      "order  precision  pipeline  integrator\n" +
      scheme_columns(result.scheme) + "\n\ntransport  sent by a rank  microseconds\n";
  for (const ExchangeCost& cost : result.exchanges) {
    table += fmt::format("{:9}  {:>14}  {:12.1f}\n", cost.transports, format_quantity(cost.bytes, "B"),
                         1e6 * cost.seconds);
  }
  table += "\nscaling  ranks  tetrahedra  microseconds  efficiency\n";
  for (const auto& [name, points] : {std::pair{"strong", &result.strong}, {"weak", &result.weak}}) {
    for (const ScalingPoint& point : *points) {
      table += fmt::format("{:7}  {:5}  {:10}  {:12.1f}  {:9.0f}%\n", name, point.ranks, point.tetrahedra,
                           1e6 * point.stage_seconds, 100 * point.efficiency);
    }
  }
  return table;
}

results::Json scaling_as_json(const ScalingResult& result) {
  results::Json json{{"order", result.scheme.order},
                     {"precision", name_of(result.scheme.precision, dg::precision_names)}};
  for (const ExchangeCost& cost : result.exchanges) {
    json["exchanges"].push_back(
        {{"transport", cost.transports}, {"bytes", cost.bytes}, {"exchange_s", cost.seconds}});
  }
  for (const auto& [name, points] : {std::pair{"strong", &result.strong}, {"weak", &result.weak}}) {
    for (const ScalingPoint& point : *points) {
      json[name].push_back({{"ranks", point.ranks},
                            {"tetrahedra", point.tetrahedra},
                            {"stage_s", point.stage_seconds},
                            {"efficiency", point.efficiency}});
    }
  }
  return json;
}

}  // namespace

std::string benchmark_as_table(const BenchmarkResult& result) {
  std::string table = fmt::format(
      "curlew {} on {}; rank 0 has {}\n"
      "copy bandwidth: {:.1f} GB/s, read plus written\n",
      version(), counted(result.ranks, "rank", "ranks"), result.device, 1e-9 * result.copy_bytes_per_second);
  if (result.single_flops) {
    table +=
        fmt::format("peak arithmetic: {:.0f} GFLOP/s in single precision\n", 1e-9 * *result.single_flops);
  }
  if (!result.rates.empty()) {
    table +=
        "\norder  precision  pipeline  integrator  elements    tetrahedra    GDOF/s  of the floor  of the "
        "roofline  memory\n";
  }
  for (const SchemeRate& rate : result.rates) {
    table += fmt::format("{}  {:10}  {:10}  {:8.3f}  {:11.0f}%  {:>15}  {}\n", scheme_columns(rate.scheme),
                         name_of(rate.kind, element_kind_names), rate.tetrahedra, rate.gdof_per_second,
                         100 * rate.share_of_floor,
                         rate.share_of_roofline ? fmt::format("{:.0f}%", 100 * *rate.share_of_roofline) : "",
                         format_quantity(rate.device_bytes, "B"));
  }
  if (!result.particle_rates.empty()) {
    table += "\ntask      precision  M particles or fits/s  G steps/s  variant\n";
  }
  for (const ParticleRate& rate : result.particle_rates) {
    const std::string steps =
        rate.steps_per_second ? fmt::format("{:.4g}", 1e-9 * *rate.steps_per_second) : "";
    table += fmt::format("{:8}  {:9}  {:21.4g}  {:>9}  {}\n", rate.task,
                         name_of(rate.precision, dg::precision_names), 1e-6 * rate.items_per_second, steps,
                         rate.variant);
  }
  if (!result.tally_rates.empty()) table += "\ntally on      cells  precision  errors  G crossings/s\n";
  for (const TallyRate& rate : result.tally_rates) {
    table += fmt::format("{:10}  {:7}  {:9}  {:6}  {:13.4g}\n", rate.cells, rate.cell_count,
                         name_of(rate.precision, dg::precision_names), rate.has_errors ? "yes" : "no",
                         1e-9 * rate.crossings_per_second);
  }
  if (!result.coupled_rates.empty()) table += "\ncoupling  precision  particles  G particle steps/s\n";
  for (const CoupledRate& rate : result.coupled_rates) {
    table += fmt::format("{:8}  {:9}  {:9}  {:18.4g}\n", rate.is_two_way ? "two_way" : "one_way",
                         name_of(rate.precision, dg::precision_names), rate.particles,
                         1e-9 * rate.particle_steps_per_second);
  }
  if (result.scaling) table += scaling_table(*result.scaling);
  return result.ranks > 1 && !result.rates.empty() ? table + timeline_table(result) : table;
}

std::string benchmark_as_json(const BenchmarkResult& result) {
  results::Json rates = results::Json::array();
  for (const SchemeRate& rate : result.rates) {
    results::Json timelines = results::Json::array();
    for (const auto& stages : rate.timelines) {
      results::Json& of_rank = timelines.emplace_back(results::Json::array());
      for (const dg::StageTimeline& at : stages) {
        of_rank.push_back({{"packed_s", at[dg::Moment::packed]},
                           {"sent_s", at[dg::Moment::sent]},
                           {"arrived_s", at[dg::Moment::arrived]},
                           {"kernel_end_s", at[dg::Moment::overlap_done]},
                           {"stage_end_s", at[dg::Moment::done]}});
      }
    }
    rates.push_back({{"order", rate.scheme.order},
                     {"precision", name_of(rate.scheme.precision, dg::precision_names)},
                     {"pipeline", name_of(rate.scheme.pipeline, dg::pipeline_names)},
                     {"integrator", name_of(rate.scheme.integrator, dg::integrator_names)},
                     {"elements", name_of(rate.kind, element_kind_names)},
                     {"tetrahedra", rate.tetrahedra},
                     {"steps", rate.steps},
                     {"gdof_per_s", rate.gdof_per_second},
                     {"share_of_floor", rate.share_of_floor},
                     {"device_memory_bytes", static_cast<std::int64_t>(rate.device_bytes)},
                     {"timelines", timelines}});
    if (rate.share_of_roofline) rates.back()["share_of_roofline"] = *rate.share_of_roofline;
  }
  results::Json report{{"version", version()},
                       {"backend", name_of(result.backend, device::backend_names)},
                       {"device", result.device},
                       {"ranks", result.ranks},
                       {"copy_bytes_per_s", result.copy_bytes_per_second},
                       {"maxwell", rates}};
  if (result.single_flops) report["single_flop_per_s"] = *result.single_flops;
  for (const ParticleRate& rate : result.particle_rates) {
    results::Json entry{{"precision", name_of(rate.precision, dg::precision_names)},
                        {rate.steps_per_second ? "particles_per_s" : "fits_per_s", rate.items_per_second}};
    if (rate.steps_per_second) entry["steps_per_s"] = *rate.steps_per_second;
    if (!rate.variant.empty()) entry["variant"] = rate.variant;
    report[rate.variant.empty() ? rate.task : rate.task + "_variants"].push_back(entry);
  }
  for (const TallyRate& rate : result.tally_rates) {
    report["tally"].push_back({{"on", rate.cells},
                               {"cells", rate.cell_count},
                               {"precision", name_of(rate.precision, dg::precision_names)},
                               {"errors", rate.has_errors},
                               {"crossings_per_s", rate.crossings_per_second},
                               {"crossings_per_segment", rate.crossings_per_segment}});
  }
  for (const CoupledRate& rate : result.coupled_rates) {
    report["coupled"].push_back({{"coupling", rate.is_two_way ? "two_way" : "one_way"},
                                 {"precision", name_of(rate.precision, dg::precision_names)},
                                 {"particles", rate.particles},
                                 {"particle_steps_per_s", rate.particle_steps_per_second}});
  }
  if (result.scaling) report["scaling"] = scaling_as_json(*result.scaling);
  return report.dump(2) + "\n";
}

}  // namespace curlew::app
