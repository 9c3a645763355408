#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "io/vtk/polylines.hpp"
#include "parallel/gather.hpp"
#include "particles/processes/births.hpp"
#include "particles/processes/multipacting.hpp"

namespace curlew::particles {
namespace {

/// One level's impacts in the second half of the run. Each counts by its share of the population at that
/// time.
struct Impacts {
  static constexpr int longest_flight = 40;  // in half periods

  double hits = 0, energy = 0, released = 0;
  std::array<double, longest_flight + 1>
      by_flight{};  ///< of the released ones, by their parent's half periods in flight
};

/// The slope of the logarithm, per period.
double growth_of(std::span<const double> populations, double count) {
  // A level that dies out has fallen by at least the count of its macroparticles.
  if (const auto end = std::find(populations.begin() + 1, populations.end(), 0); end != populations.end()) {
    return -std::log(count) / static_cast<double>(end - populations.begin());
  }
  const std::span<const double> late = populations.last(populations.size() / 2);
  double moment = 0, spread = 0;
  for (double time = (1 - static_cast<double>(late.size())) / 2; const double population : late) {
    moment += time * std::log(population / late[0]);
    spread += time * time;
    ++time;
  }
  return moment / spread;
}

class MultipactingRecord final : public Process {
 public:
  explicit MultipactingRecord(const ProcessSetup& setup)
      : study_(setup.pic.multipacting.value()),
        space_(setup.pic.space),
        grid_(setup.grid),
        log_(setup.pic.log),
        period_(period_of(study_, setup.pic.applied)),
        periods_(static_cast<int>(std::clamp((grid_.end_time - study_.start) / period_ + 1e-6, 0.0, 1e6))) {
    if (periods_ < 8 || periods_ > 500) {
      throw InputError(
          study_.origin,
          fmt::format(
              R"(the run lasts {} RF periods from the electrons' start, and a study takes from 8 to 500. Leave out "end_time", or check the frequency.)",
              periods_));
    }
    populations_.resize(study_.levels.size() * periods_);
    samples_.resize(periods_);
    impacts_.resize(study_.levels.size());
  }

  void act(const StepEvents& events, std::vector<MeshParticle>& births) override {
    first_ids_.push_back(events.next_id);
    std::vector<double> weights(events.weights.size());
    for (const MeshParticle& each : events.ended) weights[each.kind] += each.weight;
    space_.ranks.sum(weights);
    std::ranges::transform(weights, events.weights, weights.begin(), std::plus());
    const double phase = (grid_.time(events.step) - study_.start) / period_;
    if (phase < 0 || phase >= periods_) return;
    const auto period = static_cast<int>(phase);
    ++samples_[period];
    for (std::size_t level = 0; level < weights.size(); ++level) {
      populations_[level * periods_ + period] += weights[level];
    }
    if (2 * phase < periods_) return;

    for (const MeshParticle& hit : events.ended) {
      if (hit.status != SwimStatus::absorbed) continue;
      impacts_[hit.kind].hits += hit.weight / weights[hit.kind];
      impacts_[hit.kind].energy +=
          hit.weight / weights[hit.kind] * kinetic_energy(hit.momentum, electron_mass_ev);
    }
    std::map<std::int64_t, int> faces;
    for (const MeshParticle& hit : events.ended) faces[hit.id] = hit.face;
    for (const MeshParticle& child : births) {
      // Ids rise with the step of a particle's birth.
      const std::int64_t parent = child.id / most_children,
                         born = std::ranges::upper_bound(first_ids_, parent) - first_ids_.begin();
      const auto halves = std::llround(2 * (grid_.time(events.step) - grid_.time(born)) / period_);
      const double share = child.weight / weights[child.kind];
      impacts_[child.kind].released += share;
      impacts_[child.kind].by_flight[std::min<std::int64_t>(halves, Impacts::longest_flight)] += share;
      sources_[{child.element, faces.at(parent), child.kind}] += share;
    }
  }

  void serialize(const checkpoint::State& state) override {
    state.common("populations", populations_, samples_, first_ids_);
    state.sums("impacts", sums());
    std::vector<Source> stored;
    stored.reserve(sources_.size());
    for (const auto& [key, share] : sources_) stored.push_back({key, share});
    state.in_elements("sources", stored, [](Source& own) -> std::int32_t& { return own.key[0]; });
    sources_.clear();
    for (const Source& own : stored) sources_[own.key] = own.share;
  }

