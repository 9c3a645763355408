#include "em/ports/termination_fit.hpp"

#include <Eigen/Dense>

#include "core/constants.hpp"

namespace curlew::em {
namespace {

using Eigen::MatrixXcd;
using Eigen::MatrixXd;
using Eigen::VectorXcd;
using Eigen::VectorXd;

/// An output that an input should give, at an angular frequency.
struct Wish {
  double omega;
  VectorXcd input, output;
};

/// A filter with fixed poles, whose output is linear in its coefficients.
struct FilterForm {
  struct Pole {
    Termination::Pole rates;
    VectorXd gains;
  };

  Eigen::Index inputs;
  std::vector<Pole> poles;

  Eigen::Index size() const { return inputs + 2 * std::ssize(poles); }

  void add(double decay, double frequency, const MatrixXd& directions) {
    for (const auto& gains : directions.colwise()) poles.push_back({{decay, frequency}, gains});
  }

  /// What each coefficient multiplies, with a row for each input.
  MatrixXcd terms(double omega) const {
    MatrixXcd all = MatrixXcd::Identity(inputs, size());
    for (Eigen::Index column = inputs; const Pole& pole : poles) {
      const auto [real, imaginary] = pole.rates.responses(omega);
      all.col(column++) = real * pole.gains;
      all.col(column++) = -imaginary * pole.gains;
    }
    return all;
  }
};

/// The normal equations of some wishes.
struct Wishes {
  Wishes(const FilterForm& form, const std::vector<Wish>& all, Eigen::Index outputs)
      : rows(2 * all.size(), form.size()), values(2 * all.size(), outputs) {
    for (Eigen::Index row = 0; const Wish& wish : all) {
      const Eigen::RowVectorXcd terms = wish.input.transpose() * form.terms(wish.omega);
      rows.middleRows<2>(row) << terms.real(), terms.imag();
      values.middleRows<2>(row) << wish.output.real().transpose(), wish.output.imag().transpose();
      row += 2;
    }
    gram = rows.transpose() * rows;
    loads = rows.transpose() * values;
  }

  double worst_miss(const MatrixXd& coefficients) const {
    return rows.rows() == 0 ? 0 : (rows * coefficients - values).rowwise().norm().maxCoeff();
  }

  MatrixXd rows, values, gram, loads;
};

/// The ridge keeps the residues small enough for single precision.
MatrixXd solve(MatrixXd gram, const MatrixXd& loads) {
  gram.diagonal().array() += 1e-9;
  return gram.ldlt().solve(loads);
}

std::vector<Wish> wishes_for_nothing(const std::vector<double>& omegas, Eigen::Index inputs,
                                     Eigen::Index outputs, double weight) {
  std::vector<Wish> all;
  for (const double omega : omegas) {
    for (Eigen::Index i = 0; i < inputs; ++i)
      all.push_back({omega, weight * VectorXcd::Unit(inputs, i), VectorXcd::Zero(outputs)});
  }
  return all;
}

class GroupFitter {
 public:
  GroupFitter(const ModeGroup& group, const Band& band, PortModel& model)
      : group_(group),
        model_(model),
        size_(group.signal_count),
        low_(two_pi * band.low),
        high_(two_pi * band.high) {
    for (const int mode : group.modes) {
      add_wishes(model.modes[mode], mode < model.listed ? 1 : 0.3);
      const double cutoff = two_pi * model.modes[mode].cutoff;
      const auto is_it = [&](double other) { return std::abs(other - cutoff) < gap_at(cutoff) / 20; };
      if (cutoff > 0 && cutoff < 2 * high_ && std::ranges::none_of(cutoffs_, is_it))
        cutoffs_.push_back(cutoff);
    }
  }

  void fit_reflection() {
    FilterForm form{size_};
    for (const double cutoff : cutoffs_) add_poles_at(cutoff, form);
    Fit best = passive_fit(form);
    if (best.miss > good_enough) {
      add_broad_poles(form);
      if (Fit fuller = passive_fit(form); fuller.miss < best.miss / 2) best = std::move(fuller);
    }
    store(best, group_.first_signal);
    reflection_ = std::move(best);
  }

  void fit_drive(int mode) {
    const ModeTable& table = model_.modes[mode];
    const double lowest = std::min(first_matched(table), high_), centre = (lowest + high_) / 2;
    const VectorXcd shape = part_of(table.at(centre / two_pi).e);
    Fit drive{
        FilterForm{1},
        (table.takes_the_sine ? VectorXd(shape.imag()) : VectorXd(shape.real())).normalized().transpose()};
    if (!table.is_diffracted && size_ > 1) {
      std::vector<Wish> wishes;
      const VectorXd reference =
          needed_drive(table, centre, drive.coefficients.transpose()).real().normalized();
      for (const double omega : in_band(lowest, two_pi * table.cutoff)) {
        wishes.push_back({omega, VectorXcd::Ones(1), needed_drive(table, omega, reference)});
      }
      drive = free_fit(drive.form, wishes);
      if (drive.miss > good_enough) {
        add_broad_poles(drive.form);
        drive = free_fit(drive.form, wishes);
      }
    }
    store(drive, model_.termination.signal_count() + mode);
  }

