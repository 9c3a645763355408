// Where the fields on the two sides of a face differ by a known one, the upwind flux lacks that jump. It is
// integrated and lifted here on the host, so the source needs no ghosts, and ties no elements to one rank or
// level.
#include "em/beam/bunch_term.hpp"

#include <Eigen/Core>

#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"
#include "em/beam/bunch_rates.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::em {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

MatrixXd as_eigen(const Matrix& matrix) {
  return MatrixXd::Map(matrix.values().data(), matrix.columns(), matrix.rows()).transpose();
}

/// Chebyshev points across an element, between which a polynomial follows the waveforms to about 1e-4.
struct Stations {
  Stations(const element::Shape& shape, const element::ReferenceElement& reference, double top) {
    for (const Barycentric& node : reference.nodes()) {
      low = std::min(low, shape.position(node).z);
      high = std::max(high, shape.position(node).z);
    }
    constexpr int most = 12;
    int count = 1;
    for (double error = top * (high - low) / 2; error > 1e-4 && count < most;) {
      error *= top * (high - low) / 4 / ++count;
    }
    for (int i = 0; i < count; ++i) {
      z.push_back(std::lerp(low, high, (1 - std::cos(std::numbers::pi * (i + 0.5) / count)) / 2));
    }
  }

  double share_of(std::size_t station, double at) const {
    double share = 1;
    for (std::size_t other = 0; other < z.size(); ++other) {
      if (other != station) share *= (at - z[other]) / (z[station] - z[other]);
    }
    return share;
  }

  double low = Bounds::infinity, high = -Bounds::infinity;
  std::vector<double> z;
};

/// One element's rates, with a column for each component of each term.
struct ElementSource {
  int element;
  double low, high;                           // in z
  std::vector<std::pair<int, double>> terms;  // the row of the waveform, and z
  MatrixXd rates;
};

class SourceBuilder {
 public:
  SourceBuilder(const Bunch& bunch, BunchField& field, const dg::Discretisation& space)
      : bunch_(bunch),
        space_(space),
        rule_(space.scheme.order + 1),
        to_points_(as_eigen(space.element.to_quadrature())),
        from_points_(as_eigen(space.element.from_quadrature())) {
    for (int face = 0; face < faces_per_element; ++face) {
      lifts_[face].resize(space.element.node_count(), std::ssize(rule_.points));
      for (Index i = 0; i < lifts_[face].cols(); ++i) {
        const std::vector<double> delta = space.element.delta_at(element::on_face(face, rule_.points[i]));
        lifts_[face].col(i) = rule_.weights[i] * Eigen::VectorXd::Map(delta.data(), std::ssize(delta));
      }
    }
    for (int index = 0; index < space.part.size(); ++index) {
      for (int face = 0; face < faces_per_element; ++face) {
        const mesh::LocalFace own{mesh::LocalElement{index}, face};
        if (!is_driven(own)) continue;
        if (elements_.empty() || elements_.back() != index) elements_.push_back(index);
        const dg::Boundary* const wall = space.media.wall(space.part.neighbour(own));
        if (wall == nullptr || !wall->is_lossy() || wall_rows_.contains(wall)) continue;
        wall_rows_[wall] = field.add_filtered([&](double hertz) {
          return wall->surface_impedance(hertz) / (wall->surface_impedance(hertz) + si::z0);
        });
      }
    }
  }

  const std::vector<int>& elements() const { return elements_; }

  ElementSource source_of(int index) const {
    const mesh::PartElement& element = space_.part.elements[index];
    const element::Shape shape = space_.part.shape(element);
    const Stations stations(shape, space_.element, bunch_.settings().profile.top());
    std::map<int, MatrixXd> by_row;
    for (int face = 0; face < faces_per_element; ++face) {
      if (is_driven({mesh::LocalElement{index}, face})) {
        lift({mesh::LocalElement{index}, face}, stations, by_row);
      }
    }
    const Index width = field_components * std::ssize(stations.z);
    ElementSource source{index,
                         stations.low,
                         stations.high,
                         {},
                         MatrixXd(space_.element.node_count(), width * std::ssize(by_row))};
    for (const auto& [row, rates] : by_row) {
      source.rates.middleCols(field_components * std::ssize(source.terms), width) = rates;
      for (const double z : stations.z) source.terms.emplace_back(row, z);
    }
    weigh(element, source.rates);
    return source;
  }

