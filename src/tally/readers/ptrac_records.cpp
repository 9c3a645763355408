#include "tally/readers/ptrac_records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace curlew::tally {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

const char* read_digits(const char* text, const char* end, std::uint64_t& number) {
  for (; text != end && is_digit(*text); ++text) number = 10 * number + (*text - '0');
  return text;
}

bool read_sign(const char*& text, const char* end) {
  const bool is_negative = text != end && *text == '-';
  if (is_negative || (text != end && *text == '+')) ++text;
  return is_negative;
}

/// digits × 10^power, correctly rounded since both factors are exact. False if the power would not be.
bool scale_exactly(bool is_negative, std::uint64_t digits, std::int64_t power, double& value) {
  static constexpr std::array powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                     1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (std::abs(power) >= std::ssize(powers)) return false;
  const auto size = static_cast<double>(static_cast<std::int64_t>(digits) * (is_negative ? -1 : 1));
  value = power < 0 ? size / powers[-power] : size * powers[power];
  return true;
}

/// The fast path for MCNP's fixed field, such as " -0.12345E+01": no loop, and no branch on digits.
constexpr int field_width = 13;
bool read_field(const char* text, const char* end, double& value) {
  if (end - text < field_width || text[3] != '.') return false;
  bool is_plain = end - text == field_width || is_blank(text[field_width]);
  const auto digit = [&](int place) {
    is_plain &= is_digit(text[place]);
    return text[place] - '0';
  };
  const int digits =
      100000 * digit(2) + 10000 * digit(4) + 1000 * digit(5) + 100 * digit(6) + 10 * digit(7) + digit(8);
  const int exponent = (10 * digit(11) + digit(12)) * (',' - text[10]);  // ',' is between '+' and '-'
  is_plain &=
      text[0] == ' ' && text[9] == 'E' && std::abs(',' - text[10]) == 1 && (text[1] == ' ' || text[1] == '-');
  return is_plain && scale_exactly(text[1] == '-', digits, exponent - 5, value);
}

}  // namespace

const char* read_fortran_real(const char* text, const char* end, double& value) {
  const char* const first = text;
  const bool is_negative = read_sign(text, end);
  std::uint64_t digits = 0;
  const char* at = read_digits(text, end, digits);
  std::int64_t count = at - text;
  std::int64_t decimals = 0;
  if (at != end && *at == '.') {
    text = at + 1;
    at = read_digits(text, end, digits);
    decimals = at - text;
    count += decimals;
  }
  if (count == 0) return nullptr;
  const std::string_view mantissa(first, at);

  std::int64_t exponent = 0;
  if (at != end && !is_blank(*at)) {
    text = *at == 'E' || *at == 'e' || *at == 'D' || *at == 'd' ? at + 1 : at;
    const bool is_small = read_sign(text, end);
    std::uint64_t size = 0;
    at = read_digits(text, end, size);
    if (at == text || at - text > 4 || (at != end && !is_blank(*at))) return nullptr;
    exponent = static_cast<std::int64_t>(size) * (is_small ? -1 : 1);
  }

  if (count <= 15 && scale_exactly(is_negative, digits, exponent - decimals, value)) return at;
  std::optional<double> slow = to_real({first, at});
  if (!slow) slow = to_real(fmt::format("{}e{}", mantissa, exponent));
  value = slow.value_or(0);
  return slow || exponent < 0 ? at : nullptr;
}

std::span<const double> PtracLines::next() {
  values_.clear();
  while (values_.empty()) {
    offset_ = file_.offset();
    const std::optional<std::string_view> line = file_.line();
    if (!line) break;
    const char* const end = line->data() + line->size();
    const char* at = line->data();
    for (double value = 0; read_field(at, end, value); at += field_width) values_.push_back(value);
    while ((at = std::find_if_not(at, end, [](char c) { return is_blank(c); })) != end) {
      const char* const word = at;
      at = read_fortran_real(word, end, values_.emplace_back());
      // MCNP's reals end in a signed exponent, so a truncated last number can be recognised.
      const auto is_whole = [&] {
        return at != nullptr &&
               (at != end || (at - word > 4 && (at[-3] == '+' || at[-3] == '-' || at[-4] == '-')));
      };
      if (file_.line_lacks_its_end() && !is_whole()) {
        is_cut_ = true;
        return {};
      }
      if (at == nullptr) {
        fail(fmt::format("\"{}\" is no number, so the file is corrupt.",
                         excerpt({word, std::find_if(word, end, is_blank)})));
      }
    }
  }
  return values_;
}

std::optional<std::string_view> PtracRecords::next() {
  offset_ = file_.offset();
  const std::string_view marker = file_.bytes(4);
  is_cut_ = !marker.empty();
  if (marker.size() < 4) return std::nullopt;
  constexpr std::int64_t longest = 1 << 12;
  const std::int64_t size = integer(marker);
  if (size < 0 || size > longest) {
    fail(fmt::format("a record cannot have {} bytes, so the file is corrupt.", size));
  }
  const std::string_view record = file_.bytes(size + 4);
  if (std::ssize(record) < size + 4) return std::nullopt;
  if (integer(record.substr(size)) != size) fail("a record's two lengths differ, so the file is corrupt.");
  is_cut_ = false;
  return record.substr(0, size);
}

void PtracRecords::fail(const std::string& problem) const {
  throw InputError(Origin{fmt::format("{}: byte {}", file_.source().name(), offset_)}, problem);
}

}  // namespace curlew::tally
