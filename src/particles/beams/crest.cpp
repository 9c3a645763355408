#include "particles/beams/crest.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"
#include "particles/tracking/swimmer.hpp"

namespace curlew::particles {
namespace {

/// The reference's final kinetic energy against the phase that is added to one field.
class EnergyCurve {
 public:
  EnergyCurve(AppliedFields fields, const RfField& last, const Swimmer& reference, const SwimSettings& swim,
              const MaterialMesh& mesh)
      : fields_(std::move(fields)),
        own_(last),
        reference_(reference),
        swim_(swim),
        matter_(swim, mesh, *host_) {
    const auto is_later_rf = [&](const FieldMap& map) { return map.frequency > 0; };
    fields_.maps.erase(std::remove_if(fields_.maps.begin() + static_cast<std::ptrdiff_t>(last.end_map),
                                      fields_.maps.end(), is_later_rf),
                       fields_.maps.end());
    fields_.modes.resize(last.end_mode);
  }

  /// It is -∞ for a track that is lost or turned back.
  double operator()(double radians) {
    fields_.turn(own_, radians - std::exchange(turned_, radians));
    // The host's double precision gives all ranks and backends one answer.
    const DeviceFields on_host(fields_, true, *host_);
    Swimmer own = reference_;
    try {
      SwimEngine(swim_, fields_, on_host, matter_, std::nullopt).swim({&own, 1});
    } catch (const InputError&) {
      return -Bounds::infinity;  // A wrong phase may throw it into a gap of a map.
    }
    const bool is_lost =
        !trouble_with(own.status).empty() || dot(own.state.momentum, reference_.state.momentum) < 0;
    return is_lost ? -Bounds::infinity : kinetic_energy(own.state.momentum, own.mass);
  }

 private:
  AppliedFields fields_;
  const RfField& own_;
  const Swimmer& reference_;
  const SwimSettings& swim_;
  std::unique_ptr<device::Device> host_ = device::open_cpu();
  Matter matter_;
  double turned_ = 0;
};

/// A scan, and then a golden-section search around its best.
std::optional<double> peak_of(EnergyCurve& energy) {
  constexpr int samples = 36;
  constexpr double spacing = two_pi / samples, golden = std::numbers::phi - 1, tolerance = 1e-4;
  std::array<double, samples> scan{};
  for (int i = 0; i < samples; ++i) scan[i] = energy(i * spacing);
  const auto [lowest, highest] = std::ranges::minmax_element(scan);
  if (!(*highest - *lowest > 1e-12 * *highest)) return std::nullopt;
  double from = static_cast<double>(highest - scan.begin() - 1) * spacing, to = from + 2 * spacing;
  double best = std::lerp(from, to, golden), at_best = energy(best);
  while (std::abs(to - from) > tolerance) {
    const double next = std::lerp(from, to, 1 - golden), at_next = energy(next);
    if (at_next > at_best) {
      to = std::exchange(best, next);
      at_best = at_next;
    } else {
      from = std::exchange(to, next);
    }
  }
  return best;
}

}  // namespace

void MeanParticle::add(const Swimmer& particle, double weight) {
  const auto& [x, p, path, time] = particle.state;
  // Particles without any weight count equally.
  weight = std::max(weight, 1e-100);
  const std::array<double, 10> values{1, x.x, x.y, x.z, p.x, p.y, p.z, time, particle.charge, particle.mass};
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += weight * values[i];
}

std::optional<Swimmer> MeanParticle::over(const parallel::Communicator& ranks) {
  ranks.sum(sums_);
  if (sums_[0] == 0) return std::nullopt;
  const auto mean = [&](int i) { return sums_[i] / sums_[0]; };
  return Swimmer{{{mean(1), mean(2), mean(3)}, {mean(4), mean(5), mean(6)}, 0, mean(7)}, mean(8), mean(9)};
}

void tune_to_the_crests(AppliedFields& fields, const std::optional<Swimmer>& reference, SwimSettings swim,
                        const MaterialMesh& mesh, Log& log) {
  constexpr int most_steps = 100'000;  // At a wrong phase, a track may reach no end.
  swim.max_steps = std::min(swim.max_steps, most_steps);
  for (const RfField& field : fields.rf_fields) {
    if (!field.phase_from_the_crest) continue;
    if (!reference) {
      throw InputError(field.origin,
                       "a crest is that of the first [[particles]], and there are none to start with.");
    }
    EnergyCurve energy(fields, field, *reference, swim, mesh);
    const std::optional<double> peak = peak_of(energy);
    if (!peak) {
      throw InputError(field.origin,
                       "there is no crest: the mean particle of the first set gains the same at any phase, "
                       "or is always lost. Check that it passes through this field.");
    }
    const double crest = *peak + *field.phase_from_the_crest;
    log.info(fmt::format("{}: the crest is at phase = \"{:.2f} deg\", where the mean particle reaches {}",
                         field.origin.text, std::remainder(crest, two_pi) * 360 / two_pi,
                         format_quantity(energy(*peak), "eV")));
    fields.turn(field, crest);
  }
}

AppliedFields load_tuned_fields(const std::vector<AppliedFieldSettings>& settings,
                                const std::vector<ParticleSettings>& sets, const SwimSettings& swim,
                                const MaterialMesh& mesh, std::uint64_t seed,
                                const parallel::Communicator& ranks, Log& log) {
  AppliedFields fields = ranks.make_together([&] { return load_applied_fields(settings, log); });
  if (!fields.seeks_a_crest()) return fields;
  MeanParticle mean;
  Log quiet;
  const auto source = sets.empty() ? nullptr : open_particles(sets.front(), seed, 0, ranks, quiet);
  for (const ParticleBatch* batch = nullptr; source && (batch = source->next()) != nullptr;) {
    for (std::size_t i = 0; i < batch->swimmers.size(); ++i) {
      mean.add(batch->swimmers[i], batch->labels[i].weight);
    }
  }
  const std::optional<Swimmer> reference = mean.over(ranks);
  ranks.together([&] { tune_to_the_crests(fields, reference, swim, mesh, log); });
  return fields;
}

}  // namespace curlew::particles
