# utf8proc, for UTF-8 and Unicode's tables. It is compiled into the library, so a wheel needs no
# system package. Its archive is downloaded once into .cache, and later builds need no network.
include(FetchContent)

set(utf8proc_version 2.11.3)
FetchContent_Declare(utf8proc
  URL https://deb.debian.org/debian/pool/main/u/utf8proc/utf8proc_${utf8proc_version}.orig.tar.gz
      https://github.com/JuliaStrings/utf8proc/archive/refs/tags/v${utf8proc_version}.tar.gz
  URL_HASH SHA256=abfed50b6d4da51345713661370290f4f4747263ee73dc90356299dfc7990c78
  DOWNLOAD_DIR "${PROJECT_SOURCE_DIR}/.cache"
  DOWNLOAD_NAME utf8proc-${utf8proc_version}.tar.gz
  SOURCE_SUBDIR none)  # its own project would need a C compiler, and would install itself
FetchContent_MakeAvailable(utf8proc)

add_library(devmetrics_utf8proc STATIC "${utf8proc_SOURCE_DIR}/utf8proc.c")
set_source_files_properties("${utf8proc_SOURCE_DIR}/utf8proc.c" PROPERTIES LANGUAGE CXX)
target_compile_options(devmetrics_utf8proc PRIVATE -w)
target_compile_definitions(devmetrics_utf8proc PUBLIC UTF8PROC_STATIC)
target_include_directories(devmetrics_utf8proc SYSTEM PUBLIC "${utf8proc_SOURCE_DIR}")
