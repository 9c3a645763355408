#include "io/files/text_decoder.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <array>
#include <span>

#include "core/error.hpp"

namespace curlew::io {
namespace {

void check_icu(UErrorCode status) {
  if (U_FAILURE(status) != 0) throw Error(fmt::format("ICU cannot decode text: {}.", u_errorName(status)));
}

/// The supported encoding that ICU finds likeliest. ICU tells 8-bit encodings apart by the words of their
/// languages, which a table lacks, so Windows-1252 stands for them all.
const char* likeliest_encoding(std::string_view head) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), head.data(), static_cast<std::int32_t>(head.size()), &status);
  std::int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    constexpr int without_evidence = 10;
    for (const char* name : {"UTF-8", "UTF-16LE", "UTF-16BE"}) {
      if (ucnv_compareNames(name, ucsdet_getName(match, &status)) == 0 &&
          ucsdet_getConfidence(match, &status) > without_evidence) {
        return name;
      }
    }
  }
  return "windows-1252";
}

}  // namespace

/// ICU converts through UTF-16, and keeps what is left over from a piece in the pivot buffer.
struct TextDecoder::Converter {
  icu::LocalUConverterPointer from, to;
  std::array<UChar, 1024> pivot{};
  UChar *pivot_begin = pivot.data(), *pivot_end = pivot.data();
};

TextDecoder::TextDecoder(std::string_view head) : converter_(std::make_unique<Converter>()) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_size = 0;
  const char* marked = head.empty()
                           ? "UTF-8"
                           : ucnv_detectUnicodeSignature(head.data(), static_cast<std::int32_t>(head.size()),
                                                         &mark_size, &status);
  mark_size_ = mark_size;
  converter_->from.adoptInstead(ucnv_open(marked != nullptr ? marked : likeliest_encoding(head), &status));
  converter_->to.adoptInstead(ucnv_open("UTF-8", &status));
  check_icu(status);
}

TextDecoder::~TextDecoder() = default;

bool TextDecoder::is_utf8() const { return ucnv_getType(converter_->from.getAlias()) == UCNV_UTF8; }

std::string TextDecoder::decode(std::string_view piece, bool is_last) {
  Converter& own = *converter_;
  const char* from = piece.empty() ? "" : piece.data();
  const char* const end = from + piece.size();
  std::string text;
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  for (std::array<char, 1 << 14> buffer{}; status == U_BUFFER_OVERFLOW_ERROR;) {
    status = U_ZERO_ERROR;
    char* to = buffer.data();
    ucnv_convertEx(own.to.getAlias(), own.from.getAlias(), &to, buffer.data() + buffer.size(), &from, end,
                   own.pivot.data(), &own.pivot_begin, &own.pivot_end, own.pivot.data() + own.pivot.size(), 0,
                   static_cast<UBool>(is_last), &status);
    text.append(buffer.data(), to);
  }
  check_icu(status);
  return text;
}

}  // namespace curlew::io
