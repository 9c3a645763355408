#include "results/error_bar_report.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "results/summary_file.hpp"

namespace curlew::results {
namespace {

std::string label_of(const ErrorBar& bar) {
  return printable(
      fmt::format("{}: {}{}", bar.result, bar.quantity,
                  bar.mode_frequency ? " at " + format_quantity(*bar.mode_frequency, "Hz") : ""));
}

}  // namespace

std::string as_json(const std::vector<int>& orders, const std::vector<ErrorBar>& bars) {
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
  return text_of(study);
}

std::string as_table(const std::vector<int>& orders, const std::vector<ErrorBar>& bars) {
  std::size_t width = 0;
  for (const ErrorBar& bar : bars) width = std::max(width, label_of(bar).size());
  std::string table = fmt::format("{:{}}  {:>13}", "", width, "value");
  for (std::size_t i = 1; i < orders.size(); ++i) {
    table += fmt::format("  {:>2} to {}", orders[i - 1], orders[i]);
  }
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

}  // namespace curlew::results
