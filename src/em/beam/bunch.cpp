#include "em/beam/bunch.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "em/beam/bunch_term.hpp"

namespace curlew::em {
namespace {

std::vector<MirrorPlane> mirrors_along_z(const dg::Discretisation& space, const Origin& origin) {
  const std::vector<MirrorPlane> mirrors = symmetry_of(space).mirrors;
  space.ranks.together([&] {
    if (space.media.has_walls_that(&dg::Boundary::is_periodic)) {
      throw InputError(origin,
                       "one bunch does not fit a periodic model. Draw a few cells between two beam pipes.");
    }
    if (space.media.has_walls_that(
            [](const dg::Boundary& wall) { return wall.is_magnetic && !wall.is_symmetry_plane; })) {
      throw InputError(
          origin, R"(around a bunch, a "pmc" wall can only be a mirror plane. Give it symmetry = true.)");
    }
    if (std::ranges::any_of(mirrors,
                            [](const MirrorPlane& each) { return std::abs(each.kept.normal.z) > 1e-6; })) {
      throw InputError(origin, "the bunch moves along z, so a mirror plane must lie along z too.");
    }
  });
  return mirrors;
}

std::vector<BunchField::Image> images_of(const BunchSettings& settings,
                                         const std::vector<MirrorPlane>& mirrors,
                                         const dg::Discretisation& space) {
  return space.ranks.make_together([&] {
    std::vector<BunchField::Image> images =
        BunchField::images_of(settings.offset, mirrors, 1e-7 * space.scales.metres());
    if (!images.empty()) return images;
    throw InputError(
        settings.origin,
        R"(the bunch lies in a "pec" mirror plane, and so cancels its image. Give it an "offset" across that plane, or make the plane "pmc".)");
  });
}

/// The distance from a line along z to a face.
double distance_across(const mesh::Triangle& face, const Point& line) {
  double least = Bounds::infinity;
  int turns = 0;
  for (int i = 0; i < 3; ++i) {
    Point start = face.corners[i] - line, span = face.corners[(i + 1) % 3] - face.corners[i];
    start.z = span.z = 0;
    least = std::min(
        least,
        norm(start +
             (span == Point{} ? 0 : std::clamp(-dot(start, span) / dot(span, span), 0.0, 1.0)) * span));
    turns += cross(start, span).z > 0 ? 1 : -1;
  }
  // A face along z has no inside, whatever the signs of the round-off.
  return std::abs(turns) == 3 && std::abs(face.normal().z) > 1e-6 ? 0 : least;
}

/// A wall's resistance answers for as long as the wake is wanted.
double last_place(const BunchSettings& settings, const dg::Media& media) {
  constexpr double margin = 8;
  return media.has_walls_that(&dg::Boundary::is_lossy) ? settings.reach + margin / settings.profile.top() : 0;
}

}  // namespace

Bunch::Bunch(BunchSettings settings, dg::Solver& solver, Log& log)
    : settings_(std::move(settings)),
      space_(solver.space()),
      mirrors_(mirrors_along_z(space_, settings_.origin)),
      entrance_(PipeSection::End::entrance, space_, mirrors_, settings_.origin),
      exit_(PipeSection::End::exit, space_, mirrors_, settings_.origin),
      images_(images_of(settings_, mirrors_, space_)),
      tube_(space_, images_, entrance_, exit_),
      field_(space_.ranks.make_together([&] {
        if (constexpr double most = 100;
            settings_.profile.top() * std::sqrt(1 - settings_.beta * settings_.beta) * tube_.reach() > most) {
          throw InputError(settings_.origin,
                           "this bunch is so short and slow that its field does not reach the walls. Check "
                           "its length and its \"beta\".");
        }
        return BunchField(settings_, images_, std::max(tube_.reach(), settings_.profile.rms() / 100),
                          last_place(settings_, space_.media));
      })) {
  room_around(settings_.offset, settings_.origin);
  space_.ranks.together([&] {
    entrance_.find_image_field(field_);
    exit_.find_image_field(field_);
    add_bunch_terms(*this, field_, solver);
  });
  log.info(fmt::format("bunch: {} long (rms), from z = {} to {}",
                       format_quantity(settings_.profile.rms(), "m"), format_quantity(entrance_.z(), "m"),
                       format_quantity(exit_.z(), "m")));
  if (images_.size() > 1) {
    log.info("bunch: it lies off a mirror plane, so the wake is only the part that has the planes' symmetry");
  }
  if (constexpr double fewest_radii = 2;
      !is_as_fast_as_light() && std::ranges::min(tube_.pipe_lengths()) <
                                    fewest_radii * entrance_.distances_from(entrance_.centre()).second) {
    log.warn(settings_.origin.text +
             ": below the speed of light, the wake leaves out the fields beyond the mesh. Make each pipe "
             "about three radii long.");
  }
  if (!space_.part.outline.is_swept) return;
  window_.emplace(solver);
  log.info("bunch: only the elements in a window that moves with it advance");
}

// The error goes as the square of k a / γ, for a pipe of the radius a.
bool Bunch::is_as_fast_as_light() const {
  const double radius = std::max(entrance_.distances_from(entrance_.centre()).second,
                                 exit_.distances_from(exit_.centre()).second);
  return settings_.profile.top() * radius * std::sqrt(1 - settings_.beta * settings_.beta) < 0.15;
}

double Bunch::margin(double step) const {
  return 11 * std::max(settings_.speed() * step, 0.2 / settings_.profile.top());
}

double Bunch::duration(double step) const {
  return (settings_.reach + margin(step) - place_at(exit_.z(), 0)) / settings_.speed();
}

std::vector<Potential> Bunch::potentials_of(Known known, const Point& point) const {
  std::vector<Potential> all =
      known == Known::nothing ? std::vector<Potential>(field_.kappas().size()) : field_.potentials_at(point);
  if (known == Known::nothing || known == Known::bunch) return all;
  for (auto own = all.begin();
       const Potential& image : (known == Known::entrance ? entrance_ : exit_).image_at(point)) {
    *own = {own->value + image.value, own->gradient + image.gradient};
    ++own;
  }
  return all;
}

EH<double> Bunch::field_of(Known known, const Point& point, double seconds) const {
  return dg::Scales::to_si(
      field_.field_of(field_.patterns_of(potentials_of(known, point)), place_at(point.z, seconds)));
}

void Bunch::follow(std::int64_t instant, double step) {
  if (!window_) return;
  // Each move costs a GPU its recorded steps.
  const double length = settings_.reach + margin(step) - field_.waveforms().first,
               stride = settings_.speed() * step;
  const std::int64_t steps_per_hop = std::max<std::int64_t>(1, std::llround(length / 6 / stride));
  if (std::exchange(hop_, instant / steps_per_hop) == instant / steps_per_hop) return;
  const double head = entrance_.z() + stride * static_cast<double>(hop_ * steps_per_hop);
  window_->cover(head - length, head + stride * static_cast<double>(steps_per_hop));
}

double Bunch::room_around(const Point& offset, const Origin& origin) const {
  const Point line = fold(offset, mirrors_).point;
  double nearest = Bounds::infinity, at_z = entrance_.z();
  const auto bounds_the_tube = [&](const mesh::PartElement& element, const mesh::FaceNeighbour& beyond) {
    if (space_.media.is_beam_pipe(element.regions)) return false;
    const dg::Boundary* const wall = space_.media.wall(beyond);
    return wall != nullptr ? !wall->is_symmetry_plane : tube_.known_beyond(beyond) == Known::nothing;
  };
  for (const mesh::Triangle& face : space_.triangles_where(bounds_the_tube)) {
    if (const double distance = distance_across(face, line); distance < nearest) {
      std::tie(nearest, at_z) = std::pair(distance, face.centre().z);
    }
  }
  const double room = -space_.ranks.max(-nearest);
  at_z = space_.ranks.max(nearest == room ? at_z : -Bounds::infinity);
  const bool is_in_the_pipe = std::ranges::min(entrance_.locate(line).point) > -1e-3;
  return space_.ranks.make_together([&] {
    if (is_in_the_pipe && room > 1e-3 * entrance_.distances_from(offset).second) return room / 2;
    throw InputError(
        origin,
        fmt::format("the line along z {}, and needs vacuum all around it. Check the offset. If the model was "
                    "cut along the line, give those walls symmetry = true.",
                    is_in_the_pipe ? fmt::format("meets a wall, a medium or a port's elements near z = {}",
                                                 format_quantity(at_z, "m"))
                                   : "lies outside the beam pipe"));
  });
}

}  // namespace curlew::em
