#include "mesh/draft/untangle.hpp"

#include <map>
#include <set>

#include "element/lattice.hpp"

namespace curlew::mesh::model {
namespace {

using Element = DraftMesh::Element;
using element::CurvedShape;
using element::Lattice;

/// A vertex, or with two that differ, an edge. The lower comes first.
using Handle = std::pair<int, int>;

// The qualities below which an element is smoothed, split and straightened. A regular tetrahedron has 1.
constexpr double fair = 0.45, poor = 0.15, useless = 0.06;

/// The height that the CFL limit follows, as a share of that of a regular tetrahedron with edges of this
/// length. It is negative in a fold, unless `softness` keeps it a little above 0 there.
double quality_of(const Edges<double>& tangents, double length, double softness = 0) {
  double squares = 0;
  for (int face = 0; face < faces_per_element; ++face) {
    const Point area = tangents.scaled_gradient(face);
    squares += dot(area, area);
  }
  const double plain = std::sqrt(6 / squares) * tangents.jacobian() / length;
  return softness > 0 ? (plain + std::sqrt(plain * plain + softness * softness)) / 2 : plain;
}

/// One place of an element, with the slopes of a handle's shape function there.
struct Sample {
  Edges<double> tangents;
  double length;
  Point slopes{};

  Edges<double> after(const Point& move) const {
    return {tangents.r + slopes.x * move, tangents.s + slopes.y * move, tangents.t + slopes.z * move};
  }
};

double distortion_of(const std::vector<Sample>& samples, const Point& move) {
  constexpr double softness = 0.08;
  double sum = 0;
  for (const Sample& sample : samples) {
    const double quality = quality_of(sample.after(move), sample.length, softness),
                 square = quality * quality;
    sum += 1 / (square * square);
  }
  return sum;
}

/// By steepest descent.
Point best_move(const std::vector<Sample>& samples) {
  const double length = std::ranges::min(samples, {}, &Sample::length).length;
  const double at_first = distortion_of(samples, {});
  Point move{};
  double least = at_first, stride = 0.1 * length;
  for (int step = 0; step < 6; ++step) {
    Point slope{};
    for (int axis = 0; axis < 3; ++axis) {
      Point probe = move;
      probe[axis] += 1e-5 * length;
      slope[axis] = distortion_of(samples, probe) - least;
    }
    while (stride > 1e-3 * length) {
      const Point trial = move - stride / norm(slope) * slope;
      if (const double own = distortion_of(samples, trial); own < least) {
        least = own;
        move = trial;
        break;
      }
      stride /= 2;
    }
  }
  constexpr double least_gain = 0.97;
  return least < least_gain * at_first ? move : Point{};
}

class Untangler {
 public:
  explicit Untangler(DraftMesh& mesh)
      : mesh_(mesh), around_(mesh.vertices.size()), states_(mesh.elements.size()) {
    for (int index = 0; index < std::ssize(states_); ++index) {
      for (const int vertex : mesh.elements[index].vertices) around_[vertex].push_back(index);
      refresh(index);
    }
    pin_surfaces();
  }

  void run() {
    smooth();
    for (int round = 0; round < 2; ++round) {
      for (const int index : curved_below(poor)) split(index);
      smooth();
    }
    constexpr int most_rounds = 6;
    for (int round = 0; round < most_rounds; ++round) {
      std::vector<int> left = curved_below(INFINITY);
      std::erase_if(left, [&](int index) {
        const State& own = states_[index];
        return own.quality > std::min(useless, quality_of(own.samples[0], own.length) / 3) &&
               (own.quality > fair || !CurvedShape(mesh_.elements[index].nodes).find_fold());
      });
      if (left.empty()) return;
      for (const int index : left) straighten(index);
      smooth();
    }
  }

 private:
  struct State {
    double length = 0;  ///< the mean edge at the start
    /// The affine element's tangents, and then those at the `places` of a curved one.
    std::vector<Edges<double>> samples;
    double quality = 0;

    bool is_curved() const { return samples.size() > 1; }
  };

  static const std::vector<Barycentric>& places() { return Lattice::of_order(3).points(); }

