#include "coupling/cluster_set.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"
#include "coupling/migration.hpp"
#include "coupling/particle_mesh.hpp"
#include "coupling/place.hpp"
#include "device/launch.hpp"
#include "maxwell/field_series.hpp"
#include "mesh/locate.hpp"
#include "parallel/gather.hpp"
#include "particles/cluster_model.hpp"
#include "particles/device_fields.hpp"
#include "particles/random_stream.hpp"
#include "physics/cluster_motion.hpp"

namespace curlew {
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

/// Evenly over all orientations, from a quaternion of normal numbers.
Tensor random_rotation(const RandomStream& random, std::int64_t id) {
  const auto [w, x] = random.normals(id, 3);
  const auto [y, z] = random.normals(id, 4);
  const Point axis{x, y, z};
  const double scale = 2 / (w * w + dot(axis, axis));
  const auto turned = [&](const Point& v) { return v + scale * cross(axis, cross(axis, v) + w * v); };
  return transposed(Tensor{turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})});
}

template <class T>
class TypedClusterSet final : public ClusterSet {
 public:
  TypedClusterSet(const ClusterSettings& settings, int stream, const TimeGrid& grid,
                  const ClusterContext& context)
      : settings_(settings),
        context_(context),
        device_(context.device),
        ranks_(context.ranks),
        grid_(grid),
        random_(context.seed, (std::uint64_t{1} << 32) + stream),
        model_(ranks_.make_together([&] { return ClusterModel<T>(settings); })),
        applied_(context.applied, true, device_, false),
        summation_(device_),
        sums_(device_, ClusterReading::entries + 1, Memory::pinned),
        leaver_count_(Buffer<int>::zeros(device_, 1)) {
    ranks_.together([&] {
      set_rules();
      if (context.solver == nullptr) return;
      mesh_.emplace(context.solver->space());
      series_.emplace(*context.solver);
    });
    place_all();
  }

  void advance(std::int64_t instant, bool reads) override {
    if (series_) series_->capture(instant);
    series_ || std::holds_alternative<GeneralField<double>>(applied_.view()) ? launch<true>(instant, reads)
                                                                             : launch<false>(instant, reads);
    has_leavers_ = series_ && ranks_.size() > 1;
  }

