#include "fit/fitter.hpp"

#include <utility>

#include "core/stopwatch.hpp"
#include "device/launch.hpp"
#include "fit/advance_fits.hpp"
#include "fit/linearise_hits.hpp"
#include "particles/matter/stopping_power.hpp"
#include "particles/tracking/swim_rules.hpp"

namespace curlew::fit {
namespace {

template <class T>
particles::SwimRules<T> swim_rules_of(const FitSetup& setup) {
  const particles::SwimSettings& swim = setup.swim;
  return rules_of<T>(
      {.tolerance = swim.tolerance, .max_step = swim.max_step, .energy_loss = swim.energy_loss}, setup.fields,
      nullptr);
}

/// Carves arrays out of one allocation. With a null start, it only measures them.
struct Arena {
  std::byte* start;
  std::size_t used = 0;

  template <class T>
  T* take(std::int64_t count) {
    constexpr std::size_t alignment = 256;
    const std::size_t first =
        std::exchange(used, (used + count * sizeof(T) + alignment - 1) / alignment * alignment);
    return start != nullptr && count > 0 ? reinterpret_cast<T*>(start + first) : nullptr;
  }
};

}  // namespace

/// As many tracks as the device holds at once. Each iteration takes only the fits that are not yet done.
template <class Field>
class Fitter::Batch {
  using T = typename Field::Real;

 public:
  static constexpr std::size_t bytes_a_hit =
      sizeof(HitModel<T>) + sizeof(FitMatrix) + sizeof(FilterStep<T>) + sizeof(HitResult) + sizeof(Hit);

  Batch(Fitter& fitter, const Field& field, std::span<const Guess> guesses)
      : fitter_(fitter),
        field_(field),
        items_(std::ssize(guesses) * std::ssize(fitter.masses_)),
        hits_(guesses.back().first_hit + guesses.back().hit_count - guesses.front().first_hit) {
    fitter.room_.make_room(device_, lay_out({nullptr}));
    lay_out({fitter.room_.data()});
    std::vector<Guess> own(guesses.begin(), guesses.end());
    for (Guess& guess : own) guess.first_hit -= guesses.front().first_hit;
    device_.stream().copy(guesses_, own.data(), own.size() * sizeof(Guess));
    device_.stream().copy(own_hits_, fitter.input_->hits.data() + guesses.front().first_hit,
                          hits_ * sizeof(Hit));
    device_.stream().synchronize();
  }

  void iterate() {
    const particles::SwimRules<T> swim = swim_rules_of<T>(fitter_.setup_);
    const FitRules<T> rules{swim.tolerance.position, swim.longest_path, swim.loss,
                            fitter_.setup_.matter.template view<T>()};
    const bool has_planes = fitter_.input_->wire_count < std::ssize(fitter_.input_->sensors);
    empty(next_);
    for_each(device_, items_, StartFits<T>{batch_, next_});
    while (const int count = length_of(next_)) {
      std::swap(present_, next_);
      for_each(device_, count,
               LineariseHits<Field>{field_, rules, fitter_.sensors_.data(), has_planes,
                                    fitter_.masses_on_device_.data(), batch_, present_.items});
      empty(next_);
      fitter_.filters_ ? advance_with_the_filter(count) : advance<Method::plain>(present_.items, count);
    }
  }

  void append_to(Fits& fits) const {
    const auto append = [&](auto& list, const auto* from, std::int64_t count) {
      list.resize(list.size() + count);
      device_.stream().copy(list.data() + list.size() - count, from, count * sizeof(*from));
    };
    append(fits.results_, batch_.results, items_);
    append(fits.hits_, batch_.hit_results, hits_ * batch_.mass_count);
    device_.stream().synchronize();
  }

 private:
  using SearchRoom = typename OutlierSearch<T>::Room;

  /// Returns the bytes that it takes.
  std::size_t lay_out(Arena arena) {
    const auto masses = static_cast<int>(fitter_.masses_.size());
    const std::int64_t models = hits_ * masses, filtered = fitter_.filters_ ? models : 0;
    guesses_ = arena.take<Guess>(items_ / masses);
    own_hits_ = arena.take<Hit>(hits_);
    batch_ = {guesses_,
              own_hits_,
              masses,
              arena.take<HitModel<T>>(models),
              arena.take<FitMatrix>(filtered),
              arena.take<FilterStep<T>>(filtered),
              arena.take<HitResult>(models),
              arena.take<FitProgress>(items_),
              arena.take<FitResult>(items_)};
    for (FitQueue* queue : {&present_, &next_, &suspects_}) {
      *queue = {arena.take<int>(items_), arena.take<int>(1)};
    }
    return arena.used;
  }

