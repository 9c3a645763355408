#include "em/statics/electrodes.hpp"

#include <fmt/format.h>

#include "core/disjoint_sets.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "dg/space/model_symmetry.hpp"
#include "mesh/topology/named_sets.hpp"

namespace curlew::em {
namespace {

std::string name_of(const ElectrodeSettings& electrode) {
  std::vector<std::string> names;
  names.reserve(electrode.surfaces.size());
  for (const GroupName& surface : electrode.surfaces) {
    names.push_back(
        std::visit([](const auto& own) { return fmt::format("{}", own); }, surface.number_or_name));
  }
  return listed(names, "and");
}

void require_a_static_model(const Origin& origin, const dg::Discretisation& space,
                            const dg::ModelSymmetry& symmetry) {
  const dg::Media& media = space.media;
  const auto any_medium = [&](const auto& test) {
    return std::ranges::any_of(media.materials(), test, &dg::MaterialSettings::material);
  };
  if (any_medium(&dg::Material::is_pml) || media.has_walls_that(&dg::Boundary::is_open)) {
    throw InputError(
        origin,
        R"(a static field does not end at a PML or an open wall. Close the model with metal, or with "pmc" walls, far enough from the electrodes.)");
  }
  if (any_medium(&dg::Material::carries_currents)) {
    throw InputError(
        origin,
        R"(the field would not stay static in a medium with losses or poles. Give the medium its static "permittivity" alone.)");
  }
  if (std::ranges::any_of(symmetry.mirrors, &MirrorPlane::is_electric)) {
    throw InputError(
        origin,
        R"(a "pec" mirror plane would reverse this potential in its image. Leave out its "symmetry", or make it "pmc".)");
  }
}

/// Numbers the walls by the electrodes, from 1 on, and gives those that touch the least of their numbers.
class WallNumbers {
 public:
  WallNumbers(const std::vector<ElectrodeSettings>& settings, const mesh::Groups& surfaces)
      : settings_(settings), numbers_(surfaces.set_count()), joined_(static_cast<int>(settings.size()) + 1) {
    for (int number = 1; const ElectrodeSettings& electrode : settings) {
      const std::vector<bool> is_named = mesh::sets_named(electrode.surfaces, surfaces, "surface");
      for (std::size_t set = 0; set < numbers_.size(); ++set) {
        if (!is_named[set]) continue;
        if (numbers_[set] > 0) join(numbers_[set], number, "");
        numbers_[set] = number;
      }
      ++number;
    }
  }

  int of(mesh::GroupSet surfaces) { return joined_.first_of(numbers_[surfaces.value()]); }
  int first_of(int number) { return joined_.first_of(number); }

  void join(int first, int second, const std::string& where) {
    const ElectrodeSettings& later = settings_[second - 1];
    if (later.volts == (first > 0 ? settings_[first - 1].volts : 0)) return joined_.join(first, second);
    throw InputError(
        later.origin,
        first > 0
            ? fmt::format(
                  "this electrode touches {}{}, which has another potential. Leave a gap between them.",
                  name_of(settings_[first - 1]), where)
            : fmt::format(
                  R"(this electrode touches grounded metal or a port{}. Outer faces that no boundary names are metal, and metal without a "potential" is at 0 V. Leave a gap, or put a "pmc" wall between them.)",
                  where));
  }

 private:
  const std::vector<ElectrodeSettings>& settings_;
  std::vector<int> numbers_;
  DisjointSets joined_;
};

}  // namespace

Electrodes::Electrodes(const std::vector<ElectrodeSettings>& settings, const dg::Discretisation& space,
                       Log& log) {
  const Stopwatch clock;
  const dg::ModelSymmetry symmetry = symmetry_of(space);
  copies = symmetry.copies;
  WallNumbers numbers = space.ranks.make_together([&] {
    require_a_static_model(settings.front().origin, space, symmetry);
    return WallNumbers(settings, space.part.outline.surfaces);
  });
  const Poisson::WallNumber number_of = std::bind_front(&WallNumbers::of, &numbers);
  Poisson poisson(space);
  for (std::vector<Poisson::Contact> contacts; !(contacts = poisson.contacts_of(number_of)).empty();) {
    space.ranks.together([&] {
      for (const auto& [first, second, position] : contacts) {
        numbers.join(first, second, fmt::format(" at {} m", format_point(position)));
      }
    });
  }

  std::vector<int> listed_numbers;
  for (int number = 0; const ElectrodeSettings& electrode : settings) {
    const int first = numbers.first_of(++number);
    if (const auto known = std::ranges::find(listed_numbers, first); known != listed_numbers.end()) {
      conductors[known - listed_numbers.begin()].name += " and " + name_of(electrode);
      continue;
    }
    listed_numbers.push_back(first);
    conductors.push_back({name_of(electrode), electrode.volts});
  }
  const Poisson::Pieces pieces = poisson.pieces();
  std::vector<std::int64_t> of_pieces(pieces.count, INT64_MAX);
  for (const auto& [face, piece] : pieces.of_faces) {
    of_pieces[piece] = number_of(space.part.elements[face.first].faces[face.second].surfaces);
  }
  space.ranks.min(of_pieces);
  for (const std::int64_t number : of_pieces) {
    owners.push_back(static_cast<int>(std::ranges::find(listed_numbers, number) - listed_numbers.begin()));
    if (owners.back() == std::ssize(conductors)) conductors.push_back({"ground", 0});
  }
  space.ranks.together([&] {
    if (conductors.size() < 2 || pieces.count < 2) {
      throw InputError(settings.front().origin,
                       "all the metal is at this potential, so there is no field. Add a second electrode, or "
                       "a grounded wall.");
    }
    if (constexpr int most = 200; pieces.count > most) {
      throw InputError(
          settings.front().origin,
          fmt::format("the metal is in {} separate pieces, and a model with electrodes may have {}.",
                      pieces.count, most));
    }
  });

  for (int piece = 0; piece + 1 < pieces.count; ++piece) {
    unit_fields.push_back(poisson.unit_field(pieces, piece));
  }
  log.info(fmt::format("electrostatics: {} conductors, solved in {}, with {} iterations for the last",
                       conductors.size(), format_duration(clock.seconds()), poisson.iterations()));
}

std::vector<double> Electrodes::volts_over_the_last() const {
  std::vector<double> volts(owners.size() - 1);
  for (std::size_t i = 0; i < volts.size(); ++i) {
    volts[i] = conductors[owners[i]].volts - conductors[owners.back()].volts;
  }
  return volts;
}

}  // namespace curlew::em
