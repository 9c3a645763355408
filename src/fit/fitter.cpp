#include "fit/fitter.hpp"

#include <bit>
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
  /// Takes as many of the tracks as fit, and at least one.
  Batch(Fitter& fitter, const Field& field, std::span<const Guess> tracks) : fitter_(fitter), field_(field) {
    const std::vector<std::int64_t> first_slots = take(tracks);
    fitter.room_.make_room(device_, lay_out({nullptr}));
    lay_out({fitter.room_.data()});
    std::vector<Guess> own(tracks.begin(), tracks.begin() + this->tracks());
    for (Guess& guess : own) guess.first_hit -= tracks.front().first_hit;
    device_.stream().copy(guesses_, own.data(), own.size() * sizeof(Guess));
    device_.stream().copy(first_slots_, first_slots.data(), first_slots.size() * sizeof(std::int64_t));
    device_.stream().copy(own_hits_, fitter.input_->hits.data() + tracks.front().first_hit,
                          hits_ * sizeof(Hit));
    fitter.next_.start(device_, items_);
    fitter.suspects_.start(device_, items_);
    device_.stream().synchronize();
  }

  int tracks() const { return items_ / masses_; }

  void iterate() {
    const particles::SwimRules<T> swim = swim_rules_of<T>(fitter_.setup_);
    const FitRules<T> rules{swim.tolerance.position, swim.longest_path, swim.loss,
                            fitter_.setup_.matter.template view<T>()};
    const bool has_planes = fitter_.input_->wire_count < std::ssize(fitter_.input_->sensors);
    FitQueue& next = fitter_.next_;
    for_each(device_, items_, StartFits<T>{batch_, next.marks()});
    while (const int count = next.collect()) {
      for_each(device_, count,
               LineariseHits<Field>{field_, rules, fitter_.sensors_.data(), has_planes,
                                    fitter_.masses_on_device_.data(), batch_, next.list()});
      if (fitter_.filters_) {
        advance<Method::kalman>(next.list(), count);
        search_for_outliers();
      } else {
        advance<Method::plain>(next.list(), count);
      }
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

  /// Returns the first slot of each group of interleaved fits, which has room for its longest in every lane.
  std::vector<std::int64_t> take(std::span<const Guess> tracks) {
    const std::size_t bytes_a_slot = sizeof(HitModel<T>) + sizeof(HitResult) + sizeof(Hit) +
                                     (fitter_.filters_ ? sizeof(FitMatrix) + sizeof(FilterStep<T>) : 0);
    const std::size_t affordable =
        (device_.free_bytes() / device_.sharers() + fitter_.room_.bytes()) / 3 / bytes_a_slot;
    // Enough to fill any GPU, and to outweigh the few fits that take many iterations.
    const auto most_slots =
        static_cast<std::int64_t>(std::min<std::size_t>(is_gpu_ ? 16'000'000 : 100'000, affordable));
    std::vector<std::int64_t> first_slots;
    for (const Guess& track : tracks) {
      if (items_ > 0 && slots_ >= most_slots) break;
      for (int mass = 0; mass < masses_; ++mass) {
        if (items_++ % lanes_ == 0) first_slots.push_back(slots_);
        slots_ = std::max(slots_, first_slots.back() + std::int64_t{lanes_} * std::max(track.hit_count, 8));
      }
      hits_ = track.first_hit + track.hit_count - tracks.front().first_hit;
    }
    return first_slots;
  }

  /// Returns the bytes that it takes.
  std::size_t lay_out(Arena arena) {
    const int filtered = fitter_.filters_ ? 1 : 0;
    guesses_ = arena.take<Guess>(tracks());
    own_hits_ = arena.take<Hit>(hits_);
    first_slots_ = arena.take<std::int64_t>(items_ / lanes_ + 1);
    batch_ = {guesses_,
              own_hits_,
              masses_,
              lanes_,
              first_slots_,
              arena.take<HitModel<T>>(slots_),
              arena.take<FitMatrix>(filtered * slots_),
              arena.take<FilterStep<T>>(filtered * slots_),
              arena.take<LastSearch>(filtered * items_),
              arena.take<HitResult>(hits_ * masses_),
              arena.take<FitProgress>(items_),
              arena.take<FitResult>(items_)};
    return arena.used;
  }

  template <Method method>
  void advance(const int* items, int count, SearchRoom* rooms = nullptr, int spacing = 1) const {
    for_each(device_, std::int64_t{count} * spacing,
             AdvanceFits<T, method>{batch_, items, fitter_.next_.marks(), fitter_.suspects_.marks(),
                                    fitter_.drops_outliers_, rooms, spacing});
  }

  void search_for_outliers() const {
    const int suspects = fitter_.suspects_.collect(), at_once = is_gpu_ ? 1 << 15 : 1 << 9;
    fitter_.room_of_searches_.make_room(device_, std::min(suspects, at_once) * sizeof(SearchRoom));
    for (int first = 0; first < suspects; first += at_once) {
      const int count = std::min(at_once, suspects - first);
      advance<Method::thorough>(
          fitter_.suspects_.list() + first, count,
          reinterpret_cast<SearchRoom*>(fitter_.room_of_searches_.data()),
          std::min(lanes_, static_cast<int>(std::bit_floor(static_cast<unsigned>(at_once / count)))));
    }
  }

  Fitter& fitter_;
  device::Device& device_ = fitter_.setup_.on_device.device();
  const Field& field_;
  bool is_gpu_ = device_.backend() == device::Backend::cuda;
  int lanes_ = is_gpu_ ? 32 : 1;
  int masses_ = static_cast<int>(fitter_.masses_.size());
  int items_ = 0;
  std::int64_t hits_ = 0, slots_ = 0;
  Guess* guesses_ = nullptr;
  Hit* own_hits_ = nullptr;
  std::int64_t* first_slots_ = nullptr;
  FitBatch<T> batch_{};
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
        for (std::int64_t from = first; from < end;) {
          Batch<Field> batch(*this, field, std::span(input_->guesses).subspan(from, end - from));
          from += batch.tracks();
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
