#include "em/modes/guided_modes.hpp"

#include "em/modes/face_projection.hpp"
#include "em/modes/mode_order.hpp"
#include "em/modes/mode_search.hpp"

namespace curlew::em {
namespace {

using Eigen::VectorXcd;

Complex product(const VectorXcd& a, const VectorXcd& b) { return a.cwiseProduct(b).sum(); }
std::vector<Complex> list_of(const VectorXcd& vector) { return {vector.begin(), vector.end()}; }

/// Follows modes from one frequency to the next by their overlaps. The first ones are the TEM modes.
class Follower {
 public:
  Follower(const ReducedGuide& reduced, const ModalFields& fields, std::vector<NamedMode> tem_modes)
      : reduced_(reduced),
        tem_modes_(std::move(tem_modes)),
        e_squares_(fields.electric.transpose() * fields.electric),
        h_squares_(fields.current.transpose() * fields.current) {}

  ModeSample start(const NamedMode& mode) const {
    return {.e = list_of(mode.v),
            .h = list_of(mode.w),
            .currents = list_of(reduced_.statics().transpose() * mode.w)};
  }

  static std::pair<Eigen::MatrixXcd, Eigen::MatrixXcd> columns_of(const std::vector<ModeSample>& modes,
                                                                  Eigen::Index rows) {
    Eigen::MatrixXcd v(rows, modes.size()), w = v;
    for (Eigen::Index i = 0; i < v.cols(); ++i) {
      v.col(i) = vector_of(modes[i].e);
      w.col(i) = vector_of(modes[i].h);
    }
    return {v, w};
  }

  std::vector<ModeSample> operator()(double hertz, const std::vector<ModeSample>& near) const {
    const Eigenmodes all(reduced_, hertz);
    auto [v, w] = columns_of(near, all.v.rows());
    const std::vector<Eigen::Index> matches = all.matching(v, w);
    for (Eigen::Index i = 0; i < v.cols(); ++i) {
      const std::vector<Eigen::Index> own = span_for(i, matches, all);
      if (i < std::ssize(tem_modes_) && own.size() > 1) {
        v.col(i) = tem_modes_[i].v;
        w.col(i) = tem_modes_[i].w;
      }
      v.col(i) = all.v(Eigen::all, own) * (all.w(Eigen::all, own).transpose() * v.col(i));
      w.col(i) = all.w(Eigen::all, own) * (all.v(Eigen::all, own).transpose() * w.col(i));
    }
    w *= (v.transpose() * w).inverse();

    // Rayleigh's quotients give the metal's loss to first order.
    const auto line_at = [&](double k) {
      ReducedGuide::Line line = reduced_.line_at(hertz, k);
      reduced_.add_walls(hertz, k, line);
      return line;
    };
    const ReducedGuide::Line for_tem = line_at(all.k),
                             for_others = line_at(reduced_.guide().wave_number(hertz));
    std::vector<ModeSample> samples;
    samples.reserve(near.size());
    for (Eigen::Index i = 0; i < v.cols(); ++i) {
      const bool is_tem = i < reduced_.statics().cols();
      const Complex scale = is_tem ? current_of(w.col(i), near[i]) : balance_of(v.col(i), w.col(i));
      ModeSample& own = samples.emplace_back(start({"", scale * v.col(i), w.col(i) / scale}));
      const ReducedGuide::Line& line = is_tem ? for_tem : for_others;
      own.inductance = product(w.col(i), line.inductance * w.col(i)) / (scale * scale);
      own.capacitance = product(v.col(i), line.capacitance * v.col(i)) * (scale * scale);
    }
    return samples;
  }

  /// The cutoff of a mode, if it went on as it does here.
  double cutoff_of(const NamedMode& mode, double hertz) const {
    const double k = reduced_.guide().wave_number(hertz);
    const auto square_at = [&](double own) {
      const ReducedGuide::Line line = reduced_.line_at(hertz, own);
      return own * own * product(mode.w, line.inductance * (line.capacitance * mode.v)).real();
    };
    return hertz * std::sqrt(std::abs(1 - 3 * square_at(k) / (square_at(2 * k) - square_at(k))));
  }

 private:
  /// TEM modes that start degenerate keep their voltages over the band, as a coplanar line's does beside its
  /// slot mode. The true modes would be mixtures, which the least asymmetry of the port decides.
  std::vector<Eigen::Index> span_for(Eigen::Index mode, const std::vector<Eigen::Index>& matches,
                                     const Eigenmodes& all) const {
    const auto tem = std::ssize(tem_modes_);
    std::vector<Eigen::Index> own;
    for (Eigen::Index other = 0; mode < tem && other < tem; ++other) {
      if (tem_modes_[other].family == tem_modes_[mode].family) own.push_back(matches[other]);
    }
    return mode < tem ? own : all.degenerate_with(matches[mode]);
  }

