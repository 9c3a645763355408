#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include "call.hpp"

namespace curlew::python {
namespace {

template <class T>
using List = nb::ndarray<T, nb::ndim<1>, nb::device::cpu>;

template <class T>
Column<T> column_of(const List<T>& list, std::size_t count) {
  if (list.shape(0) != count) throw nb::value_error("the arrays differ in length");
  return {list.data(), list.stride(0)};
}

template <class T>
StateColumns<T> states_of(const std::array<List<T>, 8>& lists, std::size_t count) {
  const auto own = [&](int i) { return column_of(lists[i], count); };
  return {{own(0), own(1), own(2)}, {own(3), own(4), own(5)}, own(6), own(7)};
}

void swim_arrays(const Case& setup, const Call& call, const List<const double>& charge,
                 const List<const double>& mass, const std::array<List<const double>, 8>& starts,
                 const std::array<List<double>, 8>& ends, const List<std::uint8_t>& statuses) {
  const std::size_t count = statuses.shape(0);
  const ParticleColumns particles{
      static_cast<std::ptrdiff_t>(count), column_of(charge, count), column_of(mass, count),
      states_of(starts, count),           states_of(ends, count),   column_of(statuses, count)};
  const nb::gil_scoped_release unlocked;
  swim_columns(setup, particles, call.options());
}

Table table_of_hits(const std::vector<FittedHit>& hits) {
  std::vector<double> cells;
  for (const auto& [residual, pull, unbiased_residual, unbiased_sigma, weight] : hits) {
    cells.insert(cells.end(), {residual, pull, unbiased_residual, unbiased_sigma, weight});
  }
  return table_of(std::move(cells), 5);
}

/// The tracks come in the order of the columns of a fit's table, without its first two. The wires' hits and
/// the planes' follow.
std::tuple<Table, Table, Table> fit_arrays(const Case& setup, const Call& call, const Rows<6>& wires,
                                           const Rows<7>& guesses, const Rows<4>& hits, const Rows<9>& planes,
                                           const Rows<6>& plane_hits, std::vector<std::string> hypotheses,
                                           std::optional<bool> outliers) {
  FitProblem problem{.hypotheses = std::move(hypotheses), .outliers = outliers};
  const auto vector_at = [](const auto& rows, std::size_t i, int first) {
    return Vector{rows(i, first), rows(i, first + 1), rows(i, first + 2)};
  };
  for (std::size_t i = 0; i < wires.shape(0); ++i) {
    problem.wires.push_back({vector_at(wires, i, 0), vector_at(wires, i, 3)});
  }
  for (std::size_t i = 0; i < guesses.shape(0); ++i) {
    problem.guesses.push_back({guesses(i, 0), vector_at(guesses, i, 1), vector_at(guesses, i, 4)});
  }
  for (std::size_t i = 0; i < hits.shape(0); ++i) {
    problem.hits.push_back({std::llround(hits(i, 0)), std::llround(hits(i, 1)), hits(i, 2), hits(i, 3)});
  }
  for (std::size_t i = 0; i < planes.shape(0); ++i) {
    problem.planes.push_back({vector_at(planes, i, 0), vector_at(planes, i, 3), vector_at(planes, i, 6)});
  }
  for (std::size_t i = 0; i < plane_hits.shape(0); ++i) {
    problem.plane_hits.push_back({std::llround(plane_hits(i, 0)), std::llround(plane_hits(i, 1)),
                                  plane_hits(i, 2), plane_hits(i, 3), plane_hits(i, 4), plane_hits(i, 5)});
  }
  const FitSolution solution = [&] {
    const nb::gil_scoped_release unlocked;
    return fit_tracks(setup, problem, call.options());
  }();

  std::vector<double> tracks;
  for (const auto& [charge, x, p, sigma_p, chi2, parameters, covariance, dof, status, is_best] :
       solution.tracks) {
    tracks.insert(tracks.end(), {charge, x[0], x[1], x[2], p[0], p[1], p[2], sigma_p, chi2, 1.0 * dof,
                                 1.0 * status, is_best ? 1.0 : 0.0});
    tracks.insert(tracks.end(), parameters.begin(), parameters.end());
    for (int i = 0; i < 5; ++i) tracks.insert(tracks.end(), covariance[i].begin() + i, covariance[i].end());
  }
  return {table_of(std::move(tracks), 32), table_of_hits(solution.hits), table_of_hits(solution.plane_hits)};
}

}  // namespace

void add_tracking(nb::module_& module) {
  module.def("swim", swim_arrays);
  module.def("fit", fit_arrays);
  module.def("swim_statuses", swim_statuses);
  module.def("fit_statuses", fit_statuses);
  module.def("charge_and_mass", [](const std::string& species) {
    const Particle particle = particle_of(species);
    return std::pair(particle.charge, particle.mass);
  });
}

}  // namespace curlew::python
