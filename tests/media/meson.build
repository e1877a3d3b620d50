programs += executable('load_files', 'load_files.c', dependencies: media)
programs += shared_module(
  'failing_reads',
  'failing_reads.c',
  name_prefix: '',
  override_options: 'b_sanitize=none',
)
programs += executable('without_calls', 'without_calls.c', dependencies: dependency('libseccomp'))
programs += executable(
  'forbidden_worker',
  'forbidden.c',
  objects: worker_parts[0].extract_all_objects(recursive: false),
  link_args: ['-Wl,--wrap=picture_make', '-Wl,--wrap=landlock_abi'],
  dependencies: worker_needs,
)
