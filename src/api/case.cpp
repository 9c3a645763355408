#include <fmt/format.h>

#include "context.hpp"
#include "io/files/files.hpp"

namespace curlew {

Case Case::from_file(const std::filesystem::path& file) {
  Case setup = from_text(io::read_file(file, Origin{"the case file"}));
  setup.file_ = std::filesystem::absolute(file);
  return setup;
}

Case Case::from_text(std::string toml) {
  Case setup;
  setup.text_ = std::move(toml);
  return setup;
}

Case& Case::set(const std::string& key, const std::string& value) {
  overrides_.push_back(key + "=" + value);
  return *this;
}

Case& Case::set(const std::string& key, double value) { return set(key, fmt::format("{}", value)); }

simulation::CaseSettings CaseParser::parse(const Case& setup, const parallel::Communicator& ranks,
                                           const std::vector<std::string>& overrides) {
  std::vector<std::string> all = setup.overrides_;
  all.insert(all.end(), overrides.begin(), overrides.end());
  return ranks.make_together([&] { return simulation::parse_case(setup.text_, setup.file_, all); });
}

}  // namespace curlew
