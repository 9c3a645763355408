#include "results/summary_file.hpp"

#include "io/files/files.hpp"

namespace curlew::results {

void save_summary(const std::filesystem::path& folder, const Json& summary) {
  io::write_file(folder / summary_name, text_of(summary));
}

Json read_summary(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / summary_name;
  Json summary =
      Json::parse(io::read_file(file, Origin{"the results of a run that has ended"}), nullptr, false);
  if (!summary.contains("status") || !summary.contains("warnings")) {
    throw InputError(Origin{file.string()}, "this is not the summary of a run. Run the case again.");
  }
  return summary;
}

bool has_run_to_its_end(const Json& summary) {
  return summary["status"] == "finished" || summary["status"] == "unconverged";
}

std::string text_of(const Json& value) {
  // Names from a mesh file need not be UTF-8.
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace curlew::results
