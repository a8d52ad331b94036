#include <exception>
#include <iostream>

#include "tests/format/samples.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: write_samples DIRECTORY\n";
    return 2;
  }
  try {
    ortet::test::WriteSamples(argv[1]);
    ortet::test::WriteLargeSample(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
