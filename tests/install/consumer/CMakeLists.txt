cmake_minimum_required(VERSION 3.16)
project(service CXX)

find_package(ortet 0.1 REQUIRED)
add_executable(service service.cc)
target_link_libraries(service PRIVATE ortet::ortet)
