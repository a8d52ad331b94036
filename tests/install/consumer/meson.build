project('service', 'cpp', default_options: ['cpp_std=c++20'])

executable('service', 'service.cc', dependencies: dependency('ortet'))
