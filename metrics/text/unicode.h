#pragma once

#include <string>
#include <string_view>

// The properties of code points, as Python's strings have them.
namespace devmetrics::ops {

/// Throws unless the text is UTF-8. The message calls it `name`.
std::u32string code_points(const char* name, std::string_view text);

/// Whether str.split() splits there.
bool is_rare_space(char32_t point);
inline bool is_space(char32_t point) {
  return point == ' ' || ((point < ' ' || point > '~') && is_rare_space(point));
}

std::u32string_view without_trailing_space(std::u32string_view text);
std::u32string_view stripped(std::u32string_view text);

/// The first letter of the general category, such as 'P' for punctuation.
char major_category(char32_t point);

std::u32string lowercased(std::u32string_view text);

}  // namespace devmetrics::ops
