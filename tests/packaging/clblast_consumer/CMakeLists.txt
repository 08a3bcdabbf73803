cmake_minimum_required(VERSION 3.21)
project(clblast_consumer CXX)

set(CMAKE_CXX_STANDARD 11)
find_package(CLBlast 1.5 CONFIG REQUIRED)
find_package(CLBlast CONFIG REQUIRED)  # as another part of a project may

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE clblast)
install(TARGETS consumer DESTINATION .)
