#include <fmt/format.h>

#include <map>

#include "core/text.hpp"
#include "io/hdf5/openpmd_beam.hpp"
#include "particles/beams/beam_files.hpp"

namespace curlew::particles {
namespace {

constexpr double ev_per_momentum = si::c0 / si::elementary_charge;

/// By curlew's names.
const std::map<std::string, std::string> pmd_names{
    {"e-", "electron"},  {"e+", "positron"}, {"p", "proton"},  {"pbar", "anti-proton"}, {"mu-", "muon"},
    {"mu+", "antimuon"}, {"d", "deuteron"},  {"n", "neutron"}, {"gamma", "photon"}};

const Species& species_of(const io::PmdSpecies& own, const std::optional<Species>& usual) {
  for (const Species& known : known_species()) {
    const auto name = pmd_names.find(known.name);
    const bool is_it =
        own.mass.empty() || own.charge.empty()
            ? lower_case(own.name) == (name != pmd_names.end() ? name->second : lower_case(known.name))
            : std::abs(own.mass[0] * si::c0 * ev_per_momentum - known.mass) <= 1e-5 * known.mass &&
                  std::abs(own.charge[0] / si::elementary_charge - known.charge) < 1e-3;
    if (is_it) return known;
  }
  if (usual) return *usual;
  throw Error(fmt::format(R"(curlew does not know its species "{}". Give the case its "charge" and "mass")",
                          excerpt(own.name)));
}

void append(const io::PmdSpecies& own, const Species& species, bool keeps_ids, StoredBeam& beam) {
  for (std::size_t i = 0; i < own.time.size(); ++i) {
    const auto vector_in = [&](const auto& parts) { return Point{parts[0][i], parts[1][i], parts[2][i]}; };
    const Kinematics<double> state{vector_in(own.position), ev_per_momentum * vector_in(own.momentum), 0,
                                   si::c0 * own.time[i]};
    const double weight = !own.weighting.empty() ? own.weighting[i]
                          : own.macro_charge.empty() || species.charge == 0
                              ? 1
                              : std::abs(own.macro_charge[i] / (si::elementary_charge * species.charge));
    const bool is_alive = own.status.empty() || own.status[i] == 1;
    if (is_alive &&
        !(std::isfinite(norm(state.position) + norm(state.momentum) + state.time + weight) && weight >= 0)) {
      throw Error(fmt::format("particle {} has a number that is not finite, or a negative weight", i));
    }
    beam.particles.push_back({state, weight, keeps_ids ? std::llround(own.id[i]) : std::ssize(beam.particles),
                              &species, is_alive});
  }
}

}  // namespace

StoredBeam read_openpmd_beam(const std::filesystem::path& path, const std::optional<Species>& usual,
                             const Origin& origin) {
  try {
    const std::vector<io::PmdSpecies> all = io::read_openpmd(path);
    StoredBeam beam;
    for (const io::PmdSpecies& own : all) {
      // Larger ids have lost their last digits, and those of two species may repeat.
      const bool keeps_ids = all.size() == 1 && !own.id.empty() &&
                             std::ranges::all_of(own.id, [](double id) { return std::abs(id) < 0x1p52; });
      append(own, species_of(own, usual), keeps_ids, beam);
    }
    return beam;
  } catch (const Error& error) {
    throw InputError(origin, fmt::format("this cannot be read as an openPMD beam: {}.", error.what()));
  }
}

void write_openpmd_beam(const StoredBeam& beam, const std::filesystem::path& path) {
  std::map<std::string, io::PmdSpecies> by_name;
  for (const auto& [state, weight, id, species, is_alive] : beam.particles) {
    io::PmdSpecies& own = by_name[species->name];
    for (int axis = 0; axis < 3; ++axis) {
      own.position[axis].push_back(state.position[axis]);
      own.momentum[axis].push_back(state.momentum[axis] / ev_per_momentum);
    }
    own.time.push_back(state.time / si::c0);
    own.macro_charge.push_back(std::abs(weight * species->charge * si::elementary_charge));
    own.status.push_back(is_alive ? 1 : 2);
    own.id.push_back(static_cast<double>(id));
  }
  std::vector<io::PmdSpecies> all;
  all.reserve(by_name.size());
  for (auto& [name, own] : by_name) {
    all.emplace_back(std::move(own)).name = pmd_names.contains(name) ? pmd_names.at(name) : name;
  }
  io::write_openpmd(all, path);
}

}  // namespace curlew::particles
