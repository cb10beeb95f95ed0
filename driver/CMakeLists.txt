partypes_library(driver partypes-typechecker partypes-frontend partypes-trace partypes-llvm)
target_compile_definitions(partypes-driver PUBLIC PARTYPES_VERSION="${PROJECT_VERSION}")

add_executable(partypes main.cpp)
target_link_libraries(partypes PRIVATE partypes-driver)
add_dependencies(partypes partypes-runtime)
# A large check is a fifth faster than with glibc's allocator. A sanitizer brings its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(TCMALLOC tcmalloc_minimal REQUIRED)
  target_link_libraries(partypes PRIVATE ${TCMALLOC})
endif()
# Parsing a command line takes microseconds, and optimising CLI11 half a minute.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_subdirectory(serve/server)
