#include <numeric>

#include "core/text.hpp"
#include "io/columns/column_file.hpp"
#include "parallel/threaded_rows.hpp"
#include "particles/beams/stored_source.hpp"
#include "particles/particle_case.hpp"

namespace curlew::particles {
namespace {

template <class File>
class FileSource final : public ParticleSource {
 public:
  FileSource(File file, const std::filesystem::path& path, double delay, const ParticleSourceSetup& setup)
      : ParticleSource(setup), delay_(delay), file_(std::move(file)) {
    place_ = {file_.begin(), file_.end()};
    if (!usual_ && !species_) {
      throw InputError(setup.settings.origin,
                       R"(the file has no column "species". Give "species", or "charge" and "mass".)");
    }
    file_.pass_over("status");  // so that an earlier run's column causes no warning
    if (const std::vector<std::string> unread = file_.unread_columns(); !unread.empty()) {
      setup.log.warn(
          fmt::format("{}: the columns {} are skipped. Beside position and momentum, curlew reads id, "
                      "species, charge, weight, time and path.",
                      path.string(), listed(unread, "and")));
    }
  }

  ParticleBatch* next() override {
    if (place_.next >= place_.end) return nullptr;
    const std::pair range = take_round(File::usual_piece);
    setup_.ranks.together([&] { read(file_, range.first, range.second); });
    const std::vector<std::int64_t> counts = setup_.ranks.all_gather<std::int64_t>(std::ssize(batch_.labels));
    const std::int64_t first_number =
        std::reduce(counts.begin(), counts.begin() + setup_.ranks.rank(), place_.particles);
    place_.particles = std::reduce(counts.begin(), counts.end(), place_.particles);
    if constexpr (std::is_same_v<File, io::CsvFile>) join_lists(first_number);
    return &batch_;
  }

  void read_ahead() noexcept override {
    const auto [from, to] = next_round(File::usual_piece);
    try {
      file_.load(from, to);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `next` will meet it again, on all
                                       // ranks together
    }
  }

 private:
  struct Row {
    Kinematics<double> state;
    ParticleLabel label;
  };

  void put(std::int64_t index, std::int64_t number, const Row& row) {
    batch_.set(index, number, row.state, {id_ ? row.label.id : number, row.label.species, row.label.weight});
  }

  /// A binary table's rows have known places, and go straight there.
  void read(const io::ColumnFile& file, std::int64_t from, std::int64_t to) {
    file.load(from, to);
    batch_.resize(to - from);
    parallel::for_each_piece(omp_get_max_threads(), from, to,
                             [&](std::size_t /*piece*/, std::int64_t number, std::int64_t end) {
                               const Species* last = nullptr;
                               file.for_each_row(number, end, [&](const io::ColumnRow& row) {
                                 const Row own = parse(row, last);
                                 last = own.label.species;
                                 put(number - from, number, own);
                                 ++number;
                               });
                             });
  }

  /// A text's rows wait in lists, until it is known how many come before them.
  void read(const io::CsvFile& file, std::int64_t from, std::int64_t to) {
    parallel::parse_rows(file, from, to, lists_, [&](const io::CsvRow& row, std::vector<Row>& list) {
      list.push_back(parse(row, list.empty() ? nullptr : list.back().label.species));
    });
    firsts_ = {0};
    for (const std::vector<Row>& list : lists_) firsts_.push_back(firsts_.back() + std::ssize(list));
    batch_.resize(firsts_.back());
  }

  void join_lists(std::int64_t first_number) {
#pragma omp parallel for schedule(static)
    for (std::size_t piece = 0; piece < lists_.size(); ++piece) {
      for (std::int64_t index = firsts_[piece]; const Row& row : lists_[piece]) {
        put(index, first_number + index, row);
        ++index;
      }
    }
  }

  const Species* species_in(const auto& row, const Species* last) const {
    if (!species_ && !charge_) return &*usual_;
    const std::string_view name = species_ ? row.text(*species_) : std::string_view(custom_species);
    if (!charge_ && last != nullptr && last->name == name) return last;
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

  Row parse(const auto& row, const Species* last_species) const {
    const auto vector = [&](const std::array<io::TableColumn, 3>& columns) {
      return Point{row.number(columns[0]), row.number(columns[1]), row.number(columns[2])};
    };
    return {{vector(position_), vector(momentum_), path_ ? row.number(*path_) : 0,
             delay_ + (time_ ? si::c0 * row.number(*time_) : 0)},
            {id_ ? row.integer(*id_) : 0, species_in(row, last_species), weight_ ? row.number(*weight_) : 1}};
  }

  const std::optional<Species>& usual_ = setup_.settings.species;
  double delay_;
  File file_;
  std::vector<std::vector<Row>> lists_;
  std::vector<std::int64_t> firsts_;  // of each list, in the batch
  std::array<io::TableColumn, 3> position_ = file_.require_vector("", "", quantity::length);
  std::array<io::TableColumn, 3> momentum_ = file_.require_vector("p", "", quantity::momentum);
  std::optional<io::TableColumn> id_ = file_.find("id"), species_ = file_.find("species"),
                                 charge_ = file_.find(file_.find("charge_e") ? "charge_e" : "charge"),
                                 weight_ = file_.find("weight");
  std::optional<io::TableColumn> time_ = file_.find("time", quantity::time),
                                 path_ = file_.find("path", quantity::length);
};

ParticleSourceRecipe read_particle_file(const config::Table& table, const std::optional<Species>& /*usual*/) {
  const std::filesystem::path path = table["file"].path();
  const double delay = si::c0 * table["delay"].quantity(quantity::time);
  const auto open = [path, delay](const ParticleSourceSetup& setup) -> std::unique_ptr<ParticleSource> {
    const std::optional<BeamFormat> format = beam_format_of(path, setup.settings.origin);
    if (!format) {
      return std::visit(
          [&]<class File>(File file) -> std::unique_ptr<ParticleSource> {
            return std::make_unique<FileSource<File>>(std::move(file), path, delay, setup);
          },
          io::open_table(path, setup.settings.origin,
                         {"id", "species", "charge", "weight", "x", "y", "z", "px", "py", "pz"}));
    }
    const auto read = format == BeamFormat::astra ? read_astra : read_openpmd_beam;
    return std::make_unique<StoredSource>(read(path, setup.settings.species, setup.settings.origin), delay,
                                          setup);
  };
  return {.input_files = {path},
          .format = io::format_of_table(path),
          .origin = table["file"].origin(),
          .open = open};
}

}  // namespace

ParticleSourceType particle_file() {
  return {.keys = {{.name = "file",
                    .kind = "path",
                    .help = "The initial positions and momenta, as a table in text or HDF5, or in openPMD's "
                            "or ASTRA's format.",
                    .excludes = {"position", "momentum", "kinetic_energy", "direction", "count",
                                 "position_spread", "momentum_spread", "regions", "surfaces", "velocity",
                                 "temperature", "weight", "density", "current"}},
                   {.name = "delay",
                    .kind = "time",
                    .help = "Added to the start times in `file`.",
                    .fallback = "0",
                    .excludes = {"position", "regions", "surfaces"}}},
          .read = read_particle_file,
          .may_name_species = true};
}

}  // namespace curlew::particles
