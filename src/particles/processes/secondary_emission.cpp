#include "io/tables/csv_file.hpp"
#include "particles/processes/births.hpp"
#include "particles/processes/secondary_emitter.hpp"
#include "particles/processes/wall_emission.hpp"
#include "particles/sources/surface_points.hpp"

namespace curlew::particles {
namespace {

void load_table(const SecondaryWall& wall, SecondaryYield& yield, device::DeviceTables& tables) {
  const io::CsvFile file(wall.table.value(), wall.origin, {"energy", "yield"});
  const io::TableColumn energy = file.require("energy", quantity::energy), value = file.require("yield");
  std::vector<double> energies, yields;
  file.for_each_row(file.begin(), file.end(), [&](const io::CsvRow& row) {
    if (row.number(energy) < 0 || (!energies.empty() && row.number(energy) <= energies.back())) {
      row.fail(energy, "the energies must rise from row to row.");
    }
    if (row.number(value) < 0) row.fail(value, "a yield cannot be negative.");
    energies.push_back(row.number(energy));
    yields.push_back(row.number(value));
  });
  if (energies.size() < 2) throw InputError(wall.origin, "the table needs at least two rows.");
  yield.energies = tables.keep(energies).data();
  yield.yields = tables.keep(yields).data();
  yield.rows = static_cast<int>(energies.size());
}

class SecondaryEmission final : public Process {
 public:
  SecondaryEmission(const std::vector<SecondaryWall>& walls, const ProcessSetup& setup)
      : setup_(setup), space_(setup.pic.space) {
    std::vector<int> numbers(space_.part.elements.size() * faces_per_element, -1);
    std::vector<SecondaryYield> yields;
    std::optional<std::int64_t> asked;
    for (const SecondaryWall& wall : walls) {
      for (const auto& [element, face] : faces_on(wall.surfaces, space_.part)) {
        numbers[element.value() * faces_per_element + face] = static_cast<int>(yields.size());
      }
      yields.push_back(wall.yield);
      if (wall.table) load_table(wall, yields.back(), tables_);
      asked = std::max(asked, wall.population);
    }
    constexpr std::int64_t usual_population = 100'000;
    for (const Kinds::Kind& kind : setup.kinds.all()) {
      const std::int64_t own = std::max(usual_population, setup.pic.sets[kind.set].source.count.value_or(0));
      populations_.push_back(kind.species.name != "e-" || kind.role != Role::point ? 0
                             : setup.pic.multipacting ? setup.pic.multipacting->count
                                                      : asked.value_or(own));
      if (kind.species.name != "e-" || kind.role != Role::centre) continue;
      throw InputError(
          walls.front().origin,
          R"(macroparticles of finite size release no secondaries. Give the beam radius = 0, on a mesh that resolves it, or make it "one_way".)");
    }
    emit_ = {.walls = tables_.keep(numbers).data(),
             .yields = tables_.keep(yields).data(),
             .usual_weights = weights_.data(),
             .may_split = setup.pic.multipacting.has_value(),
             .most_children = most_children,
             .seed = setup.pic.seed};
  }

  void act(const StepEvents& events, std::vector<MeshParticle>& births) override {
    // Electrons that fly in step all hit at once, so those count too.
    std::vector<double> weights(events.weights.size());
    for (const MeshParticle& each : events.ended) weights[each.kind] += each.weight;
    space_.ranks.sum(weights);
    if (events.ended.empty()) return;
    for (std::size_t kind = 0; kind < weights.size(); ++kind) {
      // A power of 2 hides the order of the sums, and keeps all later sums of weights exact.
      const double mean = (weights[kind] + events.weights[kind]) / static_cast<double>(populations_[kind]);
      weights[kind] = populations_[kind] == 0 ? -1 : std::exp2(std::ceil(std::log2(mean) + 1e-6));
    }
    space_.device.stream().copy(weights_.data(), weights.data(), weights_.bytes());
    probes_.make_room(space_.device, events.ended.size());
    events.mover.probe(events.ended_on_device, false, probes_.data());
    emit_.ended = events.ended_on_device.data();
    emit_.probes = probes_.data();
    emit_.earliest = si::c0 * setup_.grid.time(events.step - 1);
    births_.collect(std::ssize(events.ended), emit_, births);
  }

