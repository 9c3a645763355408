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

void write_track(fmt::appender out, const Guess& guess, FitResult result, bool is_best) {
  const bool is_fitted = result.status == FitStatus::converged;
  const auto write = [&](double value) { fmt::format_to(out, FMT_COMPILE(",{}"), is_fitted ? value : NAN); };
  const FitFrame frame(guess);
  const FitVector& p = result.parameters;
  const Point position = frame.position_at(p);
  const Vec3<double> momentum = frame.momentum_at(p);
  for (const double value :
       {std::copysign(1.0, p.at[4]), position.x, position.y, position.z, momentum.x, momentum.y, momentum.z,
        norm(momentum) * std::sqrt(result.covariance[4].at[4]) / std::abs(p.at[4]), result.chi2}) {
    write(value);
  }
  fmt::format_to(out, ",{},{},{:d}", std::max(0, guess.hit_count - fit_parameters),
                 fit_status_names[static_cast<int>(result.status)], is_best);
  const auto unit = [&](int i) { return i == 4 ? 1 / frame.momentum : 1; };
  for (int i = 0; i < fit_parameters; ++i) write(p.at[i] * unit(i));
  for (int i = 0; i < fit_parameters; ++i) {
    for (int j = i; j < fit_parameters; ++j) write(result.covariance[i].at[j] * unit(i) * unit(j));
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
  tracks_.append(rows_of([&](fmt::appender out, const std::string& start, std::int64_t track,
                             int hypothesis) {
    fmt::format_to(out, "{}", start);
    write_track(out, input.guesses[track], fits.result(track, hypothesis), fits.best(track) == hypothesis);
  }));
  residuals_.append(
      rows_of([&](fmt::appender out, const std::string& start, std::int64_t track, int hypothesis) {
        if (fits.result(track, hypothesis).status != FitStatus::converged) return;
        const Guess& guess = input.guesses[track];
        const Hit* hit = &input.hits[guess.first_hit];
        // The fit follows the hits a little, so its residuals are narrower than their errors.
        const double narrowing = std::sqrt(1 - 1.0 * fit_parameters / guess.hit_count);
        for (const double residual : fits.residuals(track, hypothesis)) {
          fmt::format_to(out, FMT_COMPILE("{},{},{},{}\n"), start, input.wire_numbers[hit->wire], residual,
                         residual / (narrowing * hit->sigma));
          ++hit;
        }
      }));
}

}  // namespace curlew::fit