  /// All the current that flows one way. As I, it makes V / I the power-current impedance.
  Complex current_of(const VectorXcd& w, const ModeSample& near) const {
    const VectorXcd currents = reduced_.statics().transpose() * w, before = vector_of(near.currents);
    const auto sign_of = [](Complex current) { return current.real() < 0 ? -1.0 : 1.0; };
    return (product(before.unaryExpr(sign_of), currents) + sign_of(before.sum()) * currents.sum()) / 2.0;
  }

  /// The factor that makes e and h equally large, and so V / I the wave impedance.
  Complex balance_of(const VectorXcd& v, const VectorXcd& w) const {
    return std::pow(product(w, h_squares_ * w) / product(v, e_squares_ * v), 0.25);
  }

  const ReducedGuide& reduced_;
  std::vector<NamedMode> tem_modes_;
  Eigen::MatrixXd e_squares_, h_squares_;
};

/// A coarse port can afford a higher degree than the volume's, and needs it.
int degree_for(const CrossSection& section, int order) {
  const std::size_t faces = section.faces.size();
  return std::max(order + 1, faces < 40 ? 5 : faces < 400 ? 4 : 3);
}

/// Without a band, a line serves up to its first cutoff, and a hollow guide for an octave or so above its
/// own.
Band likely_band(const GuideMatrices& guide, const ModeRequest& request) {
  const double low = guide.least_wave_number(1 / guide.wave_number(1)) / guide.wave_number(1);
  const int tem = guide.section.signal_conductors();
  const Eigen::VectorXcd squares =
      ModeSearch(guide, low).slowest(std::max(request.count, tem + 1), 0).squares;
  const double last =
      std::sqrt(std::abs(squares[squares.size() - 1]) / guide.extremes(low).real) / guide.wave_number(1);
  if (request.count <= tem) return {0, last / 2};
  return {tem > 0 ? 0 : 1.1 * last * std::sqrt(std::abs(squares[0] / squares[squares.size() - 1])), 3 * last};
}

}  // namespace

GuidedModes find_guided_modes(const dg::Surface& surface, const dg::Discretisation& space,
                              const ModeRequest& request) {
  const CrossSection section(surface, space);
  const GuideMatrices guide(section, degree_for(section, space.scheme.order), space.scheme.order);
  const Band band = request.band && request.band->high > 0 ? *request.band : likely_band(guide, request);
  const int tem = section.signal_conductors(), least = std::max(request.count, tem);
  const int most = request.band ? least + most_unlisted_modes : least;
  const std::vector<double> frequencies =
      first_frequencies(band.low > 0 ? std::min(band.low, band.high / 100) : band.high / 1e4, band.high);
  const ModeCounts counts{least, most, std::pow(reaching_attenuation(request.lead / section.size), 2)};
  const ReducedGuide reduced(guide, frequencies.front(), band.high, counts);
  ModalFields fields = project_onto_faces(reduced, space.element);
  fields.has_pairs = section.has_pairs();
  const bool by_pairs = fields.has_pairs && request.count > 1;
  const std::vector<NamedMode> tem_modes =
      tem > 0 ? order_tem_modes(reduced, {reduced, frequencies.front()}, by_pairs) : std::vector<NamedMode>{};
  const Follower follow(reduced, fields, tem_modes);

  // The TEM modes are told by their static fields, and the others by their speeds at the top of the band.
  std::vector<ModeSample> top;
  const auto add = [&](const NamedMode& mode, bool has_cutoff) {
    fields.modes.push_back({.name = mode.name, .has_cutoff = has_cutoff});
    top.push_back(follow.start(mode));
  };
  for (const NamedMode& mode : tem_modes) add(mode, false);
  for (std::size_t i = 0; tem > 0 && i < frequencies.size(); ++i) top = follow(frequencies[i], top);
  const Eigenmodes all(reduced, band.high);
  const int count = fields.measured = counts.measured(all.squares);
  const int matched = std::max(count, reduced.mode_count());
  const auto [v, w] = Follower::columns_of(top, all.v.rows());
  const std::vector<NamedMode> others =
      order_other_modes(reduced, all, all.matching(v, w), matched - tem + 1, request.polarization);
  if (std::ssize(others) < count - tem) {
    throw InputError(surface.origin(),
                     "the mesh of this port is too coarse for so many modes. Refine it, or ask for fewer.");
  }
  for (int i = 0; i < std::min<std::int64_t>(matched - tem, std::ssize(others)); ++i) add(others[i], true);
  fields.next_cutoff =
      std::ssize(others) > count - tem ? follow.cutoff_of(others[count - tem], band.high) : INFINITY;

  tabulate(fields.modes, count, frequencies, [&](double hertz, const std::vector<ModeSample>& near) {
    return follow(hertz, near.empty() ? top : near);
  });
  return {std::move(fields), band};
}

}  // namespace curlew::em
