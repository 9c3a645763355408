#include "particles/tracking/particle_source.hpp"

#include <numeric>

#include "core/text.hpp"
#include "parallel/threaded_rows.hpp"
#include "particles/random_stream.hpp"

namespace curlew::particles {
namespace {

class BeamSource final : public ParticleSource {
 public:
  BeamSource(const ParticleSettings& settings, const RandomStream& random, parallel::Communicator ranks)
      : beam_(std::get<Beam>(settings.source)),
        species_(*settings.species),
        random_(random),
        ranks_(std::move(ranks)) {
    place_ = {0, beam_.count};
  }

  std::optional<ParticleBatch> next() override {
    if (place_.next == place_.end) return std::nullopt;
    const std::pair range = take_round(1 << 21, ranks_);
    place_.particles = place_.next;
    ParticleBatch batch;
    batch.swimmers.resize(range.second - range.first);
    batch.labels.resize(batch.swimmers.size());
#pragma omp parallel for
    for (std::int64_t id = range.first; id < range.second; ++id) {
      Kinematics<double> state{beam_.position, beam_.momentum, 0, 0};
      for (int axis = 0; axis < 3; ++axis) {
        const std::array normal = random_.normals(id, axis);
        state.position[axis] += normal[0] * beam_.position_spread[axis];
        state.momentum[axis] += normal[1] * beam_.momentum_spread[axis];
      }
      batch.swimmers[id - range.first] = {state, species_.charge, species_.mass};
      batch.labels[id - range.first] = {id, &species_, beam_.weight};
    }
    return batch;
  }

 private:
  Beam beam_;
  const Species& species_;
  RandomStream random_;
  parallel::Communicator ranks_;
};

class FileSource final : public ParticleSource {
 public:
  FileSource(const ParticleSettings& settings, parallel::Communicator ranks, Log& log)
      : usual_(settings.species),
        ranks_(std::move(ranks)),
        file_(std::get<std::filesystem::path>(settings.source), settings.origin,
              {"id", "species", "charge", "weight", "x", "y", "z", "px", "py", "pz"}) {
    place_ = {file_.begin(), file_.end()};
    if (!usual_ && !species_) {
      throw InputError(settings.origin,
                       R"(the file has no column "species". Give "species", or "charge" and "mass".)");
    }
    file_.find("status");  // so that an earlier run's column causes no warning
    if (const std::vector<std::string> unread = file_.unread_columns(); !unread.empty()) {
      log.warn(
          fmt::format("{}: the columns {} are skipped. Beside position and momentum, curlew reads id, "
                      "species, charge, weight, time and path.",
                      std::get<std::filesystem::path>(settings.source).string(), listed(unread, "and")));
    }
  }

  std::optional<ParticleBatch> next() override {
    if (place_.next >= place_.end) return std::nullopt;
    const std::pair range = take_round(1 << 25, ranks_);
    const std::vector<Row> rows = ranks_.make_together([&] {
      return parallel::parse_rows<Row>(
          file_, range.first, range.second,
          [&](const io::CsvRow& row, std::vector<Row>& list) { list.push_back(parse(row)); });
    });
    const std::vector<std::int64_t> counts = ranks_.all_gather<std::int64_t>(std::ssize(rows));
    std::int64_t number = std::accumulate(counts.begin(), counts.begin() + ranks_.rank(), place_.particles);
    place_.particles = std::accumulate(counts.begin(), counts.end(), place_.particles);

    ParticleBatch batch;
    batch.swimmers.reserve(rows.size());
    batch.labels.reserve(rows.size());
    for (const Row& row : rows) {
      batch.swimmers.push_back({row.state, row.label.species->charge, row.label.species->mass});
      batch.labels.push_back(row.label);
      if (!id_) batch.labels.back().id = number++;
    }
    return batch;
  }

 private:
  struct Row {
    Kinematics<double> state;
    ParticleLabel label;
  };

  const Species* species_in(const io::CsvRow& row) const {
    const std::string_view name = species_ ? row.text(*species_) : std::string_view(custom_species);
    const bool is_usual = name == custom_species && usual_ && (!species_ || usual_->name == custom_species);
    const Species* const species = is_usual ? &*usual_ : find_species(name);
    if (species == nullptr) {
      row.fail(*species_, name == custom_species ? R"(give the case a "charge" and a "mass" for it.)"
                                                 : unknown_species(name));
    }
    if (!charge_) {
      if (species_ && lacks_sign(name, *species)) {
        row.fail(*species_, R"(add its sign, or a column "charge".)");
      }
      return species;
    }
    const double charge = row.number(*charge_);
    const Species* const signed_species = charge == species->charge ? species : with_sign(*species, charge);
    if (signed_species == nullptr || signed_species->charge != charge) {
      row.fail(*charge_, "the species has another charge. Mend one of the two.");
    }
    return signed_species;
  }

  Row parse(const io::CsvRow& row) const {
    const auto vector = [&](const std::array<io::CsvColumn, 3>& columns) {
      return Point{row.number(columns[0]), row.number(columns[1]), row.number(columns[2])};
    };
    return {{vector(position_), vector(momentum_), path_ ? row.number(*path_) : 0,
             time_ ? si::c0 * row.number(*time_) : 0},
            {id_ ? row.integer(*id_) : 0, species_in(row), weight_ ? row.number(*weight_) : 1}};
  }

  const std::optional<Species>& usual_;
  parallel::Communicator ranks_;
  io::CsvFile file_;
  std::array<io::CsvColumn, 3> position_ = file_.require_vector("", "", quantity::length);
  std::array<io::CsvColumn, 3> momentum_ = file_.require_vector("p", "", quantity::momentum);
  std::optional<io::CsvColumn> id_ = file_.find("id"), species_ = file_.find("species"),
                               charge_ = file_.find(file_.find("charge_e") ? "charge_e" : "charge"),
                               weight_ = file_.find("weight");
  std::optional<io::CsvColumn> time_ = file_.find("time", quantity::time),
                               path_ = file_.find("path", quantity::length);
};

}  // namespace

std::pair<std::int64_t, std::int64_t> ParticleSource::take_round(std::int64_t largest,
                                                                 const parallel::Communicator& ranks) {
  const std::int64_t piece =
      std::min<std::int64_t>(std::llround(place_.round_size * static_cast<double>(largest)),
                             (place_.end - place_.next + ranks.size() - 1) / ranks.size());
  const auto start_of = [&, first = place_.next](int rank) {
    return std::min(first + rank * piece, place_.end);
  };
  place_.next = start_of(ranks.size());
  return {start_of(ranks.rank()), start_of(ranks.rank() + 1)};
}

std::unique_ptr<ParticleSource> open_particles(const ParticleSettings& settings, std::uint64_t seed,
                                               std::uint64_t stream, const parallel::Communicator& ranks,
                                               Log& log) {
  return ranks.make_together([&]() -> std::unique_ptr<ParticleSource> {
    if (std::holds_alternative<Beam>(settings.source)) {
      return std::make_unique<BeamSource>(settings, RandomStream(seed, stream), ranks);
    }
    return std::make_unique<FileSource>(settings, ranks, log);
  });
}

}  // namespace curlew::particles
