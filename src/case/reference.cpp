#include "case/reference.hpp"

#include <fmt/format.h>

#include "case/schema.hpp"
#include "core/text.hpp"

namespace curlew {

std::string key_reference() {
  std::string page =
      "# Case keys\n\n"
      "<!-- Made from src/case/schema.cpp. To renew it, run the tests with CURLEW_UPDATE_DOCS=1. -->\n\n"
      "[Case files](cases.md) explains units, formulas and names.\n";
  for (const schema::Section& section : schema::sections()) {
    page += fmt::format("\n## {}\n\n", section.heading);
    if (!section.help.empty()) page += section.help + "\n\n";
    page += "| key | value | default | meaning |\n|---|---|---|---|\n";
    for (const schema::Key& key : section.keys) {
      page += fmt::format("| `{}` | {} | {} | {} |\n", key.name,
                          key.choices.empty() ? key.kind : listed(enclosed(key.choices, '`'), "or"),
                          key.fallback.empty() ? "" : "`" + key.fallback + "`", key.help);
    }
  }
  return page;
}

}  // namespace curlew
