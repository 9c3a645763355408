#include "report/svg.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/text.hpp"

namespace curlew::report {

std::string_view Svg::colour(std::size_t series) {
  // The palette of Okabe and Ito.
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
  return colours[series % colours.size()];
}

std::string Svg::line_through(const std::vector<Place>& places) {
  std::string data;
  for (bool is_drawing = false; const auto& [x, y] : places) {
    const bool is_finite = std::isfinite(x) && std::isfinite(y);
    if (is_finite) data += fmt::format("{}{:.1f} {:.1f}", is_drawing ? 'L' : 'M', x, y);
    is_drawing = is_finite;
  }
  return data;
}

void Svg::path(std::string_view data, std::string_view style_class, std::string_view colour) {
  content_ += fmt::format(R"(<path class="{}"{} d="{}"/>)", style_class,
                          colour.empty() ? "" : fmt::format(R"( color="{}")", colour), data);
}

void Svg::text(Place at, std::string_view words, Anchor anchor, bool is_upright) {
  constexpr std::array anchors{"start", "middle", "end"};
  content_ += fmt::format(R"svg(<text transform="translate({:.1f} {:.1f}){}" text-anchor="{}">{}</text>)svg",
                          at.x, at.y, is_upright ? " rotate(-90)" : "", anchors[static_cast<int>(anchor)],
                          as_markup(words));
}

std::string Svg::figure(std::string_view caption, const std::vector<std::string>& legend) const {
  std::string keys;
  for (std::size_t series = 0; legend.size() > 1 && series < legend.size(); ++series) {
    keys += fmt::format(R"( <span><i style="background:{}"></i>{}</span>)", colour(series),
                        as_markup(legend[series]));
  }
  return fmt::format(
      "<figure><figcaption><b>{0}</b>{1}</figcaption>\n"
      "<svg viewBox=\"0 0 {2} {3}\" role=\"img\" aria-label=\"{0}\">{4}</svg></figure>\n",
      as_markup(caption), keys, width, height, content_);
}

}  // namespace curlew::report
