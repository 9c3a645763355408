#include <fmt/format.h>

#include "config/schema.hpp"
#include "core/text.hpp"

namespace curlew::config {

std::string key_reference(const Schema& schema) {
  std::string page =
      "# Case keys\n\n"
      "<!-- Made from the features' own descriptions. To renew it, run the tests with CURLEW_UPDATE_DOCS=1. "
      "-->\n\n"
      "[Case files](cases.md) explains units, formulas and names.\n";
  for (const Section& section : schema.sections) {
    page += fmt::format("\n## {}\n\n", section.heading);
    if (!section.help.empty()) page += section.help + (section.keys.empty() ? "\n" : "\n\n");
    if (section.keys.empty()) continue;
    page += "| key | value | default | meaning |\n|---|---|---|---|\n";
    for (const Key& key : section.keys) {
      page += fmt::format("| `{}` | {} | {} | {} |\n", key.name,
                          key.choices.empty() ? key.kind : listed(enclosed(key.choices, '`'), "or"),
                          key.fallback.empty() ? "" : "`" + key.fallback + "`", key.help);
    }
  }
  return page;
}

}  // namespace curlew::config
