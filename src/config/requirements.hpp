// What a feature needs of a run, as plain data. Drivers add these up, and name no feature.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/band.hpp"
#include "core/group_name.hpp"
#include "core/vec3.hpp"

namespace curlew::config {

/// A file in the output folder.
struct ResultFile {
  std::string name;  ///< with its ending. A .pvd stands for its frames too, and .snp for any count of ports.
  double bytes = 0;

  std::string stem() const { return name.substr(0, name.rfind('.')); }
};

/// What a result needs before a run without an end time may stop.
enum class Ending {
  any,
  after_ringing,  ///< some ring-down after the sources have ended
  after_decay,    ///< the decay of the fields, since it is a DFT
  after_trials    ///< enough rounds of trial fields, which take the place of sources
};

/// How a feature's results depend on the shape of the sources' pulse.
enum class PulseDependence {
  none,          ///< they are spectra, divided by the pulse's
  if_cut_short,  ///< likewise, but only if the fields have decayed by the end
  full
};

/// Sizes are forecasts, in bytes.
struct Requirements {
  std::string name;
  std::string remedy;  ///< what would make the sizes smaller, such as `a longer "every"`
  std::vector<ResultFile> results;
  double checkpoint_bytes = 0;
  double device_bytes = 0, host_bytes = 0;  ///< totals, which are divided among the ranks
  double root_bytes = 0;                    ///< on the first rank's host
  double frames_in_time = 0;                ///< how many field frames, which show the particles too
  bool is_comparable = false;               ///< whether `curlew converge` can compare its results

  std::optional<Band> band;                ///< the frequencies that it drives or measures
  double lowest_result_hertz = INFINITY;   ///< which matters where the band starts at 0 Hz
  bool needs_double_precision = false;     ///< unless the case names a precision
  bool needs_constant_background = false;  ///< a medium without poles around the model
  Ending ending = Ending::any;
  double ringing_seconds = 0;  ///< how long it records after the sources, if that is fixed
  PulseDependence pulse_dependence = PulseDependence::full;  ///< which counts only if it has `results`
  bool follows_the_bunch = false;  ///< it needs the fields only in a window that moves with a bunch
  bool lags_the_pulse = false;     ///< it drives a copy of the pulse whose carrier lags

  std::vector<GroupName> surfaces;  ///< the mesh's surfaces that it uses
  /// The partition constraint on `surfaces`: both sides of each face on one rank, or everything on one rank.
  enum class Partition { free, faces_uncut, on_one_rank } partition = Partition::free;
  std::optional<Point> position;             ///< a point that the mesh must hold
  std::optional<std::array<Point, 2>> line;  ///< the ends of a line along which it integrates the fields
};

/// A place where power leaves the fields, on all ranks together.
struct SinkSize {
  enum class Kind { medium, walls, exits } kind;
  double values = 0;  ///< of the fields there, at one instant
  double delay = 0;   ///< the time that a wave takes to cross it, in seconds
};

/// What the sizes depend on, beside a feature's own settings. What is not yet known is 0.
struct RunSize {
  double elements = 0;
  double duration = 0, step = 0;  ///< in seconds
  std::vector<double> particles;  ///< the count in each set
  double nodes = 0;
  double real_bytes = 0;  ///< of one number, in the solver's precision
  int columns = 1;        ///< how many turns advance together
  std::vector<SinkSize> sinks;

  /// The number of output instants, at intervals of `every` seconds or else at each step.
  double instants(const std::optional<double>& every) const {
    const double interval = std::max(every.value_or(0), step);
    return 1 + (interval > 0 ? std::ceil(duration / interval) : 0);
  }
  /// The size of a VTK frame. Each node has its position, its number, and `sets` sets of E and H.
  double frame_bytes(int sets) const { return nodes * (28 + 6 * sets * real_bytes); }
};

/// A number takes about 18 bytes with its comma. One with all 17 digits takes a few more, and a zero takes
/// two.
inline double table_bytes(double rows, double columns) { return 18 * rows * columns; }
/// In a .vtp file, each point has its position and its number too.
inline double point_bytes(double points, double values_each) { return 8 * points * (4 + values_each); }
/// What one more frame adds to the files that list it.
inline constexpr double frame_index_bytes = 2000;

inline std::string in_quotes(const std::string& name) { return '"' + name + '"'; }

}  // namespace curlew::config
