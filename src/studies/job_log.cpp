#include "studies/job_log.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace curlew::studies {

void ParticleJob::add_to(results::Json& summary) const {
  results::Json& entry = summary["results"][name];
  std::int64_t count = 0;
  for (const auto& [status, own] : statuses) {
    entry["statuses"][status] = own;
    count += own;
  }
  entry.update({{items, count}, {"kernel_s", kernel_seconds}, {"wall_s", wall_seconds}});
  if (steps) entry["steps"] = static_cast<std::int64_t>(*steps);
}

void note_statuses(ParticleJob& job, const std::vector<std::int64_t>& counts,
                   const std::vector<std::string>& names, Log& log) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    job.statuses.emplace_back(names[i], counts[i]);
    parts.push_back(fmt::format("{} {}", counts[i], names[i]));
  }
  if (parts.empty()) {
    return log.warn(fmt::format("\"{}\" has no {}: its file has no rows.", job.name, job.items));
  }
  log.info(fmt::format("{}: {}", job.name, listed(parts, "and")));
}

void warn_of(const ParticleJob& job, std::int64_t count, std::string_view trouble, Log& log) {
  if (count > 0) log.warn(fmt::format("{} of \"{}\" {}", count, job.name, trouble));
}

}  // namespace curlew::studies
