#pragma once

#include <functional>
#include <string>
#include <vector>

// The emulated kernels by name, so that a launch of the real ones can run them too.
namespace emulator {

/// A kernel with copies of its arguments.
struct Call {
  std::function<void()> thread;
  std::vector<const void*> words;  ///< Every word of the arguments that could be a pointer.
  size_t parameter_bytes;
};

/// Takes the address of each argument, as the CUDA runtime does.
using Binder = Call (*)(void** arguments);

/// The function that a mangled symbol names, with its template arguments but not its parameters.
std::string kernel_name(const char* mangled);

/// `mangled_type` names a class template whose one argument is the kernel. Returns `binder`.
Binder add_kernel(const char* mangled_type, Binder binder);

/// Null if no such kernel is ever launched by the emulated source.
Binder find_kernel(const std::string& name);

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& thread);

}  // namespace emulator
