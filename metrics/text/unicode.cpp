#include "metrics/text/unicode.h"

#include <c10/util/Exception.h>
#include <utf8proc.h>

#include <algorithm>

namespace devmetrics::ops {
namespace {

utf8proc_int32_t as_integer(char32_t point) { return static_cast<utf8proc_int32_t>(point); }

/// Marks, modifiers and the punctuation that may stand inside a word.
bool is_case_ignorable(char32_t point) {
  const utf8proc_category_t category = utf8proc_category(as_integer(point));
  return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME ||
         category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM ||
         category == UTF8PROC_CATEGORY_SK ||
         std::u32string_view(
             U"'.:\u00B7\u0387\u055F\u05F4\u2018\u2019\u2024\u2027\uFE13\uFE52"
             U"\uFE55\uFF07\uFF0E\uFF1A")
                 .find(point) != std::u32string_view::npos;
}

template <class Iterator>
bool starts_with_cased(Iterator first, const Iterator& last) {
  first = std::find_if_not(first, last, is_case_ignorable);
  if (first == last) return false;
  const utf8proc_int32_t point = as_integer(*first);
  const utf8proc_category_t category = utf8proc_category(point);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT) ||
         utf8proc_tolower(point) != point || utf8proc_toupper(point) != point;
}

}  // namespace

std::u32string code_points(const char* name, std::string_view text) {
  std::u32string points;
  points.reserve(text.size());
  for (utf8proc_ssize_t next = 0; next < std::ssize(text);) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t bytes =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()) + next,
                         std::ssize(text) - next, &point);
    TORCH_CHECK_VALUE(bytes > 0, "Texts: ", name, " is not UTF-8 at byte ", next, "; convert it");
    points += static_cast<char32_t>(point);
    next += bytes;
  }
  return points;
}

bool is_rare_space(char32_t point) {
  const utf8proc_property_t& property = *utf8proc_get_property(as_integer(point));
  return property.category == UTF8PROC_CATEGORY_ZS ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_WS ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_B ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_S;
}

std::u32string_view without_trailing_space(std::u32string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::u32string_view stripped(std::u32string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return without_trailing_space(text);
}

char major_category(char32_t point) { return *utf8proc_category_string(as_integer(point)); }

std::u32string lowercased(std::u32string_view text) {
  std::u32string lower;
  lower.reserve(text.size());
  for (const auto* at = text.begin(); at != text.end(); ++at) {
    if (*at < 0x80) {
      lower += *at >= 'A' && *at <= 'Z' ? *at + ('a' - 'A') : *at;
    } else if (*at == U'\u0130') {  // a capital I with a dot keeps the dot
      lower += U"i\u0307";
    } else if (*at == U'\u03A3' && starts_with_cased(std::reverse_iterator(at), text.rend()) &&
               !starts_with_cased(at + 1, text.end())) {  // a sigma that ends a word
      lower += U'\u03C2';
    } else {
      lower += static_cast<char32_t>(utf8proc_tolower(as_integer(*at)));
    }
  }
  return lower;
}

}  // namespace devmetrics::ops
