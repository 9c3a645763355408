// ASTRA's rows are x, y, z, px, py, pz, the clock in ns, the charge in nC, the species and the status. The
// first is the reference particle, and the others give z, pz and the clock relative to it.
#include <fmt/format.h>

#include "io/files/files.hpp"
#include "io/tables/csv_file.hpp"
#include "particles/beams/beam_files.hpp"

namespace curlew::particles {
namespace {

constexpr std::size_t width = 10;
constexpr double nano = 1e-9;
constexpr std::array<std::string_view, 3> astra_species{"e-", "e+", "p"};
/// A lower status is that of a lost particle. A passive one has no field.
constexpr int least_live_status = -6, standard = 5, lost_on_an_aperture = -15;
constexpr std::array<double, 4> passive{-6, -5, 0, 1};

}  // namespace

bool is_astra(const std::filesystem::path& path, const Origin& origin) {
  if (!std::filesystem::is_regular_file(path)) return false;
  const io::TableLayout layout = find_layout(io::PlainFile(path, origin), {"x", "y", "z", "px", "py", "pz"});
  return !layout.header && layout.columns.size() == width;
}

StoredBeam read_astra(const std::filesystem::path& path, const std::optional<Species>& usual,
                      const Origin& origin) {
  const io::PlainFile plain(path, origin);
  const io::CsvFile file(plain, find_layout(plain, {}));
  StoredBeam beam;
  Kinematics<double> reference{};
  file.for_each_row(file.begin(), file.end(), [&](const io::CsvRow& row) {
    const auto at = [&](std::size_t column) { return row.number({column, 1}); };
    const Kinematics<double> state{{at(0), at(1), at(2) + reference.position.z},
                                   {at(3), at(4), at(5) + reference.momentum.z},
                                   0,
                                   si::c0 * nano * at(6) + reference.time};
    if (beam.particles.empty()) reference = state;
    const double index = at(8), status = at(9);
    if (index != std::floor(index) || status != std::floor(status)) {
      row.fail(
          "ten columns without a header are read as ASTRA's, whose last two are whole numbers. For any other "
          "table, add a header.");
    }
    const bool is_known = index >= 1 && index <= astra_species.size();
    const Species* const species = is_known ? find_species(astra_species[static_cast<int>(index) - 1])
                                   : usual  ? &*usual
                                            : nullptr;
    if (species == nullptr || species->charge == 0) {
      row.fail(fmt::format(
          R"(ASTRA's species {} is none of e-, e+ and p. Give the case its "species", or its "charge" and "mass".)",
          index));
    }
    const double weight = std::ranges::count(passive, status) > 0
                              ? 0
                              : std::abs(nano * at(7) / (si::elementary_charge * species->charge));
    beam.particles.push_back(
        {state, weight, std::ssize(beam.particles), species, status >= least_live_status});
  });
  // A reference without charge only marks the origin of the others.
  if (beam.particles.size() > 1 && beam.particles[0].weight == 0 && beam.particles[1].weight > 0) {
    beam.particles[0].is_alive = false;
  }
  return beam;
}

void write_astra(const StoredBeam& beam, const std::filesystem::path& path) {
  // ASTRA takes a beam at one instant, so the live particles drift to their mean time.
  const auto mean_of = [](const std::vector<StoredBeam::Particle>& all) {
    Kinematics<double> sum{};
    for (const StoredBeam::Particle& each : all) sum = moved(sum, each.is_alive ? 1.0 : 0.0, each.state);
    return scaled(1 / std::max<double>(1, static_cast<double>(std::ranges::count(
                                              all, true, &StoredBeam::Particle::is_alive))),
                  sum);
  };
  std::vector<StoredBeam::Particle> all = beam.particles;
  const double time = mean_of(all).time;
  for (auto& [state, weight, id, species, is_alive] : all) {
    const double energy = std::hypot(norm(state.momentum), species->mass);
    if (is_alive && energy > 0) {
      state.position = state.position + (time - state.time) / energy * state.momentum;
    }
    if (is_alive) state.time = time;
  }
  std::string text;
  const auto write = [&](const Kinematics<double>& own, double weight, const Species& species, int status) {
    fmt::format_to(
        std::back_inserter(text),
        "{:22.14e} {:22.14e} {:22.14e} {:22.14e} {:22.14e} {:22.14e} {:22.14e} {:22.14e} {:3} {:3}\n",
        own.position.x, own.position.y, own.position.z, own.momentum.x, own.momentum.y, own.momentum.z,
        own.time / (si::c0 * nano), weight * species.charge * si::elementary_charge / nano,
        std::ranges::find(astra_species, species.name) - astra_species.begin() + 1, status);
  };
  const Kinematics<double> mean = mean_of(all),
                           origin{{0, 0, mean.position.z}, {0, 0, mean.momentum.z}, 0, time};
  if (!all.empty()) write(mean, 0, *all.front().species, standard);
  for (const StoredBeam::Particle& each : all) {
    write(moved(each.state, -1.0, origin), each.weight, *each.species,
          each.is_alive ? standard : lost_on_an_aperture);
  }
  io::write_file(path, text);
}

}  // namespace curlew::particles
