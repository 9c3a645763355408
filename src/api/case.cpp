#include <fmt/format.h>

#include "config/document.hpp"
#include "context.hpp"
#include "io/files/files.hpp"
#include "results/summary_file.hpp"
#include "simulation/features.hpp"

namespace curlew {

Case Case::from_file(const std::filesystem::path& file) {
  return from_text(io::read_file(file, Origin{"the case file"}), std::filesystem::absolute(file));
}

Case Case::from_text(std::string toml, std::filesystem::path file) {
  Case setup;
  setup.text_ = std::move(toml);
  setup.file_ = std::move(file);
  return setup;
}

std::string Case::to_toml() const {
  config::Document document(text_, file_, overrides_, simulation::case_schema());
  document.anchor_paths();
  return document.as_text();
}

Case& Case::set(const std::string& key, const std::string& value) {
  overrides_.push_back(key + "=" + value);
  return *this;
}

Case& Case::set(const std::string& key, double value) { return set(key, fmt::format("{}", value)); }

simulation::CaseSettings CaseParser::parse(const Case& setup, const parallel::Communicator& ranks,
                                           const std::vector<std::string>& overrides,
                                           simulation::SteppedBy stepped_by) {
  std::vector<std::string> all = setup.overrides_;
  all.insert(all.end(), overrides.begin(), overrides.end());
  return ranks.make_together(
      [&] { return simulation::parse_case(setup.text_, setup.file_, all, stepped_by); });
}

studies::RunRequest CaseParser::request(const Case& setup, const std::filesystem::path& folder,
                                        const Options& options) {
  return {setup.file_, folder, setup.overrides_, options.resume, setup.text_};
}

std::string describe_keys() {
  results::Json sections;
  for (const config::Section& section : simulation::case_schema().sections) {
    results::Json keys = results::Json::array();
    for (const config::Key& key : section.keys) {
      keys.push_back({{"name", key.name},
                      {"kind", key.kind},
                      {"help", key.help},
                      {"default", key.fallback},
                      {"choices", key.choices},
                      {"excludes", key.excludes}});
    }
    sections.push_back(
        {{"path", section.path}, {"heading", section.heading}, {"help", section.help}, {"keys", keys}});
  }
  return results::text_of(sections);
}

}  // namespace curlew
