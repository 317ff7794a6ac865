cmake_minimum_required(VERSION 3.18)
project(berth VERSION 0.1.0 LANGUAGES C CXX)

option(BERTH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BERTH_TESTS "Build the unit and property tests" OFF)
option(BERTH_FUZZ "Build the fuzz targets with libFuzzer, which needs clang" OFF)
option(BERTH_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Scores must round as Go's do, so no multiply and add may be fused.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
add_compile_definitions(_GNU_SOURCE BERTH_VERSION="${PROJECT_VERSION}")
# Assertions guard the ledger's invariants, so they stay in the optimised program.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
# Each test program would be optimised again as a whole, which takes too long.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT BERTH_TESTS)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()
if(BERTH_WERROR)
  add_compile_options(-Werror)
endif()
if(BERTH_SANITIZE)
  add_compile_options(-O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(BERTH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(BERTH_FUZZ)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  libcurl openssl libevent libevent_openssl simdjson yaml-0.1 libxxhash re2 zlib)

file(GLOB page_files CONFIGURE_DEPENDS web/*.html web/*.css web/*.js web/*.svg)
add_custom_command(OUTPUT page_files.c
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_files.c "-DFILES=${page_files}"
                           -P ${PROJECT_SOURCE_DIR}/web/embed.cmake
                   DEPENDS ${page_files} web/embed.cmake VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER sources EXCLUDE REGEX "src/cli/main\\.c$")
add_library(berth_core STATIC ${sources} page_files.c)
target_include_directories(berth_core PUBLIC src)
target_link_libraries(berth_core PUBLIC PkgConfig::LIBRARIES m)

# The program serves its own OpenAPI file.
file(READ docs/openapi.yaml openapi HEX)
string(REGEX REPLACE "(..)" "0x\\1," openapi "${openapi}")
file(CONFIGURE OUTPUT generated/serve/openapi.inc CONTENT "${openapi}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS docs/openapi.yaml)
set_property(SOURCE src/serve/api/api.c
             PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)

add_executable(berth src/cli/main.c)
target_link_libraries(berth PRIVATE berth_core)

add_subdirectory(bench)

if(BERTH_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
add_subdirectory(tests/simulation)
if(BERTH_TESTS OR BERTH_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
