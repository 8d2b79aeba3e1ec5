#pragma once

#include <string>

namespace devmetrics::ops {

/// The stem of an English word of four or more small letters and digits. It is Porter's algorithm
/// of 1980 with NLTK's changes, which published ROUGE scores depend on.
std::string porter_stem(std::string word);

}  // namespace devmetrics::ops