  void refresh(int index) {
    CurvedShape shape(mesh_.elements[index].nodes);
    const Corners corners = shape.corners();
    State& own = states_[index];
    for (int a = own.length > 0 ? 4 : 0; a < 4; ++a) {
      for (int b = 0; b < a; ++b) own.length += norm(corners[a] - corners[b]) / 6;
    }
    own.samples = {edges_of(corners)};
    if (shape.flatten_slight_bulges()) {
      for (const Barycentric& at : places()) own.samples.push_back(shape.tangents(at));
    }
    own.quality = INFINITY;
    for (const Edges<double>& each : own.samples) {
      own.quality = std::min(own.quality, quality_of(each, own.length));
    }
  }

  void pin(std::span<const int> vertices) {
    for (const int a : vertices) {
      for (const int b : vertices) pinned_.insert(std::minmax(a, b));
    }
  }

  void pin_surfaces() {
    for (const DraftMesh::Marker& marker : mesh_.markers) pin(marker.vertices);
    for (const Element& element : mesh_.elements) {
      for (int face = 0; face < faces_per_element; ++face) {
        const auto corner = [&](int i) { return element.vertices[corner_of_face(face, i)]; };
        const auto shares_it = [&](int index) {
          const Element& other = mesh_.elements[index];
          return other.entity == element.entity && corner_at(other, corner(1)) < 4 &&
                 corner_at(other, corner(2)) < 4;
        };
        if (std::ranges::count_if(around_[corner(0)], shares_it) == 1) {
          pin(std::array{corner(0), corner(1), corner(2)});
        }
      }
    }
  }

  /// 4 if the element lacks the vertex.
  static int corner_at(const Element& element, int vertex) {
    return static_cast<int>(std::ranges::find(element.vertices, vertex) - element.vertices.begin());
  }

  std::vector<int> elements_at(const Handle& handle) const {
    std::vector<int> all = around_[handle.first];
    std::erase_if(all, [&](int index) { return corner_at(mesh_.elements[index], handle.second) == 4; });
    return all;
  }

  std::vector<Handle> free_handles_of(int index) const {
    std::vector<Handle> all;
    for (const int a : mesh_.elements[index].vertices) {
      for (const int b : mesh_.elements[index].vertices) {
        if ((a == b || (a < b && states_[index].is_curved())) && !pinned_.contains({a, b})) {
          all.emplace_back(a, b);
        }
      }
    }
    return all;
  }

  std::vector<int> curved_below(double quality) const {
    std::vector<int> all;
    for (int index = 0; index < std::ssize(states_); ++index) {
      if (states_[index].is_curved() && states_[index].quality < quality) all.push_back(index);
    }
    return all;
  }