 private:
  struct Fit {
    FilterForm form;
    MatrixXd coefficients;  ///< [term][output]
    double miss = INFINITY;

    MatrixXcd at(double omega) const { return (form.terms(omega) * coefficients).transpose(); }
  };

  static constexpr double good_enough = 7e-4;

  /// How far above a cutoff the match begins.
  double gap_at(double cutoff) const { return std::max(low_ - cutoff, top_for(cutoff) / 200); }
  double top_for(double cutoff) const { return std::max(high_, 2 * cutoff); }
  double first_matched(const ModeTable& table) const {
    const double cutoff = two_pi * table.cutoff;
    return table.has_cutoff ? cutoff + gap_at(cutoff) : std::max(low_, high_ / 1000);
  }

  std::vector<double> in_band(double lowest, double cutoff) const {
    constexpr int count = 50;
    std::vector<double> omegas =
        lowest > cutoff ? geometric(lowest - cutoff, high_ - cutoff, count) : std::vector<double>{};
    for (double& omega : omegas) omega += cutoff;
    for (int i = 0; i < count; ++i) omegas.push_back(std::lerp(lowest, high_, (i + 0.5) / count));
    return omegas;
  }

  VectorXcd part_of(const std::vector<Complex>& signals) const {
    return VectorXcd::Map(signals.data() + group_.first_signal, size_);
  }

  /// An outgoing wave's leaving and entering signals, on a line that also decays at the rate `damping`.
  Wish outgoing(const ModeTable& table, double omega, double damping = 0) const {
    const ModeSample sample = table.at(omega / two_pi);
    const double relative = model_.resistance / si::z0;
    const Complex loss(0, -damping / omega);
    const Complex inductance = sample.inductance + loss * relative,
                  capacitance = sample.capacitance + loss / relative;
    const Complex root = std::sqrt(capacitance / inductance);
    const Complex ratio = relative * (damping > 0 ? root : si::z0 / table.impedance(omega / two_pi));
    const VectorXcd e = part_of(sample.e), h = ratio * part_of(sample.h);
    const double size = (e + h).norm();
    return {omega, (e + h) / size, (e - h) / size};
  }

  VectorXcd needed_drive(const ModeTable& table, double omega, const VectorXd& reference) const {
    const Wish wave = outgoing(table, omega);
    const VectorXcd drive = wave.input - reflection_.at(omega) * wave.output;
    return drive / reference.dot(drive);
  }

  void add_wishes(const ModeTable& table, double weight) {
    const auto add = [](std::vector<Wish>& list, const Wish& wish, double own) {
      list.push_back({wish.omega, own * wish.input, own * wish.output});
    };
    const double cutoff = two_pi * table.cutoff, gap = gap_at(cutoff), lowest = first_matched(table);
    for (const double omega : lowest < high_ ? in_band(lowest, cutoff) : std::vector<double>{}) {
      add(matched_, outgoing(table, omega), weight);
    }
    // A passive filter cannot return all of an evanescent wave, so it aims at a line with a little loss.
    for (const double omega : around(cutoff, gap / 100, 100 * top_for(cutoff), 100)) {
      const bool is_in_band = omega > low_ && omega < high_ && omega < lowest;
      constexpr double evanescent_weight = 0.01;
      add(is_in_band ? evanescent_ : elsewhere_, outgoing(table, omega, gap / 20),
          is_in_band ? evanescent_weight : 1);
    }
  }

  /// The reflection has a branch point at a cutoff, in the span of the modes that start there.
  void add_poles_at(double cutoff, FilterForm& form) const {
    MatrixXd spread = MatrixXd::Zero(size_, size_);
    for (const int mode : group_.modes) {
      const ModeTable& table = model_.modes[mode];
      if (std::abs(two_pi * table.cutoff - cutoff) > gap_at(cutoff) / 20) continue;
      const VectorXcd wave = outgoing(table, cutoff, gap_at(cutoff) / 20).input;
      spread += (wave * wave.adjoint()).real();
    }
    const Eigen::SelfAdjointEigenSolver<MatrixXd> axes(spread);
    const MatrixXd directions = axes.eigenvectors().rightCols((axes.eigenvalues().array() > 1e-4).count());
    const double slowest = gap_at(cutoff) / 20, fastest = 1.5 * top_for(cutoff);
    for (const double decay :
         geometric(slowest, fastest, 2 + static_cast<int>(std::log2(fastest / slowest)))) {
      form.add(decay, cutoff, directions);
    }
  }

  /// For shapes that change over the band, and for a loss, which matters most at its low end.
  void add_broad_poles(FilterForm& form) const {
    const MatrixXd all = MatrixXd::Identity(form.inputs, form.inputs);
    for (const double share : {0.3, 0.8, 1.3, 1.9}) form.add(0.5 * high_, share * high_, all);
    const auto is_lossy = [&](int mode) {
      const ModeTable& table = model_.modes[mode];
      return !table.has_cutoff &&
             std::abs(std::arg(table.impedance(first_matched(table) / two_pi))) > good_enough;
    };
    if (std::ranges::none_of(group_.modes, is_lossy)) return;
    const double lowest = std::max(low_, high_ / 1000) / 2;
    for (const double decay :
         geometric(lowest, high_ / 4, 2 + static_cast<int>(std::log(high_ / lowest) / 2)))
      form.add(decay, decay / 2, all);
  }

