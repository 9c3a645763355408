#include "particles/beams/beam_files.hpp"

#include "core/text.hpp"
#include "io/columns/column_file.hpp"
#include "io/hdf5/openpmd_beam.hpp"
#include "results/result_table.hpp"

namespace curlew::particles {
namespace {

/// The beam is what reached a plane, or else what was still flying, or else what left or hit a wall.
std::vector<std::string> statuses_of_the_beam(const std::vector<std::string>& statuses) {
  for (const std::vector<std::string>& good :
       {std::vector<std::string>{"met_plane"}, {"time_limit", "path_limit"}}) {
    if (std::ranges::find_first_of(statuses, good) != statuses.end()) return good;
  }
  return {"left_volume", "absorbed"};
}

}  // namespace

std::optional<BeamFormat> beam_format_of(const std::filesystem::path& path, const Origin& origin) {
  if (io::format_of_table(path) == io::TableFormat::hdf5) return std::nullopt;
  if (io::is_hdf5(path)) return BeamFormat::openpmd;
  return is_astra(path, origin) ? std::optional(BeamFormat::astra) : std::nullopt;
}

void save_in_other_formats(const ParticleSettings& set, const std::filesystem::path& folder) {
  if (set.formats.empty()) return;
  const results::ResultTable table(folder, set.name);
  const results::ResultTable::Columns in =
      table.read({"x_m", "y_m", "z_m", "px_eV", "py_eV", "pz_eV", "time_s", "weight", "id", "path_m"});
  const std::vector<std::string> names = table.read_text("species"), statuses = table.read_text("status");
  const std::vector<std::string> good = statuses_of_the_beam(statuses);
  // A particle without any path has not started.
  const bool any_has_moved = std::ranges::any_of(in[9], [](double path) { return path > 0; });
  StoredBeam beam;
  for (std::size_t i = 0; i < names.size(); ++i) {
    beam.particles.push_back(
        {{{in[0][i], in[1][i], in[2][i]}, {in[3][i], in[4][i], in[5][i]}, 0, si::c0 * in[6][i]},
         in[7][i],
         std::llround(in[8][i]),
         names[i] == custom_species ? &set.species.value() : find_species(names[i]),
         std::ranges::count(good, statuses[i]) > 0 && (in[9][i] > 0 || !any_has_moved)});
  }
  for (const BeamFormat format : set.formats) {
    (format == BeamFormat::astra ? write_astra : write_openpmd_beam)(
        beam, folder / (set.name + name_of(format, beam_format_endings)));
  }
}

}  // namespace curlew::particles
