#include "fit/fit_results.hpp"

#include <fmt/compile.h>

#include "parallel/threaded_rows.hpp"

namespace curlew::fit {
namespace {

std::string track_heading() {
  std::string heading =
      "track,species,charge,x_m,y_m,z_m,px_eV,py_eV,pz_eV,sigma_p_eV,chi2,dof,status,best,u_m,v_m,du,dv,qop_"
      "per_eV";
  constexpr std::array names{"u", "v", "du", "dv", "qop"};
  constexpr std::array metres{"", "_m", "_m2"}, per_ev{"", "_per_eV", "_per_eV2"};  // by their power
  for (int i = 0; i < fit_parameters; ++i) {
    for (int j = i; j < fit_parameters; ++j) {
      const int offsets = (i < 2 ? 1 : 0) + (j < 2 ? 1 : 0), curvatures = (i == 4 ? 1 : 0) + (j == 4 ? 1 : 0);
      heading += fmt::format(",cov_{}_{}{}{}", names[i], names[j], metres[offsets], per_ev[curvatures]);
    }
  }
  return heading + "\n";
}

void write_track(fmt::appender out, const FittedTrack& track) {
  // A NaN with a sign would be written with it.
  const auto write = [&](double value) {
    fmt::format_to(out, FMT_COMPILE(",{}"), std::isnan(value) ? NAN : value);
  };
  write(track.charge);
  std::ranges::for_each(track.position, write);
  std::ranges::for_each(track.momentum, write);
  write(track.sigma_p);
  write(track.chi2);
  fmt::format_to(out, ",{},{},{:d}", track.dof, fit_status_names[track.status], track.is_best);
  std::ranges::for_each(track.parameters, write);
  for (int i = 0; i < fit_parameters; ++i) {
    for (int j = i; j < fit_parameters; ++j) write(track.covariance[i][j]);
  }
  *out++ = '\n';
}

}  // namespace

FitResults::FitResults(const FitSettings& settings, const FitInput& input, const Fits& fits,
                       const std::filesystem::path& folder, const parallel::Communicator& ranks)
    : tracks_(folder / (settings.name + ".csv"), track_heading(), ranks),
      residuals_(folder / (settings.name + "_residuals.csv"), "track,species,wire,residual_m,pull\n", ranks) {
  const auto rows_of = [&](const auto& write) {
    return ranks.make_together([&] {
      return parallel::format_rows(std::ssize(input.guesses), [&](std::int64_t track, fmt::appender out) {
        for (int hypothesis = 0; hypothesis < std::ssize(settings.hypotheses); ++hypothesis) {
          write(out, fmt::format("{},{}", input.track_numbers[track], settings.hypotheses[hypothesis].name),
                track, hypothesis);
        }
      });
    });
  };
  tracks_.append(
      rows_of([&](fmt::appender out, const std::string& start, std::int64_t track, int hypothesis) {
        fmt::format_to(out, "{}", start);
        write_track(out, fits.fitted(track, hypothesis));
      }));
  residuals_.append(
      rows_of([&](fmt::appender out, const std::string& start, std::int64_t track, int hypothesis) {
        if (fits.result(track, hypothesis).status != FitStatus::converged) return;
        const Hit* const hits = &input.hits[input.guesses[track].first_hit];
        for (int hit = 0; const double residual : fits.residuals(track, hypothesis)) {
          fmt::format_to(out, FMT_COMPILE("{},{},{},{}\n"), start, input.wire_numbers[hits[hit].wire],
                         residual, fits.pull(track, hypothesis, hit));
          ++hit;
        }
      }));
}

}  // namespace curlew::fit