  ClusterMeans means() override {
    for (int entry = 0; entry <= ClusterReading::entries; ++entry) {
      summation_(size_, ClusterTerms{heads_.data(), readings_.data(), entry}, sums_.data() + entry);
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

  std::vector<SiteRecord> records(std::int64_t end_id) override {
    const std::vector<ClusterHead> heads = heads_.to_host();
    const std::vector<Site<T>> sites = sites_.to_host();
    std::vector<SiteRecord> all;
    for (int index = 0; index < size_; ++index) {
      const ClusterHead& head = heads[index];
      for (std::size_t site = 0; site < site_count() && !head.has_left && head.id < end_id; ++site) {
        const Site<T>& own = sites[index * site_count() + site];
        all.push_back({head.id, static_cast<std::int32_t>(site), head.status, head.is_coarse,
                       head.anchor + rules_.metres * convert<double>(own.offset),
                       rules_.metres / rules_.seconds * (head.drift + convert<double>(own.move)), head.time});
      }
    }
    all = gathered_at_root(ranks_, std::move(all));
    std::sort(all.begin(), all.end(), [](const SiteRecord& a, const SiteRecord& b) {
      return std::pair(a.cluster, a.site) < std::pair(b.cluster, b.site);
    });
    return all;
  }

  void keep(const State& state, std::int64_t instant) override {
    if (std::exchange(has_leavers_, false)) migrate_leavers();
    std::vector<Cluster> in_mesh, elsewhere;
    ranks_.together([&] {
      const std::vector<ClusterHead> heads = heads_.to_host();
      const std::vector<Site<T>> sites = sites_.to_host();
      for (int index = 0; index < size_ && !state.is_restoring(); ++index) {
        if (heads[index].has_left) continue;
        const auto first = sites.begin() + index * site_count();
        (mesh_ && heads[index].status != ClusterStatus::started_outside ? in_mesh : elsewhere)
            .push_back({heads[index], {first, first + site_count()}});
      }
    });
    state.anywhere("free", elsewhere);
    if (series_) {
      state.in_elements("in_mesh", in_mesh, [](Cluster& own) -> std::int32_t& { return own.head.element; });
      series_->keep(state, instant - 1);
    }
    if (!state.is_restoring()) return;
    size_ = 0;
    ranks_.together([&] {
      append(in_mesh);
      append(elsewhere);
    });
  }

 private:
  struct Cluster {
    ClusterHead head;
    std::vector<Site<T>> sites;

    void visit(auto& archive) { archive(head, sites); }

    friend void list_state(auto& list, Cluster& own) {
      ClusterHead& head = own.head;
      std::size_t count = own.sites.size();
      list(head.id, head.steps, head.status, head.is_coarse, count, head.anchor, head.drift, head.time,
           head.last_step, head.jerk);
      own.sites.resize(count);
      for (Site<T>& site : own.sites) list(site.offset, site.velocity, site.move, site.force, site.e, site.b);
    }
  };

  std::size_t site_count() const { return model_.kinds.size(); }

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
        .fixed_step = swim.has_fixed_time_step() ? 1.0 : 0.0,
        .tolerance = static_cast<T>(swim.tolerance.value_or(1e-4 * metres) / metres),
        .longest_step = std::min({swim.time_step.value_or(applied.formulas_use_time ? grid_.end_time / 1000
                                                                                    : Bounds::infinity),
                                  1 / (steps_a_period * applied.highest_frequency()),
                                  bath ? bath->damping_time / steps_a_damping_time : Bounds::infinity}) /
                        seconds,
        .most_steps = swim.max_steps,
        .damping_rate = static_cast<T>(bath ? seconds / bath->damping_time : 0),
        .thermal_energy =
            static_cast<T>(bath ? bath->joules / model_.kilograms * std::pow(seconds / metres, 2) : 0),
        .noise_key = random_.bits(-1, 0)[0]};
  }

  Cluster start_of(std::int64_t id) const {
    Point shift = settings_.position;
    for (int axis = 0; axis < 3; ++axis) {
      if (settings_.position_spread[axis] != 0) {
        shift[axis] += settings_.position_spread[axis] * random_.normals(id, axis)[0];
      }
    }
    const Tensor rotation = settings_.turns_at_random ? random_rotation(random_, id) : Tensor::identity();
    const auto arm_of = [&](const SiteSettings& site) { return rotation * (site.position - model_.centre); };
    const Point anchor = arm_of(settings_.sites[model_.anchor]);
    Cluster cluster{{.anchor = model_.centre + shift + anchor,
                     .drift = rules_.seconds / rules_.metres * settings_.velocity,
                     .id = id},
                    {}};
    for (const SiteSettings& site : settings_.sites) {
      const Point velocity = rotation * site.velocity + cross(settings_.angular_velocity, arm_of(site));
      const Vec3<T> own = convert<T>(rules_.seconds / rules_.metres * velocity);
      cluster.sites.push_back(
          {.offset = convert<T>(1 / rules_.metres * (arm_of(site) - anchor)), .velocity = own, .move = own});
    }
    for (const VirtualSite<T>& site : model_.virtual_sites) {
      cluster.sites[site.site].offset = site.place(model_.parents.data(), cluster.sites.data());
    }
    return cluster;
  }

