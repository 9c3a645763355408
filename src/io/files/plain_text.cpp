#include "io/files/plain_text.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "io/files/files.hpp"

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

/// Converts a file's bytes to UTF-8 incrementally. ICU detects the encoding, and does the conversion.
class PlainText::Decoder : Immovable {
 public:
  explicit Decoder(std::string_view head) {
    UErrorCode status = U_ZERO_ERROR;
    const auto size = static_cast<std::int32_t>(head.size());
    const char* marked =  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it gets the size
        head.empty() ? "UTF-8" : ucnv_detectUnicodeSignature(head.data(), size, &mark_size_, &status);
    from_.adoptInstead(ucnv_open(marked != nullptr ? marked : likeliest_encoding(head), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    check_icu(status);
  }

  bool is_utf8() const { return ucnv_getType(from_.getAlias()) == UCNV_UTF8; }
  std::size_t mark_size() const { return mark_size_; }

  /// Invalid bytes become U+FFFD. After the last piece, the decoder is ready for another text.
  std::string decode(std::string_view piece, bool is_last) {
    const char* from = piece.empty() ? "" : piece.data();
    const char* const end = from + piece.size();
    std::string text;
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    for (std::array<char, 1 << 14> buffer{}; status == U_BUFFER_OVERFLOW_ERROR;) {
      status = U_ZERO_ERROR;
      char* to = buffer.data();
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &to, buffer.data() + buffer.size(), &from, end,
                     pivot_.data(), &pivot_begin_, &pivot_end_, pivot_.data() + pivot_.size(), 0,
                     static_cast<UBool>(is_last), &status);
      text.append(buffer.data(), to);
    }
    check_icu(status);
    return text;
  }

 private:
  std::int32_t mark_size_ = 0;
  icu::LocalUConverterPointer from_, to_;
  // ICU converts through UTF-16, and keeps what is left over from a piece in the pivot buffer.
  std::array<UChar, 1024> pivot_{};
  UChar *pivot_begin_ = pivot_.data(), *pivot_end_ = pivot_.data();
};

PlainText::PlainText(std::string_view head, std::string file, TextKind kind)
    : file_(std::move(file)),
      decoder_(std::make_shared<Decoder>(head.substr(0, head_size))),
      mark_size_(decoder_->mark_size()) {
  std::string start = decoder_->decode(head.substr(0, head_size).substr(mark_size()), true);
  if (start.find('\0') != std::string::npos) return;  // A NUL marks a binary file.

  is_encoded_ = !decoder_->is_utf8();
  has_bare_returns_ = start.find('\n') == std::string::npos && start.find('\r') != std::string::npos;
  if (has_bare_returns_) std::replace(start.begin(), start.end(), '\r', '\n');
  if (kind == TextKind::table && DecimalCommas::may_be_in(start)) commas_.emplace();
}

std::string PlainText::convert(std::string_view piece, bool is_last) {
  std::string text = is_encoded_ ? decoder_->decode(piece, is_last) : std::string(piece);
  if (has_bare_returns_) std::replace(text.begin(), text.end(), '\r', '\n');
  if (!commas_) return text;

  std::string lines = std::exchange(open_line_, {}) + text;
  if (const std::size_t whole = lines.rfind('\n') + 1; !is_last && whole > 0) {
    open_line_ = lines.substr(whole);
    lines.resize(whole);
  }
  commas_->replace(lines);
  if (is_last) commas_->finish(file_);
  return lines;
}

std::string plain_text(std::string content, const std::string& file, TextKind kind) {
  PlainText plain(content, file, kind);
  content.erase(0, plain.mark_size());
  if (plain.is_plain_after_the_mark()) return content;
  return plain.convert(content, true);
}

std::string read_plain_text(const std::filesystem::path& path, const Origin& origin, TextKind kind) {
  return plain_text(read_file(path, origin), path.string(), kind);
}

}  // namespace curlew::io
