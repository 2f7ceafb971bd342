cmake_minimum_required(VERSION 3.25)
project(my_plugin LANGUAGES CXX)

find_package(askbench REQUIRED)
add_library(rocchio MODULE rocchio.cpp)
target_link_libraries(rocchio PRIVATE askbench::askbench)
