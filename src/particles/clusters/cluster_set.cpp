#include "particles/clusters/cluster_set.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"
#include "device/launch.hpp"
#include "dg/access/field_series.hpp"
#include "mesh/search/locate.hpp"
#include "parallel/gather.hpp"
#include "particles/clusters/cluster_model.hpp"
#include "particles/clusters/cluster_store.hpp"
#include "particles/fields/mode_coverage.hpp"
#include "particles/push/particle_mesh.hpp"
#include "particles/random_stream.hpp"

namespace curlew::particles {
namespace {

std::string_view trouble_with(ClusterStatus status) {
  switch (status) {
    case ClusterStatus::unconstrained:
      return R"(its constraints did not converge. Shorten "time_step" or "tolerance", or loosen "constraint_tolerance". If it can fold into a line, stiffen it with another constraint.)";
    case ClusterStatus::spins_too_fast:
      return R"(B turns a site by over a radian in a step. Shorten "time_step".)";
    case ClusterStatus::step_limit:
      return R"(it took over max_steps steps from one row of results to the next. Loosen "tolerance", or raise max_steps.)";
    default:
      return "its forces are not finite. Check the fields, and that no virtual site's frame can collapse.";
  }
}

/// A uniformly distributed rotation, from a quaternion of normal deviates.
Tensor random_rotation(const RandomStream& random, std::int64_t id) {
  const auto [w, x] = random.normals(id, 3);
  const auto [y, z] = random.normals(id, 4);
  const Point axis{x, y, z};
  const double scale = 2 / (w * w + dot(axis, axis));
  const auto turned = [&, w = w](const Point& v) { return v + scale * cross(axis, cross(axis, v) + w * v); };
  return transposed(Tensor{turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})});
}

template <class T>
Cluster<T> initial_cluster(std::int64_t id, const ClusterSettings& settings, const ClusterModel<T>& model,
                           const ClusterRules<T>& rules, const RandomStream& random) {
  Point shift = settings.position;
  for (int axis = 0; axis < 3; ++axis) {
    if (settings.position_spread[axis] != 0) {
      shift[axis] += settings.position_spread[axis] * random.normals(id, axis)[0];
    }
  }
  const Tensor rotation = settings.turns_at_random ? random_rotation(random, id) : Tensor::identity();
  const auto arm_of = [&](const SiteSettings& site) { return rotation * (site.position - model.centre); };
  const Point anchor = arm_of(settings.sites[model.anchor]);
  Cluster<T> cluster{{.anchor = model.centre + shift + anchor,
                      .drift = rules.seconds / rules.metres * settings.velocity,
                      .id = id},
                     {}};
  for (const SiteSettings& site : settings.sites) {
    const Point velocity = rotation * site.velocity + cross(settings.angular_velocity, arm_of(site));
    const Vec3<T> own = convert<T>(rules.seconds / rules.metres * velocity);
    cluster.sites.push_back(
        {.offset = convert<T>(1 / rules.metres * (arm_of(site) - anchor)), .velocity = own, .move = own});
  }
  for (const VirtualSite<T>& site : model.virtual_sites) {
    cluster.sites[site.site].offset = site.place(model.parents.data(), cluster.sites.data());
  }
  return cluster;
}

/// The ids of this rank's clusters in a mesh, each with its element, from the anchors of the ids that it has
/// drawn. The root takes those outside the mesh, whose element is -1.
std::vector<std::array<std::int64_t, 2>> claim_clusters(std::int64_t first_id,
                                                        const std::vector<Point>& anchors,
                                                        const mesh::MeshPart& part,
                                                        const parallel::Communicator& ranks) {
  std::vector<std::vector<std::array<std::int64_t, 2>>> lists(ranks.size());
  for (std::int64_t id = first_id; const auto& address : mesh::Locator(part).find_anywhere(anchors, ranks)) {
    lists[address ? address->rank : 0].push_back({id++, address ? address->point.element.value() : -1});
  }
  return parallel::concatenated(all_to_all(ranks, std::move(lists)));
}

/// Makes this rank's clusters, collectively: those that start in its part of the mesh, or a range of ids if
/// there is no mesh.
template <class T>
std::vector<Cluster<T>> load_clusters(const ClusterSettings& settings, const ClusterModel<T>& model,
                                      const ClusterRules<T>& rules, const RandomStream& random,
                                      const mesh::MeshPart* part, const parallel::Communicator& ranks) {
  const std::int64_t first = settings.count * ranks.rank() / ranks.size();
  const std::int64_t end = settings.count * (ranks.rank() + 1) / ranks.size();
  const auto make = [&](std::int64_t id) { return initial_cluster(id, settings, model, rules, random); };
  std::vector<Cluster<T>> own;
  if (part == nullptr) {
    for (std::int64_t id = first; id < end; ++id) own.push_back(make(id));
    return own;
  }
  std::vector<Point> anchors;
  for (std::int64_t id = first; id < end; ++id) anchors.push_back(make(id).head.anchor);
  for (const auto& [id, element] : claim_clusters(first, anchors, *part, ranks)) {
    ClusterHead& head = own.emplace_back(make(id)).head;
    if (element >= 0) head.element = static_cast<std::int32_t>(element);
    if (element < 0) head.status = ClusterStatus::started_outside;
  }
  return own;
}