  void empty(const FitQueue& queue) const { device_.stream().fill(queue.count, 0, sizeof(int)); }

  int length_of(const FitQueue& queue) const {
    int count = 0;
    device_.stream().copy(&count, queue.count, sizeof(count));
    device_.stream().synchronize();
    return count;
  }

  template <Method method>
  void advance(const int* items, int count, SearchRoom* rooms = nullptr) const {
    for_each(device_, count,
             AdvanceFits<T, method>{batch_, items, next_, suspects_, fitter_.drops_outliers_, rooms});
  }

  void advance_with_the_filter(int count) const {
    empty(suspects_);
    advance<Method::kalman>(present_.items, count);
    const int suspects = length_of(suspects_),
              most = device_.backend() == device::Backend::cuda ? 1 << 15 : 1 << 9;
    fitter_.room_of_searches_.make_room(device_, std::min(suspects, most) * sizeof(SearchRoom));
    for (int first = 0; first < suspects; first += most) {
      advance<Method::thorough>(suspects_.items + first, std::min(most, suspects - first),
                                reinterpret_cast<SearchRoom*>(fitter_.room_of_searches_.data()));
    }
  }

  Fitter& fitter_;
  device::Device& device_ = fitter_.setup_.on_device.device();
  const Field& field_;
  std::int64_t items_, hits_;
  Guess* guesses_ = nullptr;
  Hit* own_hits_ = nullptr;
  FitBatch<T> batch_{};
  FitQueue present_{}, next_{}, suspects_{};
};

Fitter::Fitter(const FitInput& input, const std::vector<particles::Species>& hypotheses,
               std::optional<bool> drops_outliers, const FitSetup& setup)
    : input_(&input),
      setup_(setup),
      drops_outliers_(drops_outliers.value_or(setup.matter.exists())),
      filters_(drops_outliers_ || setup.matter.exists()),
      sensors_(setup.on_device.device(), input.sensors) {
  const particles::SwimRules<double> rules = swim_rules_of<double>(setup);
  const bool mass_counts =
      setup.fields.has_e || rules.loss.exists() || rules.fields_change || setup.matter.exists();
  for (std::size_t i = 0; i < (mass_counts ? hypotheses.size() : 1); ++i) {
    masses_.push_back(hypotheses[i].mass);
  }
  masses_on_device_ = {setup.on_device.device(), masses_};
}

Fits Fitter::fit(std::int64_t first, std::int64_t end) {
  Fits fits(*input_, first, static_cast<int>(masses_.size()), filters_);
  std::visit(
      [&]<class Field>(const Field& field) {
        // Enough to fill any GPU, and to outweigh the few fits that take many iterations.
        const device::Device& device = setup_.on_device.device();
        const std::size_t affordable =
            (device.free_bytes() / device.sharers() + room_.bytes()) / 3 / Batch<Field>::bytes_a_hit;
        const std::size_t wanted = device.backend() == device::Backend::cuda ? 16'000'000 : 500'000;
        const auto most_hits = static_cast<std::int64_t>(std::min(wanted, affordable) / masses_.size());
        for (std::int64_t from = first, to = first; from < end; from = to) {
          for (std::int64_t hits = 0; to < end && (to == from || hits < most_hits); ++to) {
            hits += std::max(16, input_->guesses[to].hit_count);
          }
          Batch<Field> batch(*this, field, std::span(input_->guesses).subspan(from, to - from));
          const Stopwatch clock;
          batch.iterate();
          kernel_seconds_ += clock.seconds();
          batch.append_to(fits);
        }
      },
      setup_.on_device.view());
  check(fits);
  return fits;
}

void Fitter::check(const Fits& fits) const {
  const particles::RadiationGuard guard(setup_.swim);
  for (std::int64_t track = fits.first(); track < fits.end(); ++track) {
    for (int hypothesis = 0; hypothesis < std::ssize(masses_); ++hypothesis) {
      const FitResult& own = fits.result(track, hypothesis);
      if (own.status != FitStatus::converged) {
        if (own.was_stuck) refuse_a_gap_at(setup_.fields, own.stuck_at, "a fitted track");
      } else if (guard.is_needed() && particles::is_electron_or_positron(masses_[hypothesis])) {
        guard.check(norm(FitFrame(input_->guesses[track]).momentum_at(own.parameters)));
      }
    }
  }
}

}  // namespace curlew::fit
