#include "monitors/trial_fields.hpp"

#include <numeric>

#include "dg/access/noise.hpp"

namespace curlew::monitors {
namespace {

class TrialFields final : public Participant {
 public:
  TrialFields(dg::Solver& solver, double highest_hertz) : solver_(solver), highest_hertz_(highest_hertz) {}

  void plan(const TimeGrid& grid, Log& /*log*/) override {
    round_ = grid.fewest_steps.value();
    kick_ = TrialFilter(round_, grid.step, highest_hertz_).kick();
  }

  void start_block(const Block& block, const RingDownRecord* /*record*/) override {
    solver_.clear_fields();
    add(1, block.first);
  }

  void observe(std::int64_t instant) override {
    if (instant % round_ == kick_) add(-1, instant);
  }

  void serialize(const checkpoint::State& state, const Pause& /*pause*/) override {
    const dg::Scheme& scheme = solver_.space().scheme;
    for (int column = scheme.parts(); column < scheme.columns; column += scheme.parts()) {
      solver_.column(column).serialize(state / std::to_string(column));
    }
  }
  std::string checkpoint_group(int /*number*/) const override { return "trial_fields"; }

 private:
  void add(double sign, std::int64_t instant) {
    const dg::Discretisation& space = solver_.space();
    const std::vector<double>& means = space.element.mean_weights();
    // Noise that is uniform up to 1 has the variance 1/3.
    const double of_the_mean = std::inner_product(means.begin(), means.end(), means.begin(), 0.0) / 3;
    const auto amplitude = [&](const mesh::PartElement& element) {
      const double capacity = space.media.material(element.regions).permittivity.mean() *
                              volume_of(element.corners) / std::pow(space.scales.metres(), 3);
      return sign / std::sqrt(capacity * of_the_mean);
    };
    const int first_seed = static_cast<int>(instant / round_) * space.scheme.columns;
    for (int column = 0; column < space.scheme.columns; ++column) {
      add_noise(solver_.column(column), amplitude, first_seed + column);
      add_noise_to_terms(solver_.column(column), sign, first_seed + column);
    }
  }

  dg::Solver& solver_;
  double highest_hertz_;
  std::int64_t round_ = 0, kick_ = 0;
};

}  // namespace

// A shorter round lets in more of the modes beside the band, each of which takes a vector of the basis.
double TrialFilter::round_for(const Band& band, const std::function<double(const Band&)>& modes_in) {
  constexpr double fewest_periods = 8, usual_neighbours = 8;
  const double neighbours = std::max(usual_neighbours, modes_in(band) / 2);
  const double longest = (most_frequencies - 1) * spacing / (band.high - band.low);
  double seconds = fewest_periods / band.high;
  while (seconds < longest && modes_in({band.high, band.high + reach / seconds}) > neighbours) seconds *= 1.1;
  return std::min(seconds, longest) + 1 / band.high;
}

TrialFilter::TrialFilter(std::int64_t steps, double step, double highest_hertz) : step_(step) {
  // What lives on at the sampling rate is far above the band, and the Ritz values show it as such.
  constexpr double samples_per_period = 32, kaiser_beta = 14;
  const double period = 1 / (highest_hertz * step);
  kick_ = std::max<std::int64_t>(1, std::llround(period / 2));
  stride_ = std::max<std::int64_t>(1, static_cast<std::int64_t>(period / samples_per_period));
  // The window waits for the scheme to damp the rough part of the noise.
  weights_.resize(std::max<std::int64_t>(0, (steps - 2 * kick_) / stride_));
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const double x = (2.0 * static_cast<double>(i) + 1) / static_cast<double>(weights_.size()) - 1;
    weights_[i] = std::cyl_bessel_i(0, kaiser_beta * std::sqrt(1 - x * x));
  }
  const double sum = std::reduce(weights_.begin(), weights_.end());
  for (double& weight : weights_) weight /= sum;
}

double TrialFilter::weight(std::int64_t steps) const {
  const std::int64_t since = steps - 2 * kick_;
  return since >= 0 && since % stride_ == 0 && since / stride_ < std::ssize(weights_)
             ? weights_[since / stride_]
             : 0;
}

std::vector<double> TrialFilter::frequencies_over(const Band& band) const {
  const double gaps = std::ceil((band.high - band.low) * seconds() / spacing);
  const int count = static_cast<int>(std::clamp(gaps + 1, 2.0, 1.0 * most_frequencies));
  const double apart = std::max((band.high - band.low) / (count - 1), spacing / 2 / seconds());
  std::vector<double> hertz(count);
  for (int i = 0; i < count; ++i) hertz[i] = band.centre() + (i - (count - 1) / 2.0) * apart;
  return hertz;
}

std::unique_ptr<Participant> make_trial_fields(dg::Solver& solver, double highest_hertz) {
  return std::make_unique<TrialFields>(solver, highest_hertz);
}

}  // namespace curlew::monitors