 private:
  /// A jump in the stored fields, which goes as the waveform of a row.
  using Jumps = std::vector<std::pair<int, EH<double>>>;

  bool is_driven(const mesh::LocalFace& face) const {
    const mesh::FaceNeighbour& beyond = space_.part.neighbour(face);
    const Known known = bunch_.tube().known_in(face.element);
    const dg::Boundary* const wall = space_.media.wall(beyond);
    if (wall == nullptr) return known != bunch_.tube().known_beyond(beyond);
    return known == Known::bunch ? !wall->is_symmetry_plane : known != Known::nothing && wall->is_lossy();
  }

  /// What the fields beyond the face lack, less what this element's own lack.
  Jumps jumps_at(const mesh::LocalFace& face, const element::FacePoint& point, const Point& position) const {
    const mesh::PartElement& element = space_.part[face.element];
    const mesh::FaceNeighbour& beyond = element.faces[face.face];
    const dg::PiolaMap map{space_.part.shape(element).deformation(element::on_face(face.face, point))};
    const dg::Boundary* const wall = space_.media.wall(beyond);
    const Known known = bunch_.tube().known_in(face.element);
    const auto patterns_of = [&](Known own) {
      return bunch_.field().patterns_of(bunch_.potentials_of(own, position));
    };
    const std::vector<EH<double>> inside = patterns_of(known),
                                  outside = patterns_of(wall != nullptr ? Known::nothing
                                                                        : bunch_.tube().known_beyond(beyond));

    Jumps jumps;
    for (int row = 0; row < std::ssize(inside); ++row) {
      EH<double> jump = map.to_stored() * (outside[row] - inside[row]);
      // A pipe's field fits its true wall, from which the mesh's strays a little.
      if (wall != nullptr && known != Known::bunch) jump.E = {};
      jumps.emplace_back(row, jump);
    }
    if (wall == nullptr || !wall->is_lossy()) return jumps;

    // The wall's own term answers the scattered field, and this is its answer to the bunch's.
    const mesh::Triangle affine = space_.part.triangle(face);
    const auto [a, b] = affine.tangents();
    const auto [aa, ab, bb] = map.face_metric(a, b);
    for (const auto& [row, jump] : Jumps(jumps)) {
      const Point arriving = -1.0 * (jump.E + cross(jump.H, affine.normal()));
      const double along = dot(arriving, a), across = dot(arriving, b);
      jumps.emplace_back(wall_rows_.at(wall) + row,
                         EH<double>{(aa * along + ab * across) * a + (ab * along + bb * across) * b, {}});
    }
    return jumps;
  }

