#include "em/terminations/termination_fit.hpp"

#include <Eigen/Dense>

#include "core/constants.hpp"
#include "em/terminations/filter_fit.hpp"

namespace curlew::em {
namespace {

using Eigen::MatrixXcd;
using Eigen::MatrixXd;
using Eigen::VectorXcd;
using Eigen::VectorXd;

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
      if (cutoff > 0 && cutoff < 2 * high_ && std::ranges::none_of(cutoffs_, is_it)) {
        cutoffs_.push_back(cutoff);
      }
    }
  }

  void fit_reflection() {
    FilterForm form(size_);
    for (const double cutoff : cutoffs_) add_poles_at(cutoff, starting_at(cutoff), form);
    FilterGoal goal{size_, matched_, elsewhere_, everywhere(), 0.3 * faint_weight};
    if (fit_filter(form, goal).miss > good_enough) add_broad_poles(form);
    goal.is_passive = true;
    Fit best = fit_filter(form, goal);
    store(best, group_.first_signal);
    reflection_ = std::move(best);
  }

  void fit_drive(int mode) {
    const ModeTable& table = model_.modes[mode];
    const double lowest = std::min(first_matched(table), high_), centre = (lowest + high_) / 2;
    const VectorXcd shape = part_of(table.at(centre / two_pi).e);
    Fit drive{FilterForm(1), shape.real().normalized().transpose()};
    if (size_ > 1) {
      std::vector<Wish> wishes;
      const VectorXd reference =
          needed_drive(table, centre, drive.coefficients.transpose()).real().normalized();
      std::vector<double> omegas = in_band(lowest, two_pi * table.cutoff);
      for (const double cutoff : cutoffs_) {
        std::ranges::copy_if(around(cutoff, gap_at(cutoff) / 20, high_, 20), std::back_inserter(omegas),
                             [&](double omega) { return omega > lowest && omega < high_; });
      }
      wishes.reserve(omegas.size());
      for (const double omega : omegas) {
        wishes.push_back({omega, VectorXcd::Ones(1), needed_drive(table, omega, reference)});
      }
      drive = free_fit(drive.form, wishes);
      if (drive.miss > good_enough) {
        add_broad_poles(drive.form);
        drive = free_fit(drive.form, wishes);
      }
      // The drive has to undo what the reflection makes of the incident wave, which has the poles of both.
      if (drive.miss > 3 * good_enough && !reflection_.form.poles.empty()) {
        for (const double share : {0.05, 0.55, 1.05, 1.55}) {
          drive.form.add(0.3 * high_, share * high_, MatrixXd::Ones(1, 1));
        }
        for (const double cutoff : cutoffs_) add_poles_at(cutoff, MatrixXd::Ones(1, 1), drive.form);
        drive = free_fit(drive.form, wishes);
      }
    }
    store(drive, model_.termination.signal_count() + mode);
  }

 private:
  using Fit = FilterFit;

  static constexpr double good_enough = 7e-4, faint_weight = 1e-3;

  /// How far above a cutoff the match begins.
  double gap_at(double cutoff) const {
    return std::max({low_ - cutoff, std::min(cutoff - high_, high_ / 2), top_for(cutoff) / 200});
  }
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
    // A short pulse reaches beyond a narrow band, and what the port returns there rings on.
    for (int i = 1; cutoff > 0 && weight == 1 && top_for(cutoff) > high_ && i <= 30; ++i) {
      add(elsewhere_,
          outgoing(table, std::lerp(std::max(high_, lowest), top_for(cutoff), std::pow(i / 30.0, 2))), 0.3);
    }
    for (int i = 1; cutoff > 0 && weight == 1 && low_ > cutoff && i < 10; ++i) {
      add(elsewhere_, outgoing(table, lowest - gap * i / 12), 0.03);
    }
    // A passive filter cannot return all of an evanescent wave, so it aims at a line with a little loss.
    const double evanescent_weight = cutoff > high_ ? 0.1 : 0.01;
    std::vector<double> omegas = around(cutoff, gap / 100, 100 * top_for(cutoff), 100);
    for (int i = 0; cutoff > high_ && i < 16; ++i) omegas.push_back(std::lerp(low_, high_, (i + 0.5) / 16));
    for (const double omega : omegas) {
      const bool is_in_band = omega > low_ && omega < high_ && omega < lowest;
      add(is_in_band ? matched_ : elsewhere_, outgoing(table, omega, gap / 20),
          is_in_band ? weight * evanescent_weight : faint_weight);
    }
  }

  /// The reflection has a branch point at a cutoff, in the span of the modes that start there.
  MatrixXd starting_at(double cutoff) const {
    MatrixXd spread = MatrixXd::Zero(size_, size_);
    for (const int mode : group_.modes) {
      const ModeTable& table = model_.modes[mode];
      if (std::abs(two_pi * table.cutoff - cutoff) > gap_at(cutoff) / 20) continue;
      const VectorXcd wave = outgoing(table, cutoff, gap_at(cutoff) / 20).input;
      spread += (wave * wave.adjoint()).real();
    }
    const Eigen::SelfAdjointEigenSolver<MatrixXd> axes(spread);
    return axes.eigenvectors().rightCols((axes.eigenvalues().array() > 1e-4).count());
  }

  void add_poles_at(double cutoff, const MatrixXd& directions, FilterForm& form) const {
    const double slowest = std::max(gap_at(cutoff) / 20, (cutoff - high_) / 2),
                 fastest = 1.5 * top_for(cutoff);
    for (const double decay :
         geometric(slowest, fastest, 2 + static_cast<int>(std::log2(fastest / slowest)))) {
      form.add(decay, cutoff, directions);
    }
  }

  /// For shapes that change over the band, and for a loss, which matters most at its low end.
  void add_broad_poles(FilterForm& form) const {
    const MatrixXd all = MatrixXd::Identity(form.inputs(), form.inputs());
    for (const double share : {0.3, 0.8, 1.3, 1.9}) form.add(0.5 * high_, share * high_, all);
    const auto is_lossy = [&](int mode) {
      const ModeTable& table = model_.modes[mode];
      return !table.has_cutoff &&
             std::abs(std::arg(table.impedance(first_matched(table) / two_pi))) > good_enough;
    };
    if (std::ranges::none_of(group_.modes, is_lossy)) return;
    const double lowest = std::max(low_, high_ / 1000) / 2;
    for (const double decay :
         geometric(lowest, high_ / 4, 2 + static_cast<int>(std::log(high_ / lowest) / 2))) {
      form.add(decay, decay / 2, all);
    }
  }

  std::vector<double> everywhere() const {
    constexpr int count = 40;
    std::vector<double> omegas = around(0, std::max(low_, high_ / 1000) / 30, 300 * high_, count);
    for (int i = 0; i <= count / 2; ++i) omegas.push_back(8 * high_ * i / count);
    for (const double cutoff : cutoffs_) {
      std::ranges::copy(around(cutoff, gap_at(cutoff) / 300, top_for(cutoff), count),
                        std::back_inserter(omegas));
    }
    return omegas;
  }

  /// A shape that changes with frequency as a lossless line's does is not causal, but is so with a short
  /// delay.
  Fit free_fit(const FilterForm& form, const std::vector<Wish>& wishes) const {
    Fit best;
    for (const double radians : {0, 2, 4, 6}) {
      std::vector<Wish> delayed = wishes;
      for (Wish& wish : delayed) wish.output *= std::polar(1.0, -radians * wish.omega / high_);
      Fit own = fit_filter(form, {size_, delayed, {}, everywhere(), faint_weight / 3});
      if (!(own.miss > best.miss / 2)) best = std::move(own);
      if (best.miss < 3 * good_enough || form.poles.empty()) break;
    }
    return best;
  }

  void store(const Fit& fit, int first_input) {
    Termination& termination = model_.termination;
    for (Eigen::Index i = 0; i < fit.form.inputs() * size_; ++i) {
      termination.direct[group_.first_signal + i % size_][first_input + i / size_] =
          fit.coefficients(i / size_, i % size_);
    }
    for (Eigen::Index row = fit.form.inputs(); const Termination::Pole& pole : fit.form.poles) {
      Termination::Pole& own = termination.poles.emplace_back(pole);
      own.gains.resize(termination.direct.front().size());
      own.residues.resize(termination.direct.size());
      std::ranges::copy(fit.form.gains.col(row), own.gains.begin() + first_input);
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
  std::vector<Wish> matched_, elsewhere_;
  Fit reflection_;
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
