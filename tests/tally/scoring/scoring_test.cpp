#include <fmt/format.h>

#include <random>

#include "core/constants.hpp"
#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/survey.hpp"
#include "support/environment.hpp"
#include "support/meshes.hpp"
#include "support/worst.hpp"
#include "tally/scoring/tally.hpp"

namespace curlew::test {
namespace {

using Random = std::mt19937;

double uniform(Random& random, double low = 0, double high = 1) {
  return std::uniform_real_distribution(low, high)(random);
}
Point any_point(Random& random, double low, double high) {
  return {uniform(random, low, high), uniform(random, low, high), uniform(random, low, high)};
}
Point any_direction(Random& random) {
  std::normal_distribution<double> normal;
  const Point direction{normal(random), normal(random), normal(random)};
  return 1 / norm(direction) * direction;
}

GridEdges even_grid(int cells, double low, double high) {
  std::vector<double> edges;
  for (int i = 0; i <= cells; ++i) edges.push_back(std::lerp(low, high, static_cast<double>(i) / cells));
  return {edges, edges, edges};
}

class Tallies : public OnEachBackend {
 protected:
  struct Scores {
    TallyResult result;
    std::vector<Cells::Row> rows;

    /// The weighted length in a cell, or in all.
    double length(std::size_t row) const {
      return result.flux.values[row] * rows[row].volume * static_cast<double>(result.histories);
    }
    double length() const {
      double sum = 0;
      for (std::size_t row = 0; row < rows.size(); ++row) sum += length(row);
      return sum;
    }
  };

  /// The segments' histories count up from 0.
  Scores score(const TallySettings& settings, const std::vector<Segment>& segments, bool is_double = true) {
    if (!device) device = GetParam() == Backend::cpu ? open_cpu() : open_gpu(0).device;
    ScoringRoom room;
    Log log;
    Tally tally(settings, is_double, room, *device, Communicator::world(), log);
    std::vector<std::int64_t> starts;
    for (std::int64_t i = 0; i < std::ssize(segments); ++i) starts.resize(segments[i].history + 1, i);
    starts.push_back(std::ssize(segments));
    tally.add({Buffer<Segment>(*device, segments).data(), starts});
    Scores scores{tally.result({std::ssize(starts) - 1, 0}, Communicator::world()), {}};
    for (int row = 0; row < tally.cells().count(); ++row) scores.rows.push_back(tally.cells().row(row));
    return scores;
  }

  MeshSettings saved(const Mesh& mesh, const std::function<Point(const Point&)>& move = std::identity()) {
    return {MeshFile{folder.write(fmt::format("{}.msh", files++), as_msh(mesh, move))}, {}};
  }

  /// `share_in(row, segment)` is found by clipping.
  void expect_as_clipped(const TallySettings& settings,
                         const std::function<double(int, const Segment&)>& share_in) {
    Random random(1);
    std::vector<Segment> segments;
    for (int history = 0; history < 150; ++history) {
      for (int pair = 0; pair <= history % 5; ++pair) {
        const Point start = any_point(random, -0.3, 1.3);
        segments.push_back({start, start + std::exp(uniform(random, -5, 1)) * any_direction(random),
                            std::exp(uniform(random, -12, 0)), 1, history, 1});
        segments.push_back({any_point(random, -0.3, 1.3), start, 1, 1, history, 1});
      }
    }
    const Scores in_double = score(settings, segments);
    const Scores in_single = score(settings, segments, false);
    Worst worst;
    for (int row = 0; row < std::ssize(in_double.rows); ++row) {
      std::vector<double> histories(150);
      for (const Segment& s : segments) {
        histories[s.history] += s.weight * norm(s.end - s.start) * share_in(row, s);
      }
      const double mean = std::reduce(histories.begin(), histories.end()) / 150;
      double variance = 0;
      for (const double own : histories) variance += (own - mean) * (own - mean) / (149 * 150);
      EXPECT_NEAR(in_double.length(row), 150 * mean, 1e-9 * 150 * mean) << row;
      EXPECT_NEAR(in_double.result.flux.relative_errors[row] * mean, std::sqrt(variance), 1e-9 * mean) << row;
      EXPECT_NEAR(in_single.length(row), 150 * mean, 1e-6) << row;
      EXPECT_NEAR(in_single.result.flux.relative_errors[row] * mean, std::sqrt(variance), 1e-8) << row;
      if (mean > 0) worst.note(in_double.length(row) / (150 * mean) - 1);
    }
    worst.shown_as("worst cell");
  }