  /// Without a mesh, each rank takes a range. In one, each goes through all, and keeps its own.
  void place_all() {
    const std::int64_t count = settings_.count;
    const std::int64_t end = mesh_ ? count : count * (ranks_.rank() + 1) / ranks_.size();
    const std::optional<Locator> locator = mesh_ ? std::optional(Locator(part())) : std::nullopt;
    constexpr std::int64_t at_once = 1 << 16;
    std::vector<Cluster> own;
    for (std::int64_t first = mesh_ ? 0 : count * ranks_.rank() / ranks_.size(); first < end;
         first += at_once) {
      std::vector<Cluster> some;
      std::vector<Point> anchors;
      for (std::int64_t id = first; id < std::min(end, first + at_once); ++id) {
        anchors.push_back(some.emplace_back(start_of(id)).head.anchor);
      }
      const std::vector<Locator::Found> found =
          locator ? (*locator)(anchors, ranks_) : std::vector<Locator::Found>{};
      for (std::size_t i = 0; i < some.size(); ++i) {
        if (!locator || takes(found[i], some[i].head)) own.push_back(std::move(some[i]));
      }
    }
    ranks_.together([&] { append(own); });
  }

  bool takes(const Locator::Found& found, ClusterHead& head) const {
    if (found.own) head.element = found.own->element.value();
    if (!found.is_in_the_mesh) head.status = ClusterStatus::started_outside;
    return found.is_in_the_mesh ? found.own.has_value() : ranks_.is_root();
  }

  template <class Item>
  void append_to(Buffer<Item>& buffer, std::size_t used, const std::vector<Item>& more) {
    if (used + more.size() > buffer.size()) {
      Buffer<Item> larger = Buffer<Item>::zeros(device_, 2 * used + more.size());
      if (used > 0) device_.stream().copy(larger.data(), buffer.data(), used * sizeof(Item));
      device_.stream().synchronize();
      buffer = std::move(larger);
    }
    device_.stream().copy(buffer.data() + used, more.data(), more.size() * sizeof(Item));
  }

  void append(const std::vector<Cluster>& clusters) {
    if (clusters.empty()) return;
    std::vector<ClusterHead> heads;
    std::vector<Site<T>> sites;
    for (const Cluster& cluster : clusters) {
      heads.push_back(cluster.head);
      sites.insert(sites.end(), cluster.sites.begin(), cluster.sites.end());
    }
    append_to(heads_, size_, heads);
    append_to(sites_, size_ * site_count(), sites);
    size_ += static_cast<int>(clusters.size());
    scratch_.make_room(device_, size_ * model_.constraints.size());
    readings_.make_room(device_, size_);
    leavers_.make_room(device_, size_);
  }

  const MeshPart& part() const { return context_.solver->space().part; }

  /// Each goes as a particle on its face, whose momentum carries how far the anchor is from there.
  void migrate_leavers() {
    std::vector<int> slots(leaver_count_.to_host()[0]);
    if (ranks_.max(static_cast<double>(slots.size())) == 0) return;
    Stream& stream = device_.stream();
    if (!slots.empty()) stream.copy(slots.data(), leavers_.data(), slots.size() * sizeof(int));
    stream.fill(leaver_count_.data(), 0, sizeof(int));
    stream.synchronize();
    std::vector<MeshParticle> probes;
    std::vector<std::string> cargo;
    for (const int slot : slots) {
      Cluster cluster{{}, std::vector<Site<T>>(site_count())};
      stream.copy(&cluster.head, heads_.data() + slot, sizeof(ClusterHead));
      stream.copy(cluster.sites.data(), sites_.data() + slot * site_count(), site_count() * sizeof(Site<T>));
      stream.synchronize();
      const ClusterHead gone{.has_left = true};
      stream.copy(heads_.data() + slot, &gone, sizeof(gone));
      free_slots_.push_back(slot);
      MeshParticle& probe =
          probes.emplace_back(MeshParticle{.place = place_on(cluster.head.face, {1.0 / 3, 1.0 / 3, 1.0 / 3}),
                                           .element = cluster.head.element,
                                           .face = cluster.head.face});
      probe.momentum = cluster.head.anchor - position_of(probe);
      cargo.push_back(to_message(std::move(cluster)));
    }
    std::vector<Cluster> without_a_slot;
    for (std::size_t item = 0;
         const MeshParticle& probe : migrate(std::move(probes), part(), ranks_, &cargo)) {
      auto cluster = from_message<Cluster>(cargo[item++]);
      cluster.head.anchor = position_of(probe) + probe.momentum;
      cluster.head.element = probe.element;
      if (free_slots_.empty()) {
        without_a_slot.push_back(std::move(cluster));
        continue;
      }
      stream.copy(heads_.data() + free_slots_.back(), &cluster.head, sizeof(ClusterHead));
      stream.copy(sites_.data() + free_slots_.back() * site_count(), cluster.sites.data(),
                  site_count() * sizeof(Site<T>));
      free_slots_.pop_back();
    }
    append(without_a_slot);
  }

