fetch_tool = executable(
  'swelter-fetch',
  files(
    'fetcher.c',
    'gzip.c',
    'header_file.c',
    'http.c',
    'main.c',
    'refresh.c',
    'route.c',
    'saved_show.c',
    'schedule.c',
    'store.c',
    'vet.c',
  ),
  dependencies: [
    disk,
    media,
    dependency('gio-2.0', include_type: 'system'),
    dependency('libcurl', version: '>=7.87', include_type: 'system'),
  ],
  install: true,
)
