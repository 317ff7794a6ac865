# Each fuzz_NAME.c is one target. With BERTH_FUZZ it is a libFuzzer program; otherwise it is a test
# that runs the inputs in corpus/NAME.
add_library(fuzz_support STATIC support/fuzz.c support/live_engine.c support/planning.c
                                support/tree_mutator.c)
target_include_directories(fuzz_support PUBLIC .)
target_link_libraries(fuzz_support PUBLIC berth_core)

add_custom_target(fuzzers)
file(GLOB programs CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${programs})
  get_filename_component(program ${source} NAME_WE)
  string(REPLACE fuzz_ "" name ${program})
  add_executable(${program} ${source})
  add_dependencies(fuzzers ${program})
  target_link_libraries(${program} PRIVATE fuzz_support)
  # support/fuzz.c keeps an input from reading other files or starting a program.
  target_link_options(${program} PRIVATE LINKER:--wrap=secret_read_file,--wrap=process_start)
  if(BERTH_FUZZ)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${program} PRIVATE support/replay.c)
    add_test(NAME ${program} COMMAND ${program} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  endif()
endforeach()
