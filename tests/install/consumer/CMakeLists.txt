cmake_minimum_required(VERSION 4.4)
project(service CXX)

find_package(ortet 0.1 REQUIRED)
add_executable(service service.cc)
target_link_libraries(service PRIVATE ortet::ortet)
target_compile_options(service PRIVATE -Wall -Wextra -Werror)