  /// A vertex's shape function is its weight, and an edge's is four times the product of its two.
  std::vector<Sample> samples_for(const Handle& handle, const std::vector<int>& elements) const {
    constexpr std::array<Point, 4> slopes{{{-1, -1, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    std::vector<Sample> all;
    for (const int index : elements) {
      const State& own = states_[index];
      const int a = corner_at(mesh_.elements[index], handle.first),
                b = corner_at(mesh_.elements[index], handle.second);
      for (std::size_t i = 0; a == b && i < own.samples.size(); ++i) {
        all.push_back({own.samples[i], own.length, slopes[a]});
      }
      for (std::size_t i = 0; a != b && i < places().size(); ++i) {
        all.push_back({own.samples[own.is_curved() ? i + 1 : 0], own.length,
                       4 * places()[i][a] * slopes[b] + 4 * places()[i][b] * slopes[a]});
      }
    }
    return all;
  }

  /// Returns whether it has moved.
  bool improve(const Handle& handle) {
    const std::vector<int> elements = elements_at(handle);
    const Point move = best_move(samples_for(handle, elements));
    if (move == Point{}) return false;
    if (handle.first == handle.second) mesh_.vertices[handle.first] = mesh_.vertices[handle.first] + move;
    for (const int index : elements) {
      Element& element = mesh_.elements[index];
      const int a = corner_at(element, handle.first), b = corner_at(element, handle.second);
      for (auto node = element.nodes.begin();
           const Barycentric& at : Lattice::of_order(mesh_.order).points()) {
        *node = *node + (a == b ? at[a] : 4 * at[a] * at[b]) * move;
        ++node;
      }
      refresh(index);
    }
    return true;
  }

  void smooth() {
    constexpr int most_sweeps = 8;
    std::set<Handle> settled;
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      std::set<Handle> handles;
      for (int index = 0; index < std::ssize(states_); ++index) {
        for (const Handle& handle :
             states_[index].quality < fair ? free_handles_of(index) : std::vector<Handle>{}) {
          // A bent edge makes its neighbours dearer, so the vertices go first.
          const bool is_due = handle.first == handle.second || sweep > 1;
          if (is_due && (states_[index].quality < poor || !settled.contains(handle))) handles.insert(handle);
        }
      }
      for (const Handle& handle : handles) {
        if (!improve(handle)) settled.insert(handle);
      }
    }
  }

  /// Two faces on one smooth surface leave no angle between them, however the rest of the element bends.
  void split(int index) {
    std::vector<Handle> edges = free_handles_of(index);
    if (edges.empty() || states_[index].quality >= poor ||
        std::ranges::any_of(edges, [](const Handle& each) { return each.first == each.second; })) {
      return;
    }
    const Handle edge = std::ranges::max(edges, {}, [&](const Handle& each) {
      return norm(mesh_.vertices[each.first] - mesh_.vertices[each.second]);
    });
    const auto middle = static_cast<int>(mesh_.vertices.size());
    mesh_.vertices.emplace_back();
    around_.emplace_back();
    for (const int parent : elements_at(edge)) {
      const auto sibling = static_cast<int>(mesh_.elements.size());
      mesh_.elements.push_back(half_of(mesh_.elements[parent], edge.second, edge.first, middle));
      mesh_.elements[parent] = half_of(mesh_.elements[parent], edge.first, edge.second, middle);
      std::erase(around_[edge.second], parent);
      around_[middle].push_back(parent);
      for (const int vertex : mesh_.elements[sibling].vertices) around_[vertex].push_back(sibling);
      mesh_.vertices[middle] =
          CurvedShape(mesh_.elements[parent].nodes).corners()[corner_at(mesh_.elements[parent], middle)];
      states_.emplace_back();
      states_[parent] = {};
      refresh(parent);
      refresh(sibling);
    }
  }

  Element half_of(const Element& whole, int kept, int replaced, int middle) const {
    const int a = corner_at(whole, kept), b = corner_at(whole, replaced);
    const CurvedShape shape(whole.nodes);
    Element half = whole;
    half.vertices[b] = middle;
    std::ranges::transform(Lattice::of_order(mesh_.order).points(), half.nodes.begin(), [&](Barycentric at) {
      at[a] += at[b] /= 2;
      return shape.position(at);
    });
    return half;
  }

  /// Halves the bulges of its edges and faces.
  void straighten(int index) {
    const Element folded = mesh_.elements[index];
    std::set<int> neighbours;
    for (const int vertex : folded.vertices) {
      neighbours.insert(around_[vertex].begin(), around_[vertex].end());
    }
    for (const int other : neighbours) {
      Element& element = mesh_.elements[other];
      const Corners corners = CurvedShape(element.nodes).corners();
      for (auto node = element.nodes.begin();
           const Barycentric& at : Lattice::of_order(mesh_.order).points()) {
        const auto is_shared = [&](int corner) {
          return at[corner] == 0 || corner_at(folded, element.vertices[corner]) < 4;
        };
        if (std::ranges::all_of(std::array{0, 1, 2, 3}, is_shared)) {
          *node = 0.5 * (*node + position_in(corners, at));
        }
        ++node;
      }
      refresh(other);
    }
  }

  DraftMesh& mesh_;
  std::vector<std::vector<int>> around_;  // the elements at each vertex
  std::vector<State> states_;
  std::set<Handle> pinned_;
};

}  // namespace

void untangle(DraftMesh& mesh) { Untangler(mesh).run(); }

}  // namespace curlew::mesh::model