  std::unique_ptr<Device> device;
  ScratchFolder folder;
  int files = 0;
};
CURLEW_ON_EACH_BACKEND(Tallies);

/// The share of a segment on which functions, which are linear and given at its ends, are none negative.
template <std::size_t count>
double share_where_positive(const std::array<double, count>& at_start,
                            const std::array<double, count>& at_end) {
  double from = 0;
  double to = 1;
  for (std::size_t i = 0; i < count; ++i) {
    if (at_start[i] < 0 && at_end[i] < 0) return 0;
    if (at_start[i] < 0) from = std::max(from, at_start[i] / (at_start[i] - at_end[i]));
    if (at_end[i] < 0) to = std::min(to, at_start[i] / (at_start[i] - at_end[i]));
  }
  return std::max(0.0, to - from);
}

double share_in_box(const Bounds& box, const Segment& segment) {
  const auto gaps = [&](const Point& p) {
    return std::array{p.x - box.min.x, p.y - box.min.y, p.z - box.min.z,
                      box.max.x - p.x, box.max.y - p.y, box.max.z - p.z};
  };
  return share_where_positive(gaps(segment.start), gaps(segment.end));
}

/// The unit cube in 4³ cells, less the elements whose centres are in a box.
Mesh cube_less(const Bounds& hole, double jitter) {
  Mesh mesh = TestBox{.cells = {4, 4, 4}, .jitter = jitter}();
  std::erase_if(mesh.tetrahedra, [&](const Tetrahedron& element) {
    return hole.contains(centroid_of(mesh.corners(element)));
  });
  for (Tetrahedron& element : mesh.tetrahedra) element.surfaces = {};
  return mesh;
}

constexpr Bounds notch{{0.25, 0.25, -1}, {0.75, 2, 2}};
constexpr Bounds gap{{0.25, -1, -1}, {0.5, 2, 2}};

TEST_P(Tallies, AgreeWithClippingOnAGrid) {
  const GridEdges edges{{{0, 0.1, 0.11, 0.5, 1}, {0, 0.25, 0.5, 0.75, 1}, {-0.2, 0.3, 0.9}}};
  expect_as_clipped({.cells = edges}, [&](int row, const Segment& segment) {
    const int i = row / 8, j = row / 2 % 4, k = row % 2;
    return share_in_box(
        {{edges[0][i], edges[1][j], edges[2][k]}, {edges[0][i + 1], edges[1][j + 1], edges[2][k + 1]}},
        segment);
  });
}

TEST_P(Tallies, AgreeWithClippingOnTetrahedra) {
  for (const Bounds& hole : {Bounds{}, notch, gap}) {
    const MeshSettings file = saved(cube_less(hole, 0.2));
    Log log;
    const Mesh mesh = load_mesh(file, log);
    expect_as_clipped({.cells = file}, [&](int row, const Segment& segment) {
      const Corners corners = mesh.corners(mesh.tetrahedra[row]);
      return share_where_positive(weights_in(corners, segment.start), weights_in(corners, segment.end));
    });
  }
}

/// Between points of a lattice twice as fine as the cube's cells and larger than it: so they lie in faces and
/// along edges, pass through vertices, and have no length.
std::vector<Segment> awkward_segments(Random& random, int margin) {
  const auto lattice = [&] {
    return static_cast<double>(static_cast<int>(random() % (9 + 2 * margin)) - margin) / 8;
  };
  std::vector<Segment> segments;
  for (int i = 0; i < 4000; ++i) {
    const Point start{lattice(), lattice(), lattice()};
    Point end{lattice(), lattice(), lattice()};
    for (int axis = 0; axis < 3; ++axis) end[axis] = random() % 3 == 0 ? start[axis] : end[axis];
    segments.push_back({start, end, uniform(random, 0.5, 1), 1, i / 2, 1});
  }
  return segments;
}

double length_in(const Bounds& box, const std::vector<Segment>& segments) {
  double sum = 0;
  for (const Segment& s : segments) sum += s.weight * norm(s.end - s.start) * share_in_box(box, s);
  return sum;
}

TEST_P(Tallies, NeverLoseLengthOrCountItTwice) {
  const Bounds cube{{0, 0, 0}, {1, 1, 1}};
  for (unsigned seed = 0; seed < 3; ++seed) {
    Random random(seed);
    const std::vector<Segment> segments = awkward_segments(random, 2);
    const double all = length_in(cube, segments);
    for (const bool is_double : {true, false}) {
      const double tolerance = is_double ? 1e-12 : 1e-8;
      EXPECT_NEAR(score({.cells = even_grid(4, 0, 1)}, segments, is_double).length() / all, 1, tolerance);
      EXPECT_NEAR(
          score({.cells = saved(TestBox{.cells = {4, 4, 4}, .seed = seed}())}, segments, is_double).length() /
              all,
          1, tolerance);
    }
    // The holes' own faces belong to the mesh.
    constexpr double e = 1e-14;
    EXPECT_NEAR(score({.cells = saved(cube_less(notch, 0))}, segments).length() +
                    length_in({{0.25 + e, 0.25 + e, 0}, {0.75 - e, 1, 1}}, segments),
                all, 1e-12 * all);
    EXPECT_NEAR(score({.cells = saved(cube_less(gap, 0))}, segments).length() +
                    length_in({{0.25 + e, 0, 0}, {0.5 - e, 1, 1}}, segments),
                all, 1e-12 * all);

    // Turned and moved, they are in the faces only to within rounding.
    const auto move = [](const Point& p) {
      return Point{0.6 * p.x - 0.8 * p.y + 3, 0.28 * (0.8 * p.x + 0.6 * p.y) - 0.96 * p.z,
                   0.96 * (0.8 * p.x + 0.6 * p.y) + 0.28 * p.z - 7};
    };
    std::vector<Segment> moved = segments;
    for (Segment& segment : moved) {
      std::tie(segment.start, segment.end) = std::pair(move(segment.start), move(segment.end));
    }
    EXPECT_NEAR(
        score({.cells = saved(TestBox{.cells = {4, 4, 4}, .seed = seed}(), move)}, moved).length() / all, 1,
        1e-11);
  }
}

TEST_P(Tallies, KeepTheShortestAndTheLightestSegments) {
  Random random(1);
  std::vector<Segment> tiny;
  for (int i = 0; i < 1000; ++i) {
    Point middle = any_point(random, 0.1, 0.9);
    for (int axis = 0; axis <= i % 3; ++axis) middle[axis] = 0.5;
    const Point half = 0.5e-10 * any_direction(random);
    tiny.push_back({middle - half, middle + half, 1, 1, i, 1});
  }
  for (const bool is_double : {true, false}) {
    for (const TallySettings& settings :
         {TallySettings{.cells = even_grid(4, 0, 1)}, {.cells = saved(cube_less({}, 0))}}) {
      EXPECT_NEAR(score(settings, tiny, is_double).length() / length_in({{0, 0, 0}, {1, 1, 1}}, tiny), 1,
                  is_double ? 1e-12 : 1e-7);
    }
    // As behind a shield: one history's weight falls by 1e-20 from cell to cell, and the other has none.
    std::vector<Segment> falling;
    falling.reserve(5);
    for (int i = 0; i < 4; ++i) {
      falling.push_back({{0, 0, 1.0 * i}, {0, 0, i + 0.7}, std::pow(1e-20, i), 1, 0, 1});
    }
    falling.push_back({{}, {}, 1, 1, 1, 1});
    const Scores scores = score({.cells = even_grid(4, 0, 4)}, falling, is_double);
    for (int i = 0; i < 4; ++i) {
      EXPECT_NEAR(scores.length(i) / std::pow(1e-20, i), 0.7, 1e-7);
      EXPECT_NEAR(scores.result.flux.relative_errors[i], 1, 1e-6);
    }
  }
  EXPECT_THAT(input_error_of([&] {
                score({.cells = even_grid(1, 0, 1)}, {{{}, {1, 1, 1}, 1e200, 1, 0, 1}});
              }),
              testing::HasSubstr("too large"));
}

TEST_P(Tallies, CountLengthOnceWherePiecesTouchWithoutMatching) {
  Mesh mesh = TestBox{.cells = {2, 4, 4}, .bounds = {{0, 0, 0}, {0.5, 1, 1}}}();
  const Mesh other = TestBox{.cells = {3, 3, 5}, .bounds = {{0.5, 0, 0}, {1, 1, 1}}}();
  for (Tetrahedron element : other.tetrahedra) {
    for (std::int32_t& vertex : element.vertices) vertex += static_cast<std::int32_t>(mesh.vertices.size());
    element.tag = ElementTag{mesh.size() + 1};
    mesh.tetrahedra.push_back(element);
  }
  mesh.vertices.insert(mesh.vertices.end(), other.vertices.begin(), other.vertices.end());
  Random random(1);
  const std::vector<Segment> segments = awkward_segments(random, 1);
  EXPECT_NEAR(score({.cells = saved(mesh)}, segments).length() / length_in({{0, 0, 0}, {1, 1, 1}}, segments),
              1, 1e-12);
}

TEST_P(Tallies, KeepWhatLiesInTheOuterFacesOfPiecesThatMeetAtEdges) {
  // A chequerboard's black cubes, with the noise that a mesher leaves.
  Mesh mesh = TestBox{.cells = {4, 4, 4}}();
  const auto is_black = [](const Point& p) {
    return static_cast<int>(std::floor(4 * p.x) + std::floor(4 * p.y) + std::floor(4 * p.z)) % 2 == 0;
  };
  std::erase_if(mesh.tetrahedra,
                [&](const Tetrahedron& element) { return !is_black(centroid_of(mesh.corners(element))); });
  for (Tetrahedron& element : mesh.tetrahedra) element.surfaces = {};
  Random random(1);
  for (Point& vertex : mesh.vertices) vertex = vertex + any_point(random, -1e-13, 1e-13);

  // Every face inside the board has a black cube on one side.
  std::vector<Segment> segments = awkward_segments(random, 0);
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const auto axis = static_cast<int>(i % 3);
    segments[i].start[axis] = segments[i].end[axis] = 0.25 * static_cast<double>(1 + random() % 3);
  }
  EXPECT_NEAR(score({.cells = saved(mesh)}, segments).length() / length_in({{0, 0, 0}, {1, 1, 1}}, segments),
              1, 1e-10);
}

TEST_P(Tallies, ResolveAFoilInSinglePrecision) {
  const GridEdges edges{{{0, 500, 500.00001, 1000}, {0, 1}, {0, 1}}};
  EXPECT_NEAR(
      score({.cells = edges}, {{{0, 0.5, 0.5}, {1000, 0.5, 0.5}, 1, 1, 0, 1}}, false).result.flux.values[1],
      1, 1e-6);
}

std::vector<Segment> rays_from(const Point& source, int count) {
  Random random(2);
  std::vector<Segment> rays(count);
  for (int i = 0; i < count; ++i) rays[i] = {source, source + 10.0 * any_direction(random), 1, 1, i, 1};
  return rays;
}

TEST_P(Tallies, FollowACurvedBoundary) {
  const Mesh ball = curved_ball(2, 2);
  const Scores scores = score({.cells = saved(ball)}, rays_from({}, 2000));
  // The quadratic ball is itself a little smaller than a true one.
  const double radius = std::cbrt(survey(ball).volume / (2 * two_pi / 3));
  fmt::print("mean ray over radius: {:.4f}\n", scores.length() / 2000 / radius);
  EXPECT_NEAR(scores.length() / 2000, radius, 4e-3);
}

TEST_P(Tallies, GiveAPointSourcesFluxWithHonestErrors) {
  const Point source{-0.3, 0.45, 0.6};
  const Scores scores = score({.cells = even_grid(12, 0, 1)}, rays_from(source, 300'000), false);
  double within_one = 0;
  double ratio = 0;
  for (std::size_t row = 0; row < scores.rows.size(); ++row) {
    double exact = 0;  // by Gauss's rule
    for (int corner = 0; corner < 8; ++corner) {
      const Point side{(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, (corner >> 2) - 0.5};
      const Point r = scores.rows[row].centre + 1 / (12 * std::sqrt(3.0)) * side - source;
      exact += 1 / (16 * two_pi * dot(r, r));
    }
    const double flux = scores.result.flux.values[row];
    ratio += flux / exact / 1728;
    within_one += std::abs(flux - exact) < flux * scores.result.flux.relative_errors[row] ? 1.0 / 1728 : 0;
  }
  fmt::print("flux over exact {:.4f}, within one sigma {:.3f}\n", ratio, within_one);
  EXPECT_NEAR(ratio, 1, 0.015);
  EXPECT_NEAR(within_one, 0.683, 0.05);
}

std::vector<Segment> random_walk(Random& random, std::size_t count, double stride) {
  std::vector<Segment> walk(count);
  for (Point at = any_point(random, 0, 1); Segment & segment : walk) {
    segment = {at, 0.99 * at + any_point(random, -stride, 1.01 * stride),
               random() % 4 == 0 ? std::pow(10, uniform(random, -40, 0)) : 1};
    at = norm(segment.end) < 1.7 ? segment.end : any_point(random, 0, 1);
  }
  return walk;
}

// Histories of all lengths return to their cells, with weights from 1e-40 to 1. Each is also scored alone.
TEST_P(Tallies, SquareEachHistorysWholeScoreInACell) {
  Random random(5);
  const std::vector<CellSettings> layouts{even_grid(9, 0, 1),
                                          saved(TestBox{.cells = {3, 3, 3}, .jitter = 0.2}())};
  for (int trial = 0; trial < 4; ++trial) {
    const bool is_double = trial / 2 == 0;
    const TallySettings alone{.cells = layouts[trial % 2], .has_errors = false};
    std::vector<Segment> segments;
    std::vector<double> sums, squares;
    constexpr int histories = 24;
    for (int history = 0; history < histories; ++history) {
      std::vector<Segment> own =
          random_walk(random, history % 8 == 3 ? 1500 : 1 + random() % 30, history % 3 == 0 ? 0.02 : 0.6);
      const Scores scores = score(alone, own, is_double);
      sums.resize(scores.rows.size());
      squares.resize(scores.rows.size());
      for (std::size_t row = 0; row < sums.size(); ++row) {
        sums[row] += scores.length(row);
        squares[row] += scores.length(row) * scores.length(row);
      }
      for (Segment& segment : own) segment.history = history;
      segments.insert(segments.end(), own.begin(), own.end());
    }
    const Scores all = score({.cells = alone.cells}, segments, is_double);
    Worst flux, errors;
    for (std::size_t row = 0; row < sums.size(); ++row) {
      if (sums[row] == 0) continue;
      flux.note(all.length(row) / sums[row] - 1);
      errors.note(std::pow(all.result.flux.relative_errors[row], 2) -
                  (histories * squares[row] / (sums[row] * sums[row]) - 1) / (histories - 1));
    }
    EXPECT_LT(flux.value(), 1e-14);
    EXPECT_LT(errors.value(), is_double ? 1e-13 : 1e-7);
  }
}

void tally_as_one_batch(std::span<const std::vector<Segment>> histories, Tally& tally, Device& device) {
  std::vector<Segment> segments;
  std::vector<std::int64_t> starts{0};
  for (const std::vector<Segment>& history : histories) {
    for (const Segment& segment : history) {
      segments.emplace_back(segment).history = static_cast<std::int32_t>(starts.size()) - 1;
    }
    starts.push_back(std::ssize(segments));
  }
  tally.add({Buffer<Segment>(device, segments).data(), starts});
}

// Long flights take a short cut once the sums have their layers, which is from the second batch on.
TEST_P(Tallies, AreTheSameToTheBitInOneBatchOrMany) {
  Random random(6);
  device = GetParam() == Backend::cpu ? open_cpu() : open_gpu(0).device;
  for (const bool is_double : {false, true}) {
    std::vector<std::vector<Segment>> histories;
    for (int history = 0; history < 400; ++history) {
      // The later ones overflow the log. Some go back along themselves, and some along a line of the grid.
      std::vector<Segment> own =
          random_walk(random, history < 200 ? 1 + history % 3 : 2 + random() % 40, 0.6);
      if (history % 5 == 0) own.push_back({own[0].end, own[0].start, 2});
      if (history % 7 == 0) {
        own.insert(own.end(), {{{0, 0.5, 0.5}, {1, 0.5, 0.5}, 1}, {{0.9, 0.51, 0.5}, {0.1, 0.51, 0.5}, 1}});
      }
      histories.push_back(own);
    }
    const auto in_batches_of = [&](std::size_t size) {
      const TallySettings settings{.cells = even_grid(22, 0, 1)};
      ScoringRoom room;
      Log log;
      Tally tally(settings, is_double, room, *device, Communicator::world(), log);
      for (std::size_t first = 0; first < histories.size(); first += size) {
        tally_as_one_batch(std::span(histories).subspan(first, size), tally, *device);
      }
      return tally.result({400, 0}, Communicator::world()).flux;
    };
    const Estimate whole = in_batches_of(400), pieces = in_batches_of(50);
    EXPECT_TRUE(whole.values == pieces.values);
    EXPECT_TRUE(whole.relative_errors == pieces.relative_errors);
    EXPECT_GT(whole.whole_relative_error, 0);
  }
}

TEST_P(Tallies, SortByEnergyAndTypeAndWeighByAResponse) {
  std::vector<Segment> segments;
  for (const double energy : {0.5, 1.0, 2.0, 4.0, 8.0, 9.0}) {
    segments.push_back({{}, {1, 0, 0}, 1, energy, 0, 1});
  }
  segments.push_back({{}, {1, 0, 0}, 1, 2, 0, 2});
  TallySettings settings{.cells = even_grid(1, 0, 1),
                         .energy_edges = {1, 2, 8},
                         .types = {1, 9},
                         .response = ResponseSettings{{2, 8}, {1, 16}, true, ""}};
  const TallyResult result = score(settings, segments).result;
  EXPECT_EQ(result.flux.values[0], 4);
  EXPECT_EQ(result.spectrum.at(0).values[0], 2);
  EXPECT_EQ(result.spectrum.at(1).values[0], 2);
  EXPECT_NEAR(result.response.value().values[0], 1 + 1 + 4 + 16, 1e-12);
  EXPECT_TRUE(std::isnan(result.flux.relative_errors[0]));
  settings.response.value().is_logarithmic = false;
  EXPECT_NEAR(score(settings, segments).result.response.value().values[0], 1 + 1 + 6 + 16, 1e-12);
}

TEST(ExactSums, AreTheSameInAnyOrderAndThroughAnyCarries) {
  Random random(1);
  std::vector<double> terms(3000);
  for (double& term : terms) term = std::exp(uniform(random, -30, 30)) * uniform(random, -0.5, 1);
  const std::unique_ptr<Device> host = open_cpu();
  const auto sum = [&](std::int64_t claimed_terms) {
    std::shuffle(terms.begin(), terms.end(), random);
    ExactSums sums(1, true, {}, *host);
    for (const double term : terms) {
      fixed_point::flag_layer(sums.flags(), term);
      sums.prepare(claimed_terms).add(0, term);
    }
    return sums.totals(Communicator::world()).at(0);
  };
  const double first = sum(1);
  EXPECT_EQ(sum(fixed_point::most_terms / 100), first);
  EXPECT_NEAR(first / static_cast<double>(std::reduce(terms.begin(), terms.end(), 0.0L)), 1, 1e-15);

  // Without carries, the largest integers would overflow after 2^23 of these.
  ExactSums sums(1, false, {}, *host);
  constexpr double largest = 255.875;
  fixed_point::flag_layer(sums.flags(), largest);
  for (int batch = 0; batch < 3; ++batch) {
    const SumsView view = sums.prepare(fixed_point::most_terms);
    for (int i = 0; i < fixed_point::most_terms; ++i) view.add(0, largest);
  }
  EXPECT_EQ(sums.totals(Communicator::world()).at(0), 3 * largest * fixed_point::most_terms);
}

}  // namespace
}  // namespace curlew::test