template <class T>
class TypedClusterSet final : public ClusterSet {
 public:
  TypedClusterSet(const ClusterSettings& settings, int stream, const monitors::TimeGrid& grid,
                  const ClusterContext& context)
      : settings_(settings),
        context_(context),
        grid_(grid),
        random_(context.seed, (std::uint64_t{1} << 32) + stream),
        model_(ranks_.make_together([&] { return ClusterModel<T>(settings); })),
        applied_(context.applied, true, device_, false),
        summation_(device_),
        sums_(device_, ClusterReading::entries + 1, device::Memory::pinned),
        store_(device_, model_.kinds.size(), model_.constraints.size()) {
    ranks_.together([&] {
      set_rules();
      if (context.solver == nullptr) return;
      mesh_.emplace(context.solver->space());
      series_.emplace(*context.solver);
    });
    const std::vector<Cluster<T>> own =
        load_clusters(settings, model_, rules_, random_, mesh_ ? &part() : nullptr, ranks_);
    ranks_.together([&] { store_.append(own); });
  }

  void advance(std::int64_t instant, bool reads) override {
    if (series_) series_->capture(instant);
    series_ || std::holds_alternative<GeneralField<double>>(applied_.view()) ? launch<true>(instant, reads)
                                                                             : launch<false>(instant, reads);
    has_leavers_ = series_ && ranks_.size() > 1;
  }

  ClusterMeans means() override {
    for (int entry = 0; entry <= ClusterReading::entries; ++entry) {
      summation_(store_.size(), store_.terms(entry), sums_.data() + entry);
    }
    device_.stream().synchronize();
    const auto sum = [&](int entry) { return ranks_.sum(sums_.data()[entry]); };
    if (sum(ClusterReading::entries) > 0) report_a_failure();
    const double count = sum(ClusterReading::count);
    const double joules = model_.kilograms * std::pow(rules_.metres / rules_.seconds, 2) / count;
    const double kinetic = joules * sum(ClusterReading::kinetic_energy);
    const Point dipole{sum(ClusterReading::dipole_x), sum(ClusterReading::dipole_y),
                       sum(ClusterReading::dipole_z)};
    constexpr double boltzmann = 1.380649e-23;
    return {count, si::elementary_charge * rules_.metres / count * dipole, kinetic,
            joules * sum(ClusterReading::dipole_energy),
            2 * kinetic / (boltzmann * model_.degrees_of_freedom)};
  }

  void conclude() const override { coverage_.conclude(ranks_); }

  std::vector<SiteRecord> records(std::int64_t end_id) override {
    std::vector<SiteRecord> all;
    for (const auto& [head, sites] : store_.to_host(end_id)) {
      for (std::int32_t site = 0; const Site<T>& own : sites) {
        all.push_back({head.id, site++, head.status, head.is_coarse,
                       head.anchor + rules_.metres * convert<double>(own.offset),
                       rules_.metres / rules_.seconds * (head.drift + convert<double>(own.move)), head.time});
      }
    }
    all = gathered_at_root(ranks_, std::move(all));
    std::ranges::sort(all, {}, [](const SiteRecord& own) { return std::pair(own.cluster, own.site); });
    return all;
  }

  void serialize(const checkpoint::State& state, std::int64_t instant) override {
    if (std::exchange(has_leavers_, false)) store_.migrate_leavers(part(), ranks_);
    std::vector<Cluster<T>> in_mesh, elsewhere;
    ranks_.together([&] {
      if (state.is_restoring()) return;
      for (Cluster<T>& cluster : store_.to_host()) {
        (mesh_ && cluster.head.status != ClusterStatus::started_outside ? in_mesh : elsewhere)
            .push_back(std::move(cluster));
      }
    });
    state.anywhere("free", elsewhere);
    coverage_.serialize(state / "modes");
    if (series_) {
      state.in_elements("in_mesh", in_mesh,
                        [](Cluster<T>& own) -> std::int32_t& { return own.head.element; });
      series_->serialize(state, instant - 1);
    }
    if (!state.is_restoring()) return;
    store_.clear();
    ranks_.together([&] {
      store_.append(in_mesh);
      store_.append(elsewhere);
    });
  }

 private:
  const mesh::MeshPart& part() const { return context_.solver->space().part; }