 private:
  ProcessSetup setup_;
  const dg::Discretisation& space_;
  device::DeviceTables tables_{space_.device};
  std::vector<std::int64_t> populations_;  // by kind
  device::Buffer<double> weights_{space_.device, setup_.kinds.all().size()};
  device::Buffer<WallProbe> probes_;
  EmitSecondaries emit_{};
  Births births_{space_.device};
};

SecondaryYield read_yield(const config::Table& table) {
  SecondaryYield yield{.model = static_cast<SecondaryYield::Model>(table["model"].choice()),
                       .threshold = table["threshold"].quantity(quantity::energy),
                       .smoothness = table["smoothness"].number(),
                       .emission_energy = table["emission_energy"].positive(quantity::energy),
                       .has_spread = table["spread"].flag()};
  if (yield.smoothness < 0 || yield.smoothness > 2) {
    table["smoothness"].fail("it goes from 0 for a rough wall to 2 for a polished one.");
  }
  if (table.find("file")) {
    yield.model = SecondaryYield::Model::table;
    return yield;
  }
  if (yield.model == SecondaryYield::Model::furman_pivi) {
    table.refuse_any({"threshold", "smoothness", "emission_energy", "spread"},
                     "Furman and Pivi's model has its own. Leave this out.");
  }
  yield.peak_yield = table["peak_yield"].number();
  yield.peak_energy = table["peak_energy"].positive(quantity::energy);
  if (constexpr double highest = 50; !(yield.peak_yield >= 0 && yield.peak_yield <= highest)) {
    table["peak_yield"].fail("it goes from 0 to 50. Metals have from 1 to 3.");
  }
  if (yield.threshold < 0) table["threshold"].fail("an energy cannot be negative.");
  if (yield.peak_energy <= yield.threshold) {
    table["peak_energy"].fail(R"(the peak must lie above the "threshold". Check the unit.)");
  }
  return yield;
}

}  // namespace

config::Section secondary_emission_section() {
  return {
      "boundary.secondary_emission",
      "[[boundary]] secondary_emission",
      "Give `peak_yield` and `peak_energy`, or a `file`.",
      {{"model", "", "The curve of the yield, and the spectrum.", "\"vaughan\"", {"vaughan", "furman_pivi"}},
       {"peak_yield", "number", "The highest yield at normal incidence."},
       {"peak_energy", "energy", "The impact energy at which it is reached."},
       {.name = "file",
        .kind = "path",
        .help = "A table of `energy_eV` and `yield`, at normal incidence.",
        .excludes = {"model", "peak_yield", "peak_energy", "threshold"}},
       {"threshold", "energy", "Below this, Vaughan's yield is 0.", "\"12.5 eV\""},
       {"smoothness", "number", "Vaughan's factor for oblique impacts, from 0 for a rough wall to 2.", "1"},
       {"emission_energy", "energy", "The secondaries' mean energy.", "\"4 eV\""},
       {"spread", "true or false",
        "If false, all leave along the normal with `emission_energy`, as the closed forms assume.", "true"},
       {"population", "integer",
        "About how many macroparticles a growing set keeps in flight. By default, 100,000 or the set's "
        "`count` if that is more."}}};
}

std::vector<SecondaryWall> read_secondary_walls(const std::vector<config::Table>& walls) {
  std::vector<SecondaryWall> all;
  for (const config::Table& wall : walls) {
    const auto value = wall.find("secondary_emission");
    if (!value) continue;
    if (wall["particles"].choice() == 1) {
      value->fail(R"(a wall that reflects particles releases none. Leave out one of the two keys.)");
    }
    const config::Table table(*value, {"boundary.secondary_emission"});
    SecondaryWall& own = all.emplace_back(SecondaryWall{
        .surfaces = wall["surfaces"].group_names(), .yield = read_yield(table), .origin = value->origin()});
    if (const auto file = table.find("file")) own.table = file->path();
    if (const auto population = table.find("population")) {
      own.population = population->integer(100, 1'000'000'000);
    }
  }
  return all;
}

ProcessMaker secondary_emission(const std::vector<SecondaryWall>& walls) {
  return [walls](const ProcessSetup& setup) {
    return setup.pic.space.ranks.make_together(
        [&] { return std::make_unique<SecondaryEmission>(walls, setup); });
  };
}

}  // namespace curlew::particles