  Point position_of(const MeshParticle& probe) const {
    return part().shape(part().elements[probe.element]).position(weights_of(probe.place));
  }

  template <bool is_general>
  void launch(std::int64_t instant, bool reads) {
    if (has_leavers_) migrate_leavers();
    ClusterFields<T, is_general> fields{};
    if (const auto* uniform = std::get_if<UniformField<double>>(&applied_.view())) {
      fields.uniform = {convert<T>(uniform->value.E), convert<T>(uniform->value.B)};
    } else {
      fields.applied = std::get<GeneralField<double>>(applied_.view());
    }
    if (mesh_ && series_) {
      fields.mesh = mesh_->template fields<true>(series_->data(), context_.solver->space(), grid_, instant);
      fields.gates = mesh_->gates.data();
    }
    for_each(device_, size_,
             MoveClusters<T, is_general>{rules_, fields, heads_.data(), sites_.data(), scratch_.data(),
                                         grid_.time(instant), reads ? readings_.data() : nullptr,
                                         leavers_.data(), leaver_count_.data()});
  }

  [[noreturn]] void report_a_failure() const {
    std::optional<ClusterHead> first;
    for (const ClusterHead& head : heads_.to_host()) {
      if (head.status > ClusterStatus::started_outside && (!first || head.id < first->id)) first = head;
    }
    const bool is_own = ranks_.min(first ? first->id : settings_.count) == (first ? first->id : -1);
    const auto message = [&](const ClusterHead& head) {
      return fmt::format("cluster {} of \"{}\" failed at {}: {}", head.id, settings_.name,
                         format_quantity(head.time, "s"), trouble_with(head.status));
    };
    throw SharedError(
        ranks_.first_of(is_own && first ? std::optional(message(*first)) : std::nullopt).value_or(""));
  }

  const ClusterSettings& settings_;
  ClusterContext context_;
  Device& device_;
  const Communicator& ranks_;
  TimeGrid grid_;
  RandomStream random_;
  ClusterModel<T> model_;
  DeviceFields applied_;
  DeviceTables tables_{device_};
  ClusterRules<T> rules_{};
  std::optional<ParticleMesh<T>> mesh_;
  std::optional<FieldSeries<T>> series_;
  Summation summation_;
  Buffer<double> sums_;
  int size_ = 0;
  Buffer<ClusterHead> heads_;
  Buffer<Site<T>> sites_;
  Buffer<T> scratch_;
  Buffer<ClusterReading> readings_;
  Buffer<int> leavers_, leaver_count_;
  std::vector<int> free_slots_;
  bool has_leavers_ = false;  // on any rank, perhaps
};

}  // namespace

std::unique_ptr<ClusterSet> make_cluster_set(const ClusterSettings& settings, int stream,
                                             const TimeGrid& grid, const ClusterContext& context) {
  if (context.is_double) return std::make_unique<TypedClusterSet<double>>(settings, stream, grid, context);
  return std::make_unique<TypedClusterSet<float>>(settings, stream, grid, context);
}

}  // namespace curlew