  void write(const std::filesystem::path& folder) override {
    space_.ranks.sum(sums());
    const std::vector<Facet> facets = gather_facets();
    space_.ranks.on_root([&] {
      results::Dataset result = dataset_of(study_);
      results::ResultTable& table = result.start_values();
      std::vector<double> growing;
      for (std::size_t level = 0; level < impacts_.size(); ++level) {
        const auto row = row_of(level, facets);
        table.add_row(row);
        if (row[1] > 0 && impacts_[level].released > impacts_[level].hits) growing.push_back(row[0]);
      }
      result.write_csv(folder);
      write_polylines(map_of(facets), folder / (study_.name + "_walls.vtp"));
      log_.info(growing.empty() ? study_.name + ": the electrons multiply at no level"
                                : fmt::format("{}: the electrons multiply at the levels {:.4g}", study_.name,
                                              fmt::join(growing, ", ")));
    });
  }

 private:
  using Key = std::array<std::int32_t, 3>;  // the element, the face and the level
  struct Source {
    Key key;
    double share;
    friend void serialize(auto& archive, Source& own) { archive(own.key[1], own.key[2], own.share); }
  };
  struct Facet {
    std::int64_t name;
    mesh::Triangle triangle;
    std::vector<double> shares;  ///< of each level's secondaries
    friend void serialize(auto& archive, Facet& own) { archive(own.name, own.triangle.corners, own.shares); }
  };

  std::span<double> sums() { return {&impacts_[0].hits, impacts_.size() * sizeof(Impacts) / sizeof(double)}; }

  std::vector<Facet> gather_facets() const {
    std::vector<Facet> facets;
    for (const mesh::LocalFace& face :
         faces_where(space_.part, [&](const auto& /*own*/, const mesh::FaceNeighbour& other) {
           return space_.media.wall(other) != nullptr;
         })) {
      Facet& facet = facets.emplace_back(Facet{name_of(face, space_.part), space_.part.triangle(face), {}});
      for (int level = 0; level < std::ssize(impacts_); ++level) {
        const auto found = sources_.find({face.element.value(), face.face, level});
        facet.shares.push_back(found != sources_.end() ? found->second / impacts_[level].released : 0);
      }
    }
    facets = gathered_at_root(space_.ranks, std::move(facets));
    std::ranges::sort(facets, {}, &Facet::name);
    return facets;
  }

  std::array<double, 11> row_of(std::size_t level, const std::vector<Facet>& facets) const {
    std::vector<double> means(periods_);
    for (int i = 0; i < periods_; ++i) means[i] = populations_[level * periods_ + i] / samples_[i];
    const double growth = growth_of(means, static_cast<double>(study_.count));
    const auto& [hits, energy, released, by_flight] = impacts_[level];
    if (released == 0) {
      return {study_.levels[level],
              growth / period_,
              std::exp(growth),
              NAN,
              NAN,
              NAN,
              0,
              hits > 0 ? energy / hits : NAN,
              NAN,
              NAN,
              NAN};
    }
    // An odd count of half periods leads to the opposite wall, and an even one back to the same.
    const auto halves =
        static_cast<double>(std::max_element(by_flight.begin() + 1, by_flight.end()) - by_flight.begin());
    // Single precision hides the order of the sums, where two faces tie.
    const auto& [a, b, c] = std::ranges::max_element(facets, {}, [&](const Facet& own) {
                              return static_cast<float>(own.shares[level] / own.triangle.area());
                            })->triangle.corners;
    const Point centre = 1.0 / 3 * (a + b + c);
    return {study_.levels[level],
            growth / period_,
            std::exp(growth),
            halves / 2,
            std::ceil(halves / 2),
            1 + std::fmod(halves, 2),
            released / hits,
            energy / hits,
            centre.x,
            centre.y,
            centre.z};
  }

  io::Polylines map_of(const std::vector<Facet>& facets) const {
    io::Polylines map;
    for (int number = 0; const double level : study_.levels) {
      map.point_arrays.push_back({fmt::format("share_per_m2_{:03}_at_{:.6g}", ++number, level), 1, {}});
    }
    for (const Facet& facet : facets) {
      const std::int64_t first = std::ssize(map.points) / 3;
      map.triangles.push_back({first, first + 1, first + 2});
      for (const Point& corner : facet.triangle.corners) {
        map.points.insert(map.points.end(), {corner.x, corner.y, corner.z});
      }
      for (std::size_t i = 0; i < facet.shares.size(); ++i) {
        map.point_arrays[i].values.resize(first + 3, facet.shares[i] / facet.triangle.area());
      }
    }
    return map;
  }

  const MultipactingSettings& study_;
  const dg::Discretisation& space_;
  const monitors::TimeGrid& grid_;
  Log& log_;
  double period_;
  int periods_;
  std::vector<double> populations_, samples_;  // the sums of [level][period], and their counts
  std::vector<std::int64_t> first_ids_;        // of each step
  std::vector<Impacts> impacts_;
  std::map<Key, double> sources_;
};

}  // namespace

std::unique_ptr<Process> make_multipacting_record(const ProcessSetup& setup) {
  return setup.pic.space.ranks.make_together([&] { return std::make_unique<MultipactingRecord>(setup); });
}

}  // namespace curlew::particles
