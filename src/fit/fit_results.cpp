#include "fit/fit_results.hpp"

namespace curlew::fit {
namespace {

using parallel::integer_column;
using parallel::table_columns;
using parallel::word_column;

const std::vector<std::string> axis_names{"u", "v"};

std::vector<io::ColumnSpec> track_columns(const std::vector<io::ColumnSpec>& first) {
  std::string parameters = "u_m,v_m,du,dv,qop_per_eV";
  constexpr std::array names{"u", "v", "du", "dv", "qop"};
  constexpr std::array metres{"", "_m", "_m2"}, per_ev{"", "_per_eV", "_per_eV2"};  // by their power
  for (int i = 0; i < fit_parameters; ++i) {
    for (int j = i; j < fit_parameters; ++j) {
      const int offsets = (i < 2 ? 1 : 0) + (j < 2 ? 1 : 0), curvatures = (i == 4 ? 1 : 0) + (j == 4 ? 1 : 0);
      parameters += fmt::format(",cov_{}_{}{}{}", names[i], names[j], metres[offsets], per_ev[curvatures]);
    }
  }
  return table_columns(
      table_columns(first, "charge,x_m,y_m,z_m,px_eV,py_eV,pz_eV,sigma_p_eV,chi2",
                    {integer_column("dof"), word_column("status", fit_status_names), integer_column("best")}),
      parameters);
}

void write_track(const FittedTrack& track, parallel::TableRows& row) {
  const auto& [charge, x, p, sigma_p, chi2, parameters, covariance, dof, status, is_best] = track;
  row(charge, x[0], x[1], x[2], p[0], p[1], p[2], sigma_p, chi2, dof, fit_status_names[status], is_best);
  for (const double parameter : parameters) row(parameter);
  for (int i = 0; i < fit_parameters; ++i) {
    for (int j = i; j < fit_parameters; ++j) row(covariance[i][j]);
  }
}

}  // namespace

FitResults::FitResults(const FitSettings& settings, const FitInput& input,
                       const std::filesystem::path& folder, const parallel::Communicator& ranks)
    : settings_(settings), input_(input) {
  std::vector<std::string> species;
  for (const particles::Species& each : settings.hypotheses) {
    if (std::ranges::count(species, each.name) == 0) species.push_back(each.name);
  }
  const io::ColumnSpec track = integer_column("track"), hypothesis = word_column("species", species);
  const double each = static_cast<double>(settings.hypotheses.size()) * ranks.size();
  tracks_.emplace(folder / settings.name, settings.format, track_columns({track, hypothesis}),
                  each * static_cast<double>(input.guesses.size()), ranks);

  constexpr std::string_view residuals = "residual_m,pull,unbiased_residual_m,unbiased_sigma_m,weight";
  const double rows = each * static_cast<double>(input.hits.size());
  if (settings.wires) {
    wires_.emplace(folder / wire_residuals(settings.name), settings.format,
                   table_columns({track, hypothesis, integer_column("wire")}, residuals), rows, ranks);
  }
  if (settings.planes) {
    planes_.emplace(
        folder / plane_residuals(settings.name), settings.format,
        table_columns({track, hypothesis, integer_column("plane"), word_column("axis", axis_names)},
                      residuals),
        rows, ranks);
  }
}

void FitResults::add(const Fits& fits) {
  tracks_.value().append(fits.end() - fits.first(), [&](std::int64_t index, parallel::TableRows& row) {
    const std::int64_t track = fits.first() + index;
    for (int hypothesis = 0; hypothesis < std::ssize(settings_.hypotheses); ++hypothesis) {
      row(input_.track_numbers[track], settings_.hypotheses[hypothesis].name);
      write_track(fits.fitted(track, hypothesis), row);
    }
  });
  if (wires_) add_residuals(fits, false, *wires_);
  if (planes_) add_residuals(fits, true, *planes_);
}

void FitResults::add_residuals(const Fits& fits, bool of_planes, parallel::TableWriter& table) const {
  table.append(fits.end() - fits.first(), [&](std::int64_t index, parallel::TableRows& row) {
    const std::int64_t track = fits.first() + index;
    for (int hypothesis = 0; hypothesis < std::ssize(settings_.hypotheses); ++hypothesis) {
      if (fits.result(track, hypothesis).status != FitStatus::converged) continue;
      const std::span<const HitResult> hits = fits.hits(track, hypothesis);
      for (int hit = 0; hit < std::ssize(hits); ++hit) {
        const std::int32_t sensor = input_.hits[input_.guesses[track].first_hit + hit].sensor;
        if ((sensor >= input_.wire_count) != of_planes) continue;
        row(input_.track_numbers[track], settings_.hypotheses[hypothesis].name,
            input_.sensor_numbers[sensor]);
        if (of_planes) row(axis_names[(sensor - input_.wire_count) % 2]);
        const HitResult& own = hits[hit];
        row(own.residual, fits.pull(track, hypothesis, hit), own.unbiased_residual, own.unbiased_sigma,
            own.weight);
      }
    }
  });
}

void FitResults::serialize(const checkpoint::State& state) {
  for (const auto& [name, table] :
       {std::pair{"tracks", &tracks_}, {"wires", &wires_}, {"planes", &planes_}}) {
    if (*table) {
      (*table)->lend([&state, own = name](const std::filesystem::path& path) { state.file(own, path); });
    }
  }
}

void FitResults::commit() {
  for (std::optional<parallel::TableWriter>* table : {&tracks_, &wires_, &planes_}) {
    if (*table) (*table)->commit();
  }
}

}  // namespace curlew::fit
