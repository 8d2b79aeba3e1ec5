add_subdirectory(simulator)
add_subdirectory(emulator)
add_subdirectory(cpp)
