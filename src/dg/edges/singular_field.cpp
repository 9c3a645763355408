#include "dg/edges/singular_field.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace curlew::dg {

SingularField::SingularField(const Wedge& wedge, std::vector<Tensor> constants,
                             std::array<bool, 2> is_grounded, int term)
    : constants_(std::move(constants)), is_grounded_(is_grounded), term_(term) {
  for (std::size_t i = 0; i < constants_.size(); ++i) {
    const Tensor& constant = constants_[i];
    const double mean = std::sqrt(constant.x.x * constant.y.y - constant.x.y * constant.x.y);
    const Complex skew = Complex(-constant.x.y, mean) / constant.y.y;
    const auto skewed = [&](const Point& corner) { return corner.x + skew * corner.y; };
    pieces_.push_back({skew, mean, skewed(wedge.sectors[i].first), skewed(wedge.sectors[i].second)});
  }

  // The leading term turns by π between like walls, and by half of that between unlike ones.
  const double wanted = std::numbers::pi * (term + (is_grounded[0] == is_grounded[1] ? 1 : 0.5));
  constexpr int bisections = 32;
  double low = 0, high = 2 * (term + 1);
  for (int i = 0; i < bisections; ++i) {
    exponent_ = (low + high) / 2;
    (shoot(exponent_) < wanted ? low : high) = exponent_;
  }
}

double SingularField::shoot(double exponent) {
  Complex value = is_grounded_[0] ? Complex(0, 1) : 1;
  double mean = pieces_.front().mean, turned = 0;
  for (Piece& piece : pieces_) {
    piece.amplitude = {value.real(), value.imag() * mean / piece.mean};
    const Complex span = piece.second / piece.first;
    turned += std::arg(piece.amplitude / value) + exponent * std::arg(span);
    value = piece.amplitude * std::polar(std::pow(std::norm(span), exponent / 2), exponent * std::arg(span));
    mean = piece.mean;
  }
  return turned;
}

Point SingularField::at(int sector, Complex position, Complex envelope) const {
  const Piece& piece = pieces_[sector];
  const Complex ratio = (position.real() + piece.skew * position.imag()) / piece.first;
  const Complex power =
      std::polar(std::pow(std::norm(ratio), (exponent_ - 1) / 2), (exponent_ - 1) * std::arg(ratio));
  const Complex slope = exponent_ * piece.amplitude / piece.first * power * envelope;
  return {slope.real(), (piece.skew * slope).real(), 0};
}

}  // namespace curlew::dg
