#pragma once

#include <functional>

#include "dg/access/energy_meter.hpp"
#include "signal/harmonic_inversion.hpp"
#include "simulation/model/field_model.hpp"
#include "support/meshes.hpp"

namespace curlew::test {

struct Problem {
  std::function<Mesh()> mesh;
  std::vector<MaterialSettings> materials;
  std::vector<BoundarySettings> boundaries;
  std::vector<SourceSettings> sources;
  Stepping stepping = Stepping::global;
  std::vector<TransportKind> halo;  ///< those that this rank allows
};

/// With the materials, boundaries and sources of a piece of a case file.
Problem problem_on(const std::function<Mesh()>& mesh, const std::string& toml);

MaterialSettings material_in(int region, Material material);
/// `keys` are any others of that type of wall, each after a comma.
BoundarySettings walls_on(const std::vector<std::string>& surfaces, const std::string& type,
                          const std::string& keys = "");

SourceSettings dipole_at(const Point& position, const Point& direction, const Band& band);

/// A rough box with three media, one of them in a single corner, and every kind of wall.
Problem mixed_problem(std::array<int, 3> cells, unsigned seed = 1);

/// Fields in SI, at a position in metres and a time in seconds.
using ExactFields = std::function<EH<double>(const Point& position, double time)>;

/// A mode of the metal cube from 0 to 1 in which all six components take part.
EH<double> cube_mode(const Point& position, double time);

/// A FieldModel that a test steps and samples by hand. Every rank of the group must make each call.
class Rig : Immovable {
 public:
  Rig(const Problem& problem, const Scheme& scheme, Backend backend,
      const Communicator& ranks = Communicator::world());

  Solver& solver() { return solver_; }
  /// The step that the solver would choose.
  double time_step() const { return model_.limit.seconds; }

  void start_from(const ExactFields& fields);
  void start_from_noise();
  void take_steps(int steps);
  void run_to(double end_time);

  double energy() const { return meter_.total_joules(); }
  EH<double> sample(const Point& position) const;
  /// The fields at a point after each of so many more steps.
  std::vector<EH<double>> trace(const Point& position, int steps);
  /// Those that ring at a few points within 0.5 m of `centre`, for so long once the sources have ended.
  std::vector<Resonance> resonances(const Band& band, double seconds, const Point& centre);
  /// The root mean square of the error in E and Z0 H over the mesh.
  double error_from(const ExactFields& fields) const;
  /// E and Z0 H at every node, in the order of the whole mesh. Only the root's is whole.
  std::vector<double> all_values() const;

 private:
  std::vector<double> record(const std::vector<Point>& positions, int steps);

  Log log_;
  Resumption plan_;
  FieldModel model_;
  Solver& solver_ = *model_.solver;
  EnergyMeter meter_{solver_};
  double time_ = 0;
  double quiet_from_ = 0;
};

/// The largest difference over the largest value. NaN anywhere gives NaN.
double relative_difference(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace curlew::test
