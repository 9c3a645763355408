#include "simulation/benchmark_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "curlew/version.hpp"

namespace curlew {
namespace {

std::string scheme_columns(const Scheme& scheme) {
  return fmt::format("{:5}  {:9}  {:8}", scheme.order, name_of(scheme.precision, precision_names),
                     name_of(scheme.pipeline, pipeline_names));
}

std::string timeline_table(const BenchmarkResult& result) {
  constexpr std::size_t most_ranks = 8;
  std::string table = fmt::format(
      "\nOne stage on the first ranks, in microseconds. The interior (fused) or volume (split) kernel "
      "starts\n"
      "when the faces are packed. The exchange is hidden if they arrive before that kernel ends.\n"
      "order  precision  pipeline  rank   packed     sent  arrived  kernel ends  stage ends\n");
  for (const SchemeRate& rate : result.rates) {
    for (std::size_t rank = 0; rank < std::min(rate.timelines.size(), most_ranks); ++rank) {
      const StageTimeline& at = rate.timelines[rank];
      table += fmt::format("{}  {:4}  {:7.0f}  {:7.0f}  {:7.0f}  {:11.0f}  {:10.0f}\n",
                           scheme_columns(rate.scheme), rank, 1e6 * at.packed, 1e6 * at.ready_to_send,
                           1e6 * at.arrived, 1e6 * at.overlap_done, 1e6 * at.done);
    }
  }
  return table;
}

}  // namespace

std::string benchmark_as_table(const BenchmarkResult& result) {
  std::string table = fmt::format(
      "curlew {} on {}; rank 0 has {}\n"
      "copy bandwidth: {:.1f} GB/s, read plus written\n\n"
      "order  precision  pipeline  tetrahedra    GDOF/s  of the memory floor  memory\n",
      version(), counted(result.ranks, "rank", "ranks"), result.device, 1e-9 * result.copy_bytes_per_second);
  for (const SchemeRate& rate : result.rates) {
    table +=
        fmt::format("{}  {:10}  {:8.3f}  {:18.0f}%  {}\n", scheme_columns(rate.scheme), rate.tetrahedra,
                    rate.gdof_per_second, 100 * rate.share_of_floor, format_quantity(rate.device_bytes, "B"));
  }
  return result.ranks > 1 ? table + timeline_table(result) : table;
}

std::string benchmark_as_json(const BenchmarkResult& result) {
  using Json = nlohmann::ordered_json;
  Json rates = Json::array();
  for (const SchemeRate& rate : result.rates) {
    Json timelines = Json::array();
    for (const StageTimeline& at : rate.timelines) {
      timelines.push_back({{"packed_s", at.packed},
                           {"sent_s", at.ready_to_send},
                           {"arrived_s", at.arrived},
                           {"kernel_end_s", at.overlap_done},
                           {"stage_end_s", at.done}});
    }
    rates.push_back({{"order", rate.scheme.order},
                     {"precision", name_of(rate.scheme.precision, precision_names)},
                     {"pipeline", name_of(rate.scheme.pipeline, pipeline_names)},
                     {"tetrahedra", rate.tetrahedra},
                     {"steps", rate.steps},
                     {"gdof_per_s", rate.gdof_per_second},
                     {"share_of_floor", rate.share_of_floor},
                     {"device_memory_bytes", static_cast<std::int64_t>(rate.device_bytes)},
                     {"timelines", timelines}});
  }
  const Json report{
      {"version", version()},  {"backend", name_of(result.backend, backend_names)}, {"device", result.device},
      {"ranks", result.ranks}, {"copy_bytes_per_s", result.copy_bytes_per_second},  {"maxwell", rates}};
  return report.dump(2) + "\n";
}

}  // namespace curlew