  void set_rules() {
    const SwimSettings& swim = context_.swim;
    const AppliedFields& applied = context_.applied;
    const double metres = model_.metres;
    const double seconds = swim.time_step.value_or(grid_.step / 100);
    const double per_b = si::elementary_charge * seconds / model_.kilograms;
    const auto kinds = tables_.keep(model_.kinds);
    const double finest = 8 * std::numeric_limits<T>::epsilon();
    const double tolerance =
        std::max(finest, settings_.constraint_tolerance.value_or(sizeof(T) == 4 ? 1e-6 : 1e-11));
    const double distance = swim.tolerance.value_or(1e-4 * metres);
    double response = 0;
    for (const SiteKind<T>& kind : model_.kinds) response = std::max<double>(response, kind.response);
    constexpr double steps_a_period = 50, steps_a_damping_time = 5;
    const std::optional<BathSettings>& bath = settings_.bath;
    rules_ = {
        .kinds = kinds,
        .virtual_sites = tables_.keep(model_.virtual_sites),
        .parents = tables_.keep(model_.parents).data(),
        .constraints = {tables_.keep(model_.triangles), tables_.keep(model_.groups),
                        tables_.keep(model_.constraints), tables_.keep(model_.entries).data(), kinds.data(),
                        static_cast<T>(tolerance)},
        .anchor = model_.anchor,
        .metres = metres,
        .seconds = seconds,
        .per_e = static_cast<T>(per_b * seconds / metres),
        .per_b = static_cast<T>(per_b),
        .has_b = context_.solver != nullptr || applied.uniform.B != Point{} ||
                 std::holds_alternative<GeneralField<double>>(applied_.view()),
        .is_charged = response > 0,
        .fixed_step = swim.has_fixed_time_step() ? 1.0 : 0.0,
        .tolerance = static_cast<T>(distance / metres),
        .longest_step = std::min({swim.time_step.value_or(applied.formulas_use_time ? grid_.end_time / 1000
                                                                                    : Bounds::infinity),
                                  1 / (steps_a_period * applied.highest_frequency()),
                                  bath ? bath->damping_time / steps_a_damping_time : Bounds::infinity}) /
                        seconds,
        .most_steps = swim.max_steps,
        // The momentum tolerance is that of a speed which adds up to `distance` over the run.
        .leeway = Leeway<double>::within(
            std::min(distance, 1e-4 * metres),
            si::c0 * distance / grid_.end_time * model_.kilograms / si::elementary_charge, response),
        .damping_rate = static_cast<T>(bath ? seconds / bath->damping_time : 0),
        .thermal_energy =
            static_cast<T>(bath ? bath->joules / model_.kilograms * std::pow(seconds / metres, 2) : 0),
        .noise_key = random_.bits(-1, 0)[0]};
  }

  template <bool is_general>
  void launch(std::int64_t instant, bool reads) {
    if (has_leavers_) store_.migrate_leavers(part(), ranks_);
    ClusterFields<T, is_general> fields{};
    if (const auto* uniform = std::get_if<UniformField<double>>(&applied_.view())) {
      fields.uniform = {convert<T>(uniform->value.E), convert<T>(uniform->value.B)};
    } else {
      fields.applied = std::get<GeneralField<double>>(applied_.view());
    }
    if (mesh_ && series_) {
      fields.mesh = mesh_->template fields<true>(series_->data(), context_.solver->space(), grid_, instant);
      fields.periodic_maps = mesh_->periodic_maps.data();
    }
    for_each(device_, store_.size(), store_.mover(rules_, fields, grid_.time(instant), reads));
  }

  [[noreturn]] void report_a_failure() const {
    std::optional<ClusterHead> first;
    for (const auto& [head, sites] : store_.to_host()) {
      if (head.status > ClusterStatus::started_outside && (!first || head.id < first->id)) first = head;
    }
    const bool is_own = ranks_.min(first ? first->id : settings_.count) == (first ? first->id : -1);
    ranks_.together([&] {
      if (first && first->status == ClusterStatus::not_finite) {
        refuse_a_gap_at(context_.applied, first->anchor, "a cluster");
      }
    });
    const auto message = [&](const ClusterHead& head) {
      return fmt::format("cluster {} of \"{}\" failed at {}: {}", head.id, settings_.name,
                         format_quantity(head.time, "s"), trouble_with(head.status));
    };
    throw parallel::SharedError(
        ranks_.first_of(is_own && first ? std::optional(message(*first)) : std::nullopt).value_or(""));
  }

  const ClusterSettings& settings_;
  ClusterContext context_;
  device::Device& device_ = context_.device;
  const parallel::Communicator& ranks_ = context_.ranks;
  monitors::TimeGrid grid_;
  RandomStream random_;
  ClusterModel<T> model_;
  DeviceFields applied_;
  ModeCoverage coverage_{context_.applied, applied_};
  device::DeviceTables tables_{device_};
  ClusterRules<T> rules_{};
  std::optional<ParticleMesh<T>> mesh_;
  std::optional<dg::FieldSeries<T>> series_;
  device::Summation summation_;
  device::Buffer<double> sums_;
  ClusterStore<T> store_;
  bool has_leavers_ = false;  // whether any rank may have clusters to migrate
};

}  // namespace

std::unique_ptr<ClusterSet> make_cluster_set(const ClusterSettings& settings, int stream,
                                             const monitors::TimeGrid& grid, const ClusterContext& context) {
  if (context.is_double) return std::make_unique<TypedClusterSet<double>>(settings, stream, grid, context);
  return std::make_unique<TypedClusterSet<float>>(settings, stream, grid, context);
}

}  // namespace curlew::particles
