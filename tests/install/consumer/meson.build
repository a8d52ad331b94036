project('service', 'cpp', default_options: ['warning_level=2', 'werror=true'])
add_project_arguments('-std=c++23', language: 'cpp')

executable('service', 'service.cc', dependencies: dependency('ortet'))
