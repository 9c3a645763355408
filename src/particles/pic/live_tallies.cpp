#include "particles/pic/live_tallies.hpp"

#include <numeric>

#include "parallel/gather.hpp"
#include "tally/particle_types.hpp"
#include "tally/scoring/tally_files.hpp"

namespace curlew::particles {
namespace {

constexpr int batches = LiveTally::batches;

/// The mean's relative error, from batches of unequal sizes.
double relative_error(std::span<const double> sums, std::span<const double> histories) {
  const auto used = static_cast<double>(std::ranges::count_if(histories, [](double n) { return n > 0; }));
  const double count = std::reduce(histories.begin(), histories.end());
  const double mean = std::reduce(sums.begin(), sums.end()) / count;
  if (used < 2) return NAN;
  if (mean == 0) return 0;
  double spread = 0;
  for (int batch = 0; batch < batches; ++batch) {
    if (histories[batch] > 0) {
      spread += histories[batch] * std::pow(sums[batch] / histories[batch] / mean - 1, 2);
    }
  }
  return std::sqrt(spread / ((used - 1) * count));
}

}  // namespace

LiveTallies::LiveTallies(const PicSetup& setup, const Kinds& kinds, std::optional<mesh::Mesh> whole)
    : space_(setup.space) {
  if (whole) own_cells_.emplace(std::move(*whole));
  std::vector<LiveTally> views;
  for (const tally::TallySettings& own : setup.tallies) {
    Job& job = jobs_.emplace_back(Job{own});
    if (!std::holds_alternative<tally::SolverCells>(own.cells)) {
      job.cells.emplace(own.cells, space_.device, space_.ranks, setup.log);
    }
    space_.ranks.together([&] { prepare(job, setup.sets, kinds); });
    views.push_back(job.view);
  }
  space_.ranks.together([&] { views_ = tables_.keep(views); });
}

void LiveTallies::prepare(Job& job, const std::vector<ParticleSettings>& sets, const Kinds& kinds) {
  const tally::TallySettings& settings = job.settings;
  const auto type_of = [](const Kinds::Kind& kind) {
    return tally::particle_type_of(kind.species.name).value_or(0);
  };
  job.counts_kind =
      kinds.where([&](const Kinds::Kind& kind) { return settings.scores(sets[kind.set].name); });
  for (const Kinds::Kind& kind : kinds.all()) {
    if (settings.scores(sets[kind.set].name)) job.types |= std::uint64_t{1} << type_of(kind);
  }
  const auto takes = kinds.where([&](const Kinds::Kind& kind) {
    return settings.scores(sets[kind.set].name) && (settings.type_bits() >> type_of(kind) & 1) != 0;
  });

  LiveTally& view = job.view = {.on = LiveTally::On::own_elements,
                                .cells = space_.part.size(),
                                .sagitta = Bounds::infinity,
                                .takes = tables_.keep(takes).data(),
                                .energy_edges = tables_.keep(settings.energy_edges).data(),
                                .bins = std::max(0, static_cast<int>(settings.energy_edges.size()) - 1)};
  if (job.cells) {
    const auto* const grid = std::get_if<tally::GridCells>(&job.cells->view());
    view.on = grid != nullptr ? LiveTally::On::grid : LiveTally::On::mesh;
    if (grid != nullptr) view.grid = *grid;
    if (grid == nullptr) view.mesh = std::get<tally::MeshCells>(job.cells->view());
    view.cells = job.cells->count();
    view.sagitta = job.cells->sagitta();
  }
  if (const auto& response = settings.response) {
    view.response = {tables_.keep(response->energies).data(), tables_.keep(response->values).data(),
                     static_cast<int>(response->values.size()), response->is_logarithmic};
  }
  job.sums = device::Buffer<double>::zeros(
      space_.device, static_cast<std::size_t>(view.first_bin() + view.bins) * view.cells * batches);
  view.sums = job.sums.data();
}

void LiveTallies::count_history(std::int64_t id, int kind) {
  for (Job& job : jobs_) job.histories[LiveTally::batch_of(id)] += job.counts_kind[kind];
}

void LiveTallies::serialize(const checkpoint::State& state) {
  for (int number = 0; Job & job : jobs_) {
    const checkpoint::State own = state / std::to_string(number++);
    own.sums("histories", job.histories);
    const std::span sums(job.sums.data(), job.sums.size());
    if (job.cells) {
      own.sums("sums", sums);
      continue;
    }
    const auto start_of = [](int element) { return std::int64_t{element} * batches; };
    own.rows<double>(
        "sums",
        {{sums, checkpoint::RowLayout::of(
                    checkpoint::all_elements_of(space_.part), start_of,
                    {{job.view.first_bin() + job.view.bins, start_of(job.view.cells)}, {batches, 1}})}});
  }
}

tally::Estimate LiveTallies::estimate(const Job& job, std::span<double> sums, const Batches& histories,
                                      double run) const {
  const parallel::Communicator& ranks = space_.ranks;
  if (job.cells) ranks.sum_to_root(sums);
  // Each of the solver's elements is scored on its own rank. Other cells have been summed on the root.
  struct Score {
    int cell;
    double length, error;
  };
  std::vector<Score> scores;
  Batches whole{};
  for (int cell = 0; cell < job.view.cells && (!job.cells || ranks.is_root()); ++cell) {
    const std::span<const double> own = sums.subspan(std::size_t{batches} * cell, batches);
    scores.push_back({job.cells ? cell : space_.part.elements[cell].number.value(),
                      std::reduce(own.begin(), own.end()),
                      job.settings.has_errors ? relative_error(own, histories) : NAN});
    std::transform(own.begin(), own.end(), whole.begin(), whole.begin(), std::plus());
  }
  ranks.sum_to_root(whole);
  scores = gathered_at_root(ranks, std::move(scores));
  if (!job.cells) std::ranges::sort(scores, {}, &Score::cell);

  tally::Estimate result{{}, {}, job.settings.has_errors ? relative_error(whole, histories) : NAN};
  for (std::int32_t index = 0; index < std::ssize(scores); ++index) {
    const tally::Cells::Row row = cells_of(job).row(index);
    result.values.push_back(scores[row.cell].length / (row.volume * run));
    result.relative_errors.push_back(scores[row.cell].error);
  }
  return result;
}

void LiveTallies::write(const std::filesystem::path& folder, Log& log) {
  for (const Job& job : jobs_) {
    Batches histories = job.histories;
    for (double& count : histories) count = space_.ranks.sum(count);
    tally::TallyResult result{
        job.settings.histories.value_or(std::llround(std::reduce(histories.begin(), histories.end())))};
    std::vector<double> sums = space_.ranks.make_together([&] { return job.sums.to_host(); });
    const auto quantity = [&](std::size_t number) {
      const std::size_t size = std::size_t{batches} * job.view.cells;
      return estimate(job, std::span(sums).subspan(number * size, size), histories,
                      std::max(1.0, static_cast<double>(result.histories)));
    };
    result.flux = quantity(0);
    if (job.settings.response) result.response = quantity(1);
    for (int bin = 0; bin < job.view.bins; ++bin) {
      result.spectrum.push_back(quantity(job.view.first_bin() + bin));
    }
    space_.ranks.on_root([&] {
      write_tally(job.settings, cells_of(job), result, folder);
      reports_.push_back(report_on(job.settings, cells_of(job), result, job.types, log));
    });
  }
}

void LiveTallies::add_to(results::Json& summary) const {
  for (const tally::TallyReport& report : reports_) report.add_to(summary);
}

}  // namespace curlew::particles
