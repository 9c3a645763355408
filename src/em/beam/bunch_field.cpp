#include "em/beam/bunch_field.hpp"

#include <bit>
#include <unsupported/Eigen/FFT>
#include <utility>

#include "em/beam/bunch_rates.hpp"

namespace curlew::em {
namespace {

/// The first zero of J0. Over the radius, it is the slowest rate at which a static field decays along a pipe.
constexpr double first_zero = 2.404825557695773;
/// Over the profile's `top`.
constexpr double highest = 4;

/// Φ is analytic within π of the real axis of this variable, so that a polynomial in it converges fast.
double variable_of(double kappa, double radius) {
  return std::log1p(std::pow(kappa * radius / first_zero, 2));
}

}  // namespace

double Waveforms::at(int row, double s) const {
  return cubic_at(values.data() + std::int64_t{row} * count, count, (s - first) / step);
}

std::vector<BunchField::Image> BunchField::images_of(const Point& offset,
                                                     std::span<const MirrorPlane> mirrors, double tolerance) {
  std::vector<Image> images{{offset, 1}};
  for (std::size_t next = 0; next < images.size(); ++next) {
    for (const MirrorPlane& mirror : mirrors) {
      const Image image{mirror.kept.image_of(images[next].offset),
                        (mirror.is_electric ? -1 : 1) * images[next].share};
      const auto known = std::ranges::find_if(
          images, [&](const Image& each) { return norm(each.offset - image.offset) < tolerance; });
      if (known == images.end()) {
        images.push_back(image);
      } else if (known->share != image.share) {
        return {};  // it cancels its own image
      }
    }
  }
  for (Image& image : images) image.share /= static_cast<double>(images.size());
  return images;
}

BunchField::BunchField(BunchSettings settings, std::vector<Image> images, double radius, double last)
    : settings_(std::move(settings)),
      images_(std::move(images)),
      radius_(radius),
      inverse_gamma_(std::sqrt(1 - settings_.beta * settings_.beta)) {
  const BunchProfile& profile = settings_.profile;
  const double half = variable_of(highest * profile.top() * inverse_gamma_, radius) / 2;
  constexpr double digits = 9.2, decay_lengths = 10;
  const int count = half > 0 ? static_cast<int>(std::ceil(digits / std::asinh(std::numbers::pi / half))) : 1;
  for (int i = 0; i < count; ++i) {
    nodes_.push_back(half * (1 - std::cos(std::numbers::pi * (i + 0.5) / count)));
    kappas_.push_back(first_zero / radius * std::sqrt(std::expm1(nodes_.back())));
  }
  const double spread = decay_lengths * inverse_gamma_ * radius / first_zero, first = profile.head() - spread,
               step = 1 / (16 * profile.top());
  waveforms_ = {first, step, static_cast<int>((std::max(profile.tail() + spread, last) - first) / step) + 2};
  add_filtered([](double /*hertz*/) { return 1.0; });
}

double BunchField::share_of(std::size_t term, double k) const {
  const double variable = variable_of(k * inverse_gamma_, radius_);
  double share = 1;
  for (std::size_t other = 0; other < nodes_.size(); ++other) {
    if (other != term) share *= (variable - nodes_[other]) / (nodes_[term] - nodes_[other]);
  }
  return share;
}

int BunchField::add_filtered(const std::function<Complex(double)>& filter) {
  // A wall's response falls slowly, and must not come round again.
  constexpr std::size_t padding = 32;
  const int first_row = waveforms_.rows();
  const std::size_t size = std::bit_ceil(padding * waveforms_.count);
  const double spacing = two_pi / (static_cast<double>(size) * waveforms_.step);
  std::vector<Complex> common(static_cast<std::size_t>(highest * settings_.profile.top() / spacing));
  for (std::size_t i = 0; i < common.size(); ++i) {
    const double k = static_cast<double>(i) * spacing;
    common[i] = settings_.profile.spectrum(k) * filter(settings_.hertz_of(std::max(k, spacing / 4))) *
                std::polar(1 / waveforms_.step, k * waveforms_.first);
  }
  Eigen::FFT<double> transform;
  for (std::size_t row = 0; std::cmp_less(row, row_count()); ++row) {
    std::vector<Complex> spectrum(size), samples;
    for (std::size_t i = 0; i < common.size(); ++i) {
      const double k = static_cast<double>(i) * spacing;
      spectrum[i] = (i == 0 ? 1.0 : 2.0) * common[i] * share_of(row % nodes_.size(), k) *
                    (row < nodes_.size() ? 1 : Complex(0, k));
    }
    transform.inv(samples, spectrum);
    for (int i = 0; i < waveforms_.count; ++i) {
      waveforms_.values.push_back(samples[i].real() - samples[0].real());
    }
  }
  return first_row;
}

double BunchField::density_at(double s) const {
  double sum = 0;
  for (int row = 0; row < std::ssize(kappas_); ++row) sum += waveforms_.at(row, s);
  return sum;
}

std::vector<Potential> BunchField::potentials_at(const Point& point) const {
  std::vector<Potential> all(kappas_.size());
  for (const Image& image : images_) {
    const Point way{point.x - image.offset.x, point.y - image.offset.y, 0};
    const double r = std::max(norm(way), 1e-6 * radius_);  // a frame may have a node on the line
    for (std::size_t i = 0; i < all.size(); ++i) {
      const double kappa = kappas_[i];
      double value = std::log(radius_ / r), slope = -1 / r;
      if (kappa > 0) {
        const double wall = std::cyl_bessel_k(0, kappa * radius_) / std::cyl_bessel_i(0, kappa * radius_);
        value = std::cyl_bessel_k(0, kappa * r) - wall * std::cyl_bessel_i(0, kappa * r);
        slope = -kappa * (std::cyl_bessel_k(1, kappa * r) + wall * std::cyl_bessel_i(1, kappa * r));
      }
      all[i] = {all[i].value + image.share * value, all[i].gradient + image.share * slope / r * way};
    }
  }
  return all;
}

std::vector<EH<double>> BunchField::patterns_of(const std::vector<Potential>& potentials) const {
  const double volt_metres = settings_.charge / (two_pi * si::eps0);
  std::vector<EH<double>> patterns(row_count());
  for (std::size_t i = 0; i < potentials.size(); ++i) {
    const Point across = -volt_metres * potentials[i].gradient;
    patterns[i] = {across, cross(Point{0, 0, settings_.beta}, across)};
    if (settings_.beta < 1) {
      patterns[potentials.size() + i].E.z =
          volt_metres * inverse_gamma_ * inverse_gamma_ * potentials[i].value;
    }
  }
  return patterns;
}

EH<double> BunchField::field_of(const std::vector<EH<double>>& patterns, double s) const {
  EH<double> sum{};
  for (int row = 0; row < row_count(); ++row) sum = sum + waveforms_.at(row, s) * patterns[row];
  return sum;
}

}  // namespace curlew::em
