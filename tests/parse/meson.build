# The program has these only as parts of its modules.
data_parser = declare_dependency(
  link_with: static_library('data_parser', data_sources, dependencies: [base, data_needs]),
  dependencies: [base, data_needs],
)
photo_parser = declare_dependency(
  link_with: static_library('photo_parser', photo_sources, dependencies: [base, photo_needs]),
  dependencies: [base, photo_needs],
)
parse_fixtures = declare_dependency(
  link_with: static_library(
    'parse_fixtures',
    'fixtures.c',
    include_directories: test_includes,
    dependencies: [data_parser, cmocka],
  ),
  dependencies: data_parser,
)

foreach name, needs : {
  'test_calendar': parse_fixtures,
  'test_csv': parse_fixtures,
  'test_data': parse_fixtures,
  'test_feed': parse_fixtures,
  'test_photo_tags': photo_parser,
}
  program = executable(name, name + '.c', include_directories: test_includes, dependencies: [needs, cmocka])
  test('parse/' + name, program, env: test_env, suite: 'unit', timeout: 300)
endforeach

foreach name, needs : {'data': data_parser, 'dataset': base, 'photo': photo_parser}
  target = build_target(
    'fuzz_' + name,
    '../fuzz' / name + '.c',
    include_directories: test_includes,
    target_type: get_option('fuzz') ? 'executable' : 'static_library',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    dependencies: needs,
  )
  if get_option('fuzz')
    test(name, find_program('../fuzz/run'), args: target, env: test_env, suite: 'fuzz', timeout: 0)
  endif
endforeach
