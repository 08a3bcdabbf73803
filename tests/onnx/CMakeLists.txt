# The program that qlinear_test.py compares with ONNX Runtime.

add_executable(qlinear qlinear.cpp)
target_link_libraries(qlinear PRIVATE clgemm_compiled)
