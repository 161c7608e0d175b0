# A user's project, which install.sh builds outside the checkout. Both mains are copies of main.in.
cmake_minimum_required(VERSION 3.16)
project(user C CXX Fortran)
find_package(Ferry 0.1 REQUIRED COMPONENTS Fortran)

add_executable(from_c main.c)
add_executable(from_cpp main.cpp)
foreach(program from_c from_cpp)
  target_link_libraries(${program} PRIVATE Ferry::ferry)
  ferry_embed(${program} scale.fk)
endforeach()

add_executable(from_fortran main.f90)
target_link_libraries(from_fortran PRIVATE Ferry::fortran)
