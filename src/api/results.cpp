#include <fmt/format.h>

#include "core/text.hpp"
#include "curlew/results.hpp"
#include "io/tables/touchstone.hpp"
#include "results/result_table.hpp"
#include "results/summary_file.hpp"

namespace curlew {

Results::Results(const std::filesystem::path& folder) : folder_(std::filesystem::absolute(folder)) {
  results::read_summary(folder_);
}

ExitStatus Results::status() const {
  const results::Json status = results::read_summary(folder_)["status"];
  if (status == "unconverged") return ExitStatus::unconverged;
  return status == "finished"  ? ExitStatus::done
         : status == "stopped" ? ExitStatus::stopped
                               : ExitStatus::failed;
}

std::vector<std::string> Results::warnings() const { return results::read_summary(folder_)["warnings"]; }

double Results::summary(const std::string& pointer) const {
  try {
    const results::Json value = results::read_summary(folder_).at(results::Json::json_pointer(pointer));
    return value.is_null() ? NAN : value.get<double>();
  } catch (const results::Json::exception&) {
    throw InputError(Origin{(folder_ / results::summary_name).string()},
                     fmt::format(R"(it has no number at "{}". Give a JSON pointer, such as "/wall_s".)",
                                 excerpt(pointer)));
  }
}

std::vector<double> Results::column(const std::string& result, const std::string& name) const {
  return results::ResultTable(folder_, result).read({name})[0];
}

std::vector<std::string> Results::text_column(const std::string& result, const std::string& name) const {
  return results::ResultTable(folder_, result).read_text(name);
}

std::vector<std::complex<double>> Results::s_parameter(const std::string& result, int to_port,
                                                       int from_port) const {
  const results::ResultTable impedances(folder_, result);
  int ports = 0;
  while (impedances.has(fmt::format("Z{}_line_real_ohm", ports + 1))) ++ports;
  if (std::min(to_port, from_port) < 1 || std::max(to_port, from_port) > ports) {
    throw InputError(Origin{fmt::format("the result \"{}\"", excerpt(result))},
                     fmt::format("it has {}, which count from 1.", counted(ports, "port", "ports")));
  }
  if (!impedances.has(fmt::format("Z{}_input_real_ohm", from_port))) {
    throw InputError(Origin{fmt::format("the result \"{}\"", excerpt(result))},
                     fmt::format(R"(port {} was not driven. Add it to the monitor's "drive".)", from_port));
  }
  const int entry = (to_port - 1) * ports + from_port - 1;
  std::vector<std::complex<double>> values;
  // Without all of S there is no Touchstone file, and the table has what is known.
  if (const std::string name = io::scattering_name(entry, ports); impedances.has(name + "_real")) {
    const results::ResultTable::Columns parts = impedances.read({name + "_real", name + "_imag"});
    for (std::size_t row = 0; row < parts[0].size(); ++row) values.emplace_back(parts[0][row], parts[1][row]);
    return values;
  }
  for (const io::NetworkPoint& point :
       io::read_touchstone(io::touchstone_path(folder_, result, ports), ports)) {
    values.push_back(point.scattering[entry]);
  }
  return values;
}

}  // namespace curlew
