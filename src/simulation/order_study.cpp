#include "simulation/order_study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/files.hpp"
#include "core/text.hpp"
#include "element/node_counts.hpp"
#include "results/error_bar.hpp"
#include "results/summary_file.hpp"

namespace curlew {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view study_name = "convergence.json";

std::vector<int> choose_orders(const std::vector<int>& given, int own) {
  if (given.empty()) {
    const int middle = std::clamp(own, lowest_order + 1, highest_order - 1);
    return {middle - 1, middle, middle + 1};
  }
  const std::set<int> sorted(given.begin(), given.end());
  if (sorted.size() < 3) {
    throw InputError(Origin{fmt::format("--orders {}", fmt::join(given, ","))},
                     "it takes three orders to see whether the changes fall. Give some such as 2,3,4.");
  }
  return {sorted.begin(), sorted.end()};
}

void check_case(const CaseSettings& settings) {
  const Origin file{settings.file.string()};
  if (!settings.mesh) {
    throw InputError(
        file, R"(a case without a mesh has no order. Run it with a smaller "tolerance" under [swim].)");
  }
  if (settings.solver.length.steps) {
    throw InputError(
        settings.solver.length.origin,
        R"(each order has a step of its own, so the runs would end at different times. Give "end_time".)");
  }
  const auto has_numbers = [](const MonitorSettings& monitor) {
    return monitor.part<FieldsSettings>() == nullptr && monitor.part<CensusSettings>() == nullptr &&
           !std::holds_alternative<SpectrumSettings>(monitor.kind);
  };
  if (std::none_of(settings.monitors.begin(), settings.monitors.end(), has_numbers) &&
      settings.particles.empty() && settings.clusters.empty()) {
    throw InputError(file,
                     R"(it has no result to compare, and frames are not. Add a monitor, such as a "probe".)");
  }
}

/// Traces are compared between their rows, so they need one for each step.
std::vector<std::string> overrides_for(int order, const CaseSettings& settings,
                                       std::vector<std::string> overrides) {
  overrides.push_back(fmt::format("solver.order={}", order));
  for (std::size_t i = 0; i < settings.monitors.size(); ++i) {
    const MonitorSettings& monitor = settings.monitors[i];
    if (monitor.every &&
        (monitor.part<ProbeSettings>() != nullptr || monitor.part<EnergySettings>() != nullptr)) {
      overrides.push_back(fmt::format("monitor[{}].every=1e-30", i));
    }
  }
  return overrides;
}

Json as_json(const std::vector<int>& orders, const std::vector<ErrorBar>& bars) {
  Json study{{"orders", orders}, {"results", Json::array()}};
  for (const ErrorBar& bar : bars) {
    study["results"].push_back({{"result", bar.result},
                                {"quantity", bar.quantity},
                                {"value", bar.value},
                                {"changes", bar.changes},
                                {"error", bar.error},
                                {"relative_error", bar.error / bar.value}});
    if (bar.mode_frequency) study["results"].back()["mode_Hz"] = *bar.mode_frequency;
  }
  return study;
}

std::string label_of(const ErrorBar& bar) {
  return printable(
      fmt::format("{}: {}{}", bar.result, bar.quantity,
                  bar.mode_frequency ? " at " + format_quantity(*bar.mode_frequency, "Hz") : ""));
}

std::string as_table(const std::vector<int>& orders, const std::vector<ErrorBar>& bars) {
  std::size_t width = 0;
  for (const ErrorBar& bar : bars) width = std::max(width, label_of(bar).size());
  std::string table = fmt::format("{:{}}  {:>13}", "", width, "value");
  for (std::size_t i = 1; i < orders.size(); ++i)
    table += fmt::format("  {:>2} to {}", orders[i - 1], orders[i]);
  table += "    error\n";
  for (const ErrorBar& bar : bars) {
    const auto share = [&](double amount) {
      return std::isnan(amount) ? std::string("        ?")
                                : fmt::format("  {:7.1e}", amount > 0 ? amount / bar.value : 0);
    };
    table += fmt::format("{:{}}  {:13.7g}", label_of(bar), width, bar.value);
    for (const double change : bar.changes) table += share(change);
    table += share(bar.error) + "\n";
  }
  return table +
         fmt::format(
             "Each value is that of order {}, or its peak. The changes and the error are shares of it.\n",
             orders.back());
}

void point_out_doubts(const std::vector<ErrorBar>& bars, Log& log) {
  if (bars.empty()) log.warn("the runs have found nothing to compare.");
  std::vector<std::string> unsettled;
  for (const ErrorBar& bar : bars) {
    if (std::isnan(bar.error)) unsettled.push_back(label_of(bar));
  }
  if (unsettled.empty()) return;
  log.warn(fmt::format(
      "these do not settle, and have no error bar: {}. Try higher orders, a finer mesh, or a longer run.",
      listed(unsettled, "and")));
}

}  // namespace

OrderStudy study_orders(const ConvergeRequest& request, const Communicator& ranks, Log& log) {
  const RunRequest& given = request.run;
  const CaseSettings settings = load_case(given.case_file, given.overrides, ranks);
  const std::vector<int> orders = ranks.make_together([&] {
    check_case(settings);
    return choose_orders(request.orders, settings.solver.order);
  });
  const fs::path folder =
      given.output_folder.empty() ? given.case_file.stem().concat(".converge") : given.output_folder;

  std::vector<std::vector<ResultCurve>> runs;
  for (const int order : orders) {
    const fs::path own = folder / fmt::format("order_{}", order);
    Log run_log = log.afresh();
    const ExitStatus status =
        run_case({given.case_file, own, overrides_for(order, settings, given.overrides), given.resumes},
                 ranks, run_log);
    ranks.on_root([&] {
      fs::remove(folder / study_name);
      if (status == ExitStatus::done) runs.push_back(read_curves(settings, own));
    });
    if (status != ExitStatus::done) return {status};
  }

  OrderStudy study{ExitStatus::done};
  ranks.on_root([&] {
    const std::vector<ErrorBar> bars = error_bars(orders, runs);
    const std::string json = text_of(as_json(orders, bars));
    write_file(folder / study_name, json);
    point_out_doubts(bars, log);
    study.report = request.as_json ? json : as_table(orders, bars);
  });
  return study;
}

}  // namespace curlew