  std::vector<double> everywhere(int count) const {
    std::vector<double> omegas = around(0, std::max(low_, high_ / 1000) / 30, 300 * high_, count);
    for (int i = 0; i <= count / 2; ++i) omegas.push_back(8 * high_ * i / count);
    for (const double cutoff : cutoffs_) {
      std::ranges::copy(around(cutoff, gap_at(cutoff) / 300, top_for(cutoff), count),
                        std::back_inserter(omegas));
    }
    return omegas;
  }

  static double largest_gain(const Fit& fit, const std::vector<MatrixXcd>& terms) {
    double square = 0;
    for (const MatrixXcd& own : terms) {
      const MatrixXcd gains = own * fit.coefficients;
      if (gains.squaredNorm() <= std::max(square, 0.99)) continue;
      square = std::max(
          square, Eigen::SelfAdjointEigenSolver<MatrixXcd>(gains.adjoint() * gains, Eigen::EigenvaluesOnly)
                      .eigenvalues()
                      .maxCoeff());
    }
    return std::sqrt(square) * (1 + 1e-4);
  }

  /// Outside the band the filter need only be passive, so the wishes there get the least weight that ensures
  /// it.
  Fit passive_fit(const FilterForm& form) const {
    const Wishes matched(form, matched_, size_), evanescent(form, evanescent_, size_),
        elsewhere(form, elsewhere_, size_);
    const Wishes quiet(form, wishes_for_nothing(everywhere(40), size_, size_, 0.3), size_);
    std::vector<MatrixXcd> terms;
    for (const double omega : everywhere(form.poles.empty() ? 2 : 400)) terms.push_back(form.terms(omega));
    Fit best;
    for (const double weight : geometric(1e-8, 1, 12)) {
      Fit own{form, solve(matched.gram + evanescent.gram + weight * (elsewhere.gram + quiet.gram),
                          matched.loads + evanescent.loads + weight * elsewhere.loads)};
      const double gain = largest_gain(own, terms);
      own.coefficients /= std::max(gain, 1.0);
      own.miss = std::max(matched.worst_miss(own.coefficients), evanescent.worst_miss(own.coefficients));
      if (!(own.miss >= best.miss)) best = std::move(own);
      if (gain <= 1) break;
    }
    return best;
  }

  Fit free_fit(const FilterForm& form, const std::vector<Wish>& wishes) const {
    const Wishes wanted(form, wishes, size_),
        quiet(form, wishes_for_nothing(everywhere(40), 1, size_, 1e-3), size_);
    Fit fit{form, solve(wanted.gram + quiet.gram, wanted.loads)};
    fit.miss = wanted.worst_miss(fit.coefficients);
    return fit;
  }

  void store(const Fit& fit, int first_input) {
    Termination& termination = model_.termination;
    for (Eigen::Index i = 0; i < fit.form.inputs * size_; ++i) {
      termination.direct[group_.first_signal + i % size_][first_input + i / size_] =
          fit.coefficients(i / size_, i % size_);
    }
    for (Eigen::Index row = fit.form.inputs; const FilterForm::Pole& pole : fit.form.poles) {
      Termination::Pole& own = termination.poles.emplace_back(pole.rates);
      own.gains.resize(termination.direct.front().size());
      own.residues.resize(termination.direct.size());
      std::ranges::copy(pole.gains, own.gains.begin() + first_input);
      for (Eigen::Index i = 0; i < size_; ++i) {
        own.residues[group_.first_signal + i] = {fit.coefficients(row, i), fit.coefficients(row + 1, i)};
      }
      row += 2;
    }
  }

  const ModeGroup& group_;
  PortModel& model_;
  Eigen::Index size_;
  double low_, high_;  // angular, as all frequencies here are
  std::vector<double> cutoffs_;
  std::vector<Wish> matched_, evanescent_, elsewhere_;
  Fit reflection_{};
};

}  // namespace

void fit_termination(const ModeGroup& group, const Band& band, PortModel& model) {
  GroupFitter fitter(group, band, model);
  fitter.fit_reflection();
  for (const int mode : group.modes) {
    if (mode < model.listed) fitter.fit_drive(mode);
  }
}

std::vector<double> geometric(double first, double last, int count) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = first * std::pow(last / first, i / (count - 1.0));
  return values;
}

std::vector<double> around(double cutoff, double nearest, double farthest, int count) {
  std::vector<double> omegas;
  for (const double distance : geometric(nearest, farthest, count)) {
    omegas.push_back(cutoff + distance);
    if (distance < cutoff) omegas.push_back(cutoff - distance);
  }
  for (int i = 1; cutoff > 0 && i < count / 10; ++i) omegas.push_back(cutoff * 10 * i / count);
  return omegas;
}

}  // namespace curlew::em
