# The program that oracle_test.py compares with Python's gguf package.

add_executable(apply_blocks apply_blocks.cpp)
target_include_directories(apply_blocks PRIVATE "${PROJECT_SOURCE_DIR}/tools")
target_link_libraries(apply_blocks PRIVATE clgemm_compiled)
