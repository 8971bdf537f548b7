# Builds against an installed navpack:
#     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(train C)

find_package(navpack 0.2 REQUIRED)

add_executable(train train.c)
target_link_libraries(train navpack::reader m)
