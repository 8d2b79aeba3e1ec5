#include "emulated_kernels.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <string_view>

namespace emulator {
namespace {

std::map<std::string, Binder>& binders() {
  static std::map<std::string, Binder> all;
  return all;
}

std::string demangled(const char* mangled) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  return text != nullptr ? text.get() : mangled;
}

std::string without_signature(std::string name) {
  for (const std::string_view noise : {"(anonymous namespace)::", "&(", "&", "void "}) {
    for (size_t at = 0; (at = name.find(noise, at)) != std::string::npos;)
      name.erase(at, noise.size());
  }
  int depth = 0;
  const auto end = std::ranges::find_if(name, [&](char letter) {
    depth += (letter == '<') - (letter == '>');
    return depth < 0 || (depth == 0 && letter == '(');
  });
  return {name.begin(), end};
}

}  // namespace

std::string kernel_name(const char* mangled) { return without_signature(demangled(mangled)); }

Binder add_kernel(const char* mangled_type, Binder binder) {
  const std::string type = demangled(mangled_type);
  return binders()[without_signature(type.substr(type.find('<') + 1))] = binder;
}

Binder find_kernel(const std::string& name) {
  const auto found = binders().find(name);
  return found != binders().end() ? found->second : nullptr;
}

}  // namespace emulator
