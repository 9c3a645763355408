#include "config/range.hpp"

#include <cmath>

namespace curlew::config {

Section range_section() {
  return {"range",
          "A range",
          R"(Evenly spaced values, as in `{ from = "0 deg", to = "180 deg", count = 361 }`.)",
          {{"from", "value", "The first value."},
           {"to", "value", "The last value."},
           {"count", "integer", "The number of values, at least 2."}}};
}

std::vector<double> read_list_or_range(const Value& value, const Quantity& expected) {
  std::vector<double> values;
  if (!value.is_table()) {
    for (const Value& item : value.list()) values.push_back(item.quantity(expected));
    if (values.empty()) value.fail("the list is empty. Give at least one value.");
    return values;
  }
  const Table range(value, {"range"});
  constexpr std::int64_t most = 1'000'000;
  const double from = range["from"].quantity(expected), to = range["to"].quantity(expected);
  const std::int64_t count = range["count"].integer(2, most);
  if (from == to) range["to"].fail("the range is empty. Give one value instead.");
  for (std::int64_t i = 0; i < count; ++i) {
    values.push_back(std::lerp(from, to, static_cast<double>(i) / static_cast<double>(count - 1)));
  }
  return values;
}

}  // namespace curlew::config