  void lift(const mesh::LocalFace& face, const Stations& stations, std::map<int, MatrixXd>& by_row) const {
    const mesh::PartElement& element = space_.part[face.element];
    const mesh::FaceNeighbour& beyond = element.faces[face.face];
    const mesh::Triangle affine = space_.part.triangle(face);
    const Point normal = affine.normal();
    const double impedance = space_.media.impedance(element),
                 scale = affine.area() / volume_of(element.corners) * space_.scales.metres();
    const double share = space_.media.wall(beyond) != nullptr
                             ? kernels::WallShare::pec
                             : kernels::outside_share(impedance, space_.media.impedance(beyond));
    const Index width = field_components * std::ssize(stations.z);
    std::map<int, MatrixXd> fluxes;
    for (Index i = 0; i < std::ssize(rule_.points); ++i) {
      const Point position =
          space_.part.shape(element).position(element::on_face(face.face, rule_.points[i]));
      for (const auto& [row, jump] : jumps_at(face, rule_.points[i], position)) {
        const Point for_e = scale *
                            cross(normal, share * jump.H - (1 - share) / impedance * cross(normal, jump.E)),
                    for_h = -impedance * cross(normal, for_e);
        const Eigen::Matrix<double, 1, field_components> flux(for_e.x, for_e.y, for_e.z, for_h.x, for_h.y,
                                                              for_h.z);
        MatrixXd& own =
            fluxes.try_emplace(row, MatrixXd::Zero(std::ssize(rule_.points), width)).first->second;
        for (Index station = 0; station < std::ssize(stations.z); ++station) {
          own.block<1, field_components>(i, field_components * station) +=
              stations.share_of(station, position.z) * flux;
        }
      }
    }
    for (const auto& [row, flux] : fluxes) {
      by_row.try_emplace(row, MatrixXd::Zero(lifts_[0].rows(), width)).first->second +=
          lifts_[face.face] * flux;
    }
  }

  /// Takes the rates of D and B to those of E and H, as the main kernel does.
  void weigh(const mesh::PartElement& element, MatrixXd& rates) const {
    const element::Shape shape = space_.part.shape(element);
    const std::array inverses{inverse(space_.media.permittivity(element)),
                              inverse(space_.media.permeability(element))};
    if (shape.is_curved()) rates = to_points_ * rates;
    for (Index row = 0; row < rates.rows(); ++row) {
      const dg::PiolaMap map{shape.is_curved() ? shape.deformation(space_.element.quadrature().points[row])
                                               : Tensor::identity()};
      const std::array weights{map.weight(inverses[0]), map.weight(inverses[1])};
      for (Index column = 0; column < rates.cols(); column += 3) {
        const Point own = weights[column / 3 % 2] *
                          Point{rates(row, column), rates(row, column + 1), rates(row, column + 2)};
        rates.block<1, 3>(row, column) << own.x, own.y, own.z;
      }
    }
    if (shape.is_curved()) rates = from_points_ * rates;
  }

  const Bunch& bunch_;
  const dg::Discretisation& space_;
  element::FaceQuadrature rule_;
  MatrixXd to_points_, from_points_;
  std::array<MatrixXd, faces_per_element> lifts_;
  std::map<const dg::Boundary*, int> wall_rows_;
  std::vector<int> elements_;
};

template <class T>
class BunchSource final : public dg::Term<T> {
 public:
  /// The elements are sorted by their lowest corner.
  BunchSource(const Bunch& bunch, const SourceBuilder& builder, const std::vector<int>& elements,
              const dg::Discretisation& space)
      : device_(space.device), nodes_(space.element.node_count()), speed_(bunch.settings().speed()) {
    const Waveforms& waveforms = bunch.field().waveforms();
    std::vector<BunchEntry> entries;
    std::vector<BunchTerm> terms;
    std::vector<EH<T>> patterns;
    constexpr std::int64_t chunk = 4096;  // so that the host never holds them all in double precision
    for (std::int64_t first = 0; first < std::ssize(elements); first += chunk) {
      std::vector<ElementSource> sources(std::min(chunk, std::ssize(elements) - first));
#pragma omp parallel for schedule(dynamic, 8)
      for (std::int64_t i = 0; i < std::ssize(sources); ++i) {
        sources[i] = builder.source_of(elements[first + i]);
      }
      for (const ElementSource& source : sources) {
        entries.push_back({space.tiling.slot(source.element), static_cast<int>(terms.size()),
                           static_cast<int>(source.terms.size())});
        most_terms_ = std::max(most_terms_, entries.back().term_count);
        note_reach(source, bunch);
        for (const auto& [row, z] : source.terms) {
          terms.push_back({row, (z - bunch.entrance().z()) / waveforms.step});
        }
        append(source.rates, patterns);
      }
    }
    find_launch_size(bunch.settings());
    samples_ = waveforms.count;
    sample_ = waveforms.step;
    entries_ = {device_, entries};
    terms_ = {device_, terms};
    patterns_ = {device_, patterns};
    waveforms_ = {device_, waveforms.values};
    strengths_ = device::Buffer<T>(device_, launch_size_ * most_terms_);
  }

  void add_rates(const dg::TermInput<T>& input, const kernels::RateSink<T>& rates) const override {
    const auto first_at = [this](const kernels::StageTime& time) {
      return static_cast<double>(first_entry(speed_ * time.times[0]));
    };
    const EntryRun run{entries_.data(), static_cast<int>(entries_.size()),
                       input.varying(first_at, /*off=*/-1)};
    const kernels::StepValue start =
        input.varying([this](const kernels::StageTime& time) { return time.times[0] * speed_ / sample_; });
    if (run.first.address == nullptr && (run.first.value < 0 || run.first.value >= run.count)) return;
    kernels::StageTime now = input.time;
    for (double& each : now.times) each = (each - input.time.times[0]) * speed_ / sample_;
    for_each(device_, launch_size_ * most_terms_,
             SampleWaveforms<T>{run, most_terms_, terms_.data(), waveforms_.data(), samples_, start, now,
                                strengths_.data()});
    for_each(device_, launch_size_ * nodes_,
             AddBunchRates<T>{run, most_terms_, nodes_, strengths_.data(), patterns_.data(), rates});
  }

 private:
  static void append(const MatrixXd& rates, std::vector<EH<T>>& patterns) {
    for (Index column = 0; column < rates.cols(); column += field_components) {
      for (Index node = 0; node < rates.rows(); ++node) {
        const auto own = rates.row(node).segment<field_components>(column);
        patterns.push_back(convert<T>(EH<double>{{own[0], own[1], own[2]}, {own[3], own[4], own[5]}}));
      }
    }
  }

  void note_reach(const ElementSource& source, const Bunch& bunch) {
    const Waveforms& waveforms = bunch.field().waveforms();
    const double end = source.high - bunch.entrance().z() + waveforms.last() - waveforms.first;
    starts_.push_back(source.low - bunch.entrance().z());
    ends_.push_back(ends_.empty() ? end : std::max(end, ends_.back()));
  }

  std::int64_t first_entry(double path) const {
    return std::ranges::lower_bound(ends_, path) - ends_.begin();
  }

  void find_launch_size(const BunchSettings& bunch) {
    const double longest_step = 2 / bunch.profile.top();
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      launch_size_ =
          std::max(launch_size_, static_cast<std::int64_t>(i) + 1 - first_entry(starts_[i] - longest_step));
    }
  }

  device::Device& device_;
  int nodes_, most_terms_ = 0, samples_ = 0;
  double speed_, sample_ = 0;
  // How far the bunch has come when it reaches each entry, and when it has left that one and all before it.
  std::vector<double> starts_, ends_;
  std::int64_t launch_size_ = 0;
  device::Buffer<BunchEntry> entries_;
  device::Buffer<BunchTerm> terms_;
  device::Buffer<EH<T>> patterns_;
  device::Buffer<double> waveforms_;
  device::Buffer<T> strengths_;
};

}  // namespace

void add_bunch_terms(const Bunch& bunch, BunchField& field, dg::Solver& solver) {
  const dg::Discretisation& space = solver.space();
  const SourceBuilder builder(bunch, field, space);
  std::vector<int> elements = builder.elements();
  std::ranges::stable_sort(elements, {}, [&](int element) {
    return std::ranges::min(space.part.elements[element].corners, {}, &Point::z).z;
  });
  for (const auto& [level, own] : by_level(space.part, elements, std::identity{})) {
    add_term<BunchSource>(solver, level, bunch, builder, own, space);
  }
}

}  // namespace curlew::em
